import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "@modelcontextprotocol/client";
import iconv from "iconv-lite";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { connect } from "../../support/clients.js";
import { serveOverHttp } from "../../support/http-server.js";
import { succeed, workspace } from "../../support/project.js";
import { startApi } from "./api.js";
import { CLINIC_CALLS, type Exchange, exchange, SPRING_CALLS, STARTER_CALLS } from "./calls.js";
import { digests, readJson, readText } from "./files.js";
import { CHANGED_CALLS } from "./intended.js";
import { CLINIC, SPRING, STARTER } from "./recipes.js";
import { releases, today } from "./release.js";
import { npmRun, type Upgrade, upgrade } from "./upgrade.js";

const api = await startApi();
const space = workspace();
afterAll(async () => {
  await api.close();
  space.remove();
});

const ENV = {
  API_BASE_URL: `${api.url}/v1`,
  API_AUTH_STAFF_KEY: "staff-key-1234",
  BRANCH_ID: "north",
  MCP_CONFIRM: "host",
};

/** The files that the release's lock claims, and the two that it always owns. */
function generatedFiles(project: string): string[] {
  const { files } = readJson(project, "mcpkiln.lock");
  return [...Object.keys(files), "mcpkiln.lock", "openapi.snapshot.json"];
}

/** What a caller relies on in the listings: each name, its arguments, and which are required. */
async function offeredBy(client: Client) {
  const {
    tools: hasTools,
    resources: hasResources,
    prompts: hasPrompts,
  } = {
    ...client.getServerCapabilities(),
  };
  const tools = hasTools ? (await client.listTools()).tools : [];
  const prompts = hasPrompts ? (await client.listPrompts()).prompts : [];
  const fixed = hasResources ? (await client.listResources()).resources : [];
  const templates = hasResources ? (await client.listResourceTemplates()).resourceTemplates : [];
  const entries = [
    ...tools.map(({ name, inputSchema: { properties = {}, required = [] } }) => ({
      id: `tool ${name}`,
      args: Object.keys(properties),
      required,
    })),
    ...prompts.map(({ name, arguments: args = [] }) => ({
      id: `prompt ${name}`,
      args: args.map((arg) => arg.name),
      required: args.filter((arg) => arg.required).map((arg) => arg.name),
    })),
  ];
  return {
    names: [
      ...entries.flatMap(({ id, args }) => [id, ...args.map((arg) => `${id} ${arg}`)]),
      ...fixed.map(({ name, uri }) => `resource ${name} ${uri}`),
      ...templates.map(({ name, uriTemplate }) => `resource ${name} ${uriTemplate}`),
    ],
    required: entries.flatMap(({ id, required }) => required.map((arg) => `${id} ${arg}`)),
  };
}

const TOKEN = "0123456789abcdef0123456789abcdef";

/** The status and challenge with which a deployed server answers each of its routes. */
async function routesOf(image: string): Promise<string[]> {
  const server = await serveOverHttp(image, { ...ENV, MCP_TOKENS: `alice:${TOKEN}` });
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" });
  const signed = { ...headers, authorization: `Bearer ${TOKEN}` };
  const requests: [string, RequestInit?][] = [
    ["/healthz"],
    ["/.well-known/oauth-protected-resource"],
    ["/other"],
    ["/mcp", { method: "POST", headers, body }],
    ["/mcp", { method: "POST", headers: signed, body }],
    ["/mcp", { method: "POST", headers: { ...signed, origin: "https://other.example" }, body }],
  ];
  try {
    return await Promise.all(
      requests.map(async ([path, init]) => {
        const response = await fetch(new URL(path, server.url), init);
        await response.body?.cancel();
        return `${path} ${response.status} ${response.headers.get("www-authenticate")}`;
      }),
    );
  } finally {
    await server.stop();
  }
}

// The starter uses nothing that the clinic does not, so only the latest release's is tried.
const PROJECTS = [
  { release: releases.at(-1)!, recipe: STARTER, calls: STARTER_CALLS },
  ...releases.flatMap((release) => [
    { release, recipe: CLINIC, calls: CLINIC_CALLS },
    { release, recipe: SPRING, calls: SPRING_CALLS },
  ]),
];

it("lists no difference of a call that is never made", () => {
  const labels = PROJECTS.flatMap(({ calls }) => calls.map(({ label }) => label));
  const isMade = (call: string): boolean => labels.some((label) => label.startsWith(call));
  expect(CHANGED_CALLS.filter(({ call }) => !isMade(call))).toEqual([]);
});

