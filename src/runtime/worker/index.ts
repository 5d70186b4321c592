import { SettingsError } from "../../base/errors.js";
import type { Fields } from "../../base/fields.js";
import { hasSignIn } from "../../wire/apis.js";
import { WORKER } from "../../conventions/runtime-package.js";
import type { Store } from "../base/store.js";
import type { ServerDefinition } from "../core/definition.js";
import { type Handler, mount, type MountOptions } from "../http/mount.js";
import { createApp } from "../mcp/app.js";
import { limitPatternsWith } from "../schema/timed-pattern.js";
import {
  type Files,
  refuseSlowMatch,
  workerPlatform,
  refuseUnsupported,
  textVariables,
} from "./platform.js";
import { createSqlStore, type Sql, storedSecret } from "./store.js";

interface WorkerOptions extends Omit<MountOptions, "env"> {
  env?: object;
  files?: Files;
  store?: Store;
}

interface Fetcher {
  fetch(request: Request): Promise<Response>;
}

interface Bindings {
  [WORKER.binding]?: { idFromName(name: string): unknown; get(id: unknown): Fetcher };
}

interface Worker {
  entry: { fetch(request: Request, env: Bindings): Promise<Response> };
  ServerObject: new (state: { storage: { sql: Sql } }, env: object) => Fetcher;
}

const CONSOLE = { write: (line: string): void => console.log(line.trimEnd()) };

/** `createHandler`, as a bundler for workerd resolves it. */
export function createHandler(definition: ServerDefinition, options: WorkerOptions = {}): Handler {
  const { path, store, files = {}, logTo = CONSOLE } = options;
  const env = textVariables(options.env ?? process.env);
  refuseUnsupported(env);
  limitPatternsWith(refuseSlowMatch);
  const app = createApp(definition, { env, platform: workerPlatform(files), logTo });
  if (!store) {
    app.log.warn(
      "The server is not in a Durable Object, so limits, sessions and used confirmations hold only within each isolate.",
    );
  }
  const { Cloudflare } = globalThis as { Cloudflare?: { compatibilityFlags: Fields } };
  const isGuarded = Cloudflare?.compatibilityFlags[WORKER.publicFetchFlag];
  return mount(app, { path, store, fetchPublic: isGuarded ? (...to) => fetch(...to) : undefined });
}

/**
 * What a packed Worker exports. Cloudflare spreads requests over many isolates, so all are passed
 * to one Durable Object, where limits, sessions and confirmations hold as in one process.
 */
export async function createWorker(definition: ServerDefinition, files: Files): Promise<Worker> {
  await compileTemplates(definition);
  const start = (env: object, store?: Store): Fetcher =>
    orRefusal(() => createHandler(definition, { env, files, store }));

  class ServerObject {
    readonly #server: Fetcher;

    constructor({ storage: { sql } }: { storage: { sql: Sql } }, env: object) {
      // A secret that is stored beside the accounts would not protect them.
      const MCP_SECRET = hasSignIn(definition.catalog) ? undefined : storedSecret(sql);
      this.#server = start({ MCP_SECRET, ...env }, createSqlStore(sql));
    }

    async fetch(request: Request): Promise<Response> {
      const response = await this.#server.fetch(request);
      // workerd resets the connection when an object answers without reading, as a refusal does.
      if (!request.bodyUsed) await request.body?.pipeTo(new WritableStream()).catch(() => {});
      return response;
    }
  }

  let local: Fetcher | undefined;
  function fetch(request: Request, env: Bindings): Promise<Response> {
    const objects = env[WORKER.binding];
    return (objects?.get(objects.idFromName("server")) ?? (local ??= start(env))).fetch(request);
  }
  return { entry: { fetch }, ServerObject };
}

/** A Worker cannot exit, so it answers 503. The reason is for the operator, and goes to the log. */
function orRefusal(start: () => Handler): Fetcher {
  try {
    const { fetch } = start();
    return {
      fetch: (request) =>
        fetch(request, { address: request.headers.get("cf-connecting-ip") ?? undefined }),
    };
  } catch (error) {
    if (!(error instanceof SettingsError)) throw error;
    return {
      async fetch() {
        console.error(JSON.stringify({ level: "fatal", msg: error.message }));
        return new Response("The server's settings are wrong. Its log says how.", { status: 503 });
      },
    };
  }
}

/** Handlebars compiles to JavaScript, which a Worker may evaluate only while it starts. */
async function compileTemplates({ catalog }: ServerDefinition): Promise<void> {
  for (const prompt of catalog.prompts ?? []) {
    const { renderMessage } = await import("../core/capabilities/template.js");
    for (const message of (await prompt.load()).source.messages ?? []) renderMessage(message, {});
  }
}
