import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expandShared } from "../../src/base/shared-json.js";
import type { Surface } from "../../src/compiler/diff/surface.js";
import { BARE_ENV, CACHE, PROCESSES, ROOT, npm, progress, run } from "./commands.js";
import { peerFile } from "./peers.js";
import type { SpecName, Specs } from "./specs.js";

const API_KEY = "a-key-for-the-benchmark";

/** How to start a server, and how to ask it for one item. */
export interface Server {
  /** Node by default. */
  command?: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  getItem(id: number): { name: string; arguments: Record<string, unknown> };
}

/** One operation of each spec, under the name that each peer gives it. Ours is in the lock. */
const ITEM_TOOLS = {
  petstore: {
    route: "GET /pet/{petId}",
    names: { generator: "getPetById", proxy: "get-pet-by-id" },
    arguments: (id: number) => ({ petId: id }),
  },
  github: {
    route: "GET /gists/{gist_id}",
    names: { generator: "gists_get", proxy: "gists-get" },
    arguments: (id: number) => ({ gist_id: String(id) }),
  },
};

export const BARE_NODE = { args: [join(PROCESSES, "bare-server.js")], env: BARE_ENV };

/** Node's arguments to generate a project with mcpkiln. */
export function ourCommand(spec: string, folder: string, mockUrl: string): string[] {
  const flags = ["--from", spec, "--base-url", mockUrl, "--yes", "--no-install"];
  return [join(ROOT, "bin", "mcpkiln.js"), "create", folder, ...flags];
}

/** The same with openapi-mcp-generator. */
export function generatorCommand(spec: string, folder: string, mockUrl: string): string[] {
  const entry = peerFile("openapi-mcp-generator", "bin/openapi-mcp-generator.js");
  return [entry, "-i", spec, "-o", folder, "-b", mockUrl, "--force"];
}

function toolName(project: string, route: string): string {
  const lock = readFileSync(join(project, "mcpkiln.lock"), "utf8");
  const { tools } = expandShared(JSON.parse(lock) as Surface);
  const name = Object.keys(tools).find((each) => tools[each]?.operation?.route === route);
  if (name === undefined) throw new Error(`${project} has no tool for ${route}.`);
  return name;
}

/** Builds each server when it is first asked for. All have default settings, and call the mock. */
export class Servers {
  readonly #specs: Specs;
  readonly #mockUrl: string;
  readonly #built = new Set<string>();

  constructor(specs: Specs, mockUrl: string) {
    this.#specs = specs;
    this.#mockUrl = mockUrl;
  }

  all(spec: SpecName): Record<"ours" | "generator" | "proxy", Server> {
    return { ours: this.ours(spec), generator: this.generator(spec), proxy: this.proxy(spec) };
  }

  /** With a `tag`, the server has only that tag's tools. */
  ours(spec: SpecName, tag?: string): Server {
    const folder = join(CACHE, "servers", `mcpkiln-${spec}-${tag ?? "all"}`);
    if (!this.#built.has(folder)) {
      progress(`  Building mcpkiln's server for ${tag ?? spec}`);
      rmSync(folder, { recursive: true, force: true });
      const selection = tag === undefined ? [] : ["--include", `tag:${tag}`];
      run(process.execPath, [
        ...ourCommand(this.#specs[spec], folder, this.#mockUrl),
        ...selection,
      ]);
      // The project finds its packages in this repository's, which have the same ranges.
      npm(["run", "build"], folder);
      this.#built.add(folder);
    }
    const name = toolName(folder, ITEM_TOOLS[spec].route);
    return this.#server(spec, name, [join(folder, "dist", "server.js")], {
      API_AUTH_API_KEY: API_KEY,
    });
  }

  generator(spec: SpecName): Server {
    const folder = join(CACHE, "servers", `generator-${spec}`);
    const entry = join(folder, "build", "index.js");
    if (!existsSync(entry)) {
      progress(`  Building openapi-mcp-generator's server for ${spec}`);
      run(process.execPath, generatorCommand(this.#specs[spec], folder, this.#mockUrl));
      npm(["install", "--ignore-scripts"], folder);
      // Its GitHub server has a type error, but runs.
      npm(["exec", "--", "tsc", "--noCheck"], folder);
    }
    return this.#server(spec, ITEM_TOOLS[spec].names.generator, [entry], {
      API_KEY_API_KEY: API_KEY,
    });
  }

  proxy(spec: SpecName): Server {
    const entry = peerFile("@ivotoby/openapi-mcp-server", "bin/mcp-server.js");
    const args = [entry, "--api-base-url", this.#mockUrl, "--openapi-spec", this.#specs[spec]];
    return this.#server(spec, ITEM_TOOLS[spec].names.proxy, args, {
      API_HEADERS: `api_key:${API_KEY}`,
    });
  }

  fastMcp(python: string): Server {
    const args = [join(PROCESSES, "fastmcp_server.py"), this.#specs.petstore];
    // It names a tool by its operationId, as openapi-mcp-generator does.
    const server = this.#server("petstore", ITEM_TOOLS.petstore.names.generator, args, {});
    return { ...server, command: python, env: { ...server.env, FASTMCP_CHECK_FOR_UPDATES: "off" } };
  }

  #server(
    spec: SpecName,
    name: string,
    args: string[],
    credential: Record<string, string>,
  ): Server {
    const tool = ITEM_TOOLS[spec];
    return {
      args,
      // Only Petstore asks for a key.
      env: { ...BARE_ENV, API_BASE_URL: this.#mockUrl, ...(spec === "petstore" && credential) },
      getItem: (id) => ({ name, arguments: tool.arguments(id) }),
    };
  }
}