describe.each(PROJECTS)(
  "the $recipe.name project of $release.name, regenerated",
  ({ release, recipe, calls }) => {
    let project: Upgrade;
    beforeAll(async () => {
      project = await upgrade(space, release, recipe);
    });

    it("keeps the user's files byte for byte", () => {
      const generated = generatedFiles(project.released);
      const own = Object.entries(digests(project.released)).filter(
        ([path]) => !path.endsWith("/") && !generated.includes(path),
      );
      expect(own.map(([path]) => path)).toContain("package.json");
      expect(digests(project.upgraded)).toMatchObject(Object.fromEntries(own));
    });

    it("holds what generating from the user's files alone gives, and nothing stale", async () => {
      const fresh = join(space.dir, release.name, "fresh", recipe.name);
      const generated = generatedFiles(project.released);
      for (const path of Object.keys(digests(project.released))) {
        if (path.endsWith("/") || generated.includes(path)) continue;
        cpSync(join(project.released, path), join(fresh, path));
      }
      await succeed(today.run(["generate"], fresh));
      expect(digests(project.upgraded)).toEqual(digests(fresh));
    });

    it("is up to date in a clone", async () => {
      await succeed(today.run(["generate", "--check", "--offline"], project.cloned));
    });

    it("reports no risk", () => {
      expect(project.risks).toEqual([]);
    });

    if (recipe === CLINIC)
      it("shows a risk that comes with the upgrade, in a manifest saved as GBK", async () => {
        const copy = `${project.upgraded}-gbk`;
        cpSync(project.released, copy, {
          recursive: true,
          filter: (path) => !path.endsWith("node_modules"),
        });
        const quiet = 'cancel_visit: { operation: "DELETE /visits/{id}", confirm: false }';
        const manifest = readText(copy, "mcp.yaml").replace(/cancel_visit: .*/, quiet);
        writeFileSync(join(copy, "mcp.yaml"), iconv.encode(manifest, "gbk"));
        const { changes } = JSON.parse(
          (await succeed(today.run(["generate", "--json"], copy))).stdout,
        );
        expect(changes.filter(({ risky }: { risky: boolean }) => risky)).toMatchObject([
          { name: "cancel_visit" },
        ]);
        expect(readText(copy, "mcp.yaml")).toBe(manifest);
      });

    it("needs at most one install command", () => {
      expect(project.commands.slice(1)).toEqual([]);
    });

    it("type-checks", async () => {
      await succeed(npmRun(project.cloned, "typecheck", "--singleThreaded"));
    });

    it("passes its tests", async () => {
      await succeed(npmRun(project.cloned, "test", "--maxWorkers=1"));
    });

    it("still has every file that its scripts name", () => {
      const scripts = Object.values(readJson(project.released, "package.json").scripts).join(" ");
      const named = scripts.match(/\b(src|test)\/\S+/g)!;
      expect(Object.keys(digests(project.cloned))).toEqual(expect.arrayContaining(named));
    });

    describe("and built", () => {
      let before: Client;
      let after: Client;

      /** Runs the build from `dist/` and `package.json` alone, as the released Dockerfile does. */
      async function deploy(source: string): Promise<Client> {
        const image = `${source}-image`;
        rmSync(join(source, "dist"), { recursive: true, force: true });
        await succeed(npmRun(source, "build"));
        for (const path of ["dist", "package.json"]) {
          cpSync(join(source, path), join(image, path), { recursive: true });
        }
        return (await connect(image, ENV)).client;
      }

      beforeAll(async () => {
        before = await deploy(project.released);
        after = await deploy(project.cloned);
      });
      afterAll(() => Promise.all([before?.close(), after?.close()]));

      it("lists the released names and arguments, and requires no more of them", async () => {
        const [then, now] = [await offeredBy(before), await offeredBy(after)];
        expect(then.names).not.toEqual([]);
        expect(now.names).toEqual(expect.arrayContaining(then.names));
        expect(then.required).toEqual(expect.arrayContaining(now.required));
      });

      it("answers the same HTTP routes", async () => {
        const released = await routesOf(`${project.released}-image`);
        expect(released).toContain("/healthz 200 null");
        expect(await routesOf(`${project.cloned}-image`)).toEqual(released);
      });

      it.for(calls.map((call) => [call.label, call] as const))("repeats %s", async ([, call]) => {
        const recorded = await exchange(before, api, call);
        // A call that the release refused by mistake would compare equal and show nothing.
        expect(recorded.requests).toHaveLength(call.replies.length);
        const expected = CHANGED_CALLS.filter(
          ({ call: start, from = release.name }) =>
            call.label.startsWith(start) && from === release.name,
        ).reduce((earlier, { now }) => {
          expect(now(earlier)).not.toEqual(earlier);
          return now(earlier) as Exchange;
        }, recorded);
        expect(await exchange(after, api, call)).toEqual(expected);
      });
    });
  },
);
