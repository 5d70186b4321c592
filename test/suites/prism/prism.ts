import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { request as send } from "undici";
import type { StubRequest } from "../../../src/runtime/testing/stub.js";
import { run, succeed } from "../../support/project.js";

const TOOLS = fileURLToPath(new URL("tools", import.meta.url));
const load = createRequire(join(TOOLS, "package.json"));

const ACCEPTED = 204;

/** Mock mode, in which Prism forwards nothing. */
const CONFIG = {
  isProxy: false,
  mock: { dynamic: false },
  validateRequest: true,
  validateResponse: false,
  errors: false,
};

export interface Prism {
  /** What Prism holds against a request. Undefined when it accepts it. */
  objection(request: StubRequest): Promise<string | undefined>;
  close(): Promise<void>;
}

export interface PrismOptions {
  checkSecurity?: boolean;
  /** Drops the replies and named schemas before Prism loads the spec. It fails if a request needs one. */
  requestsOnly?: boolean;
}

interface Document {
  paths: Record<string, Record<string, { responses?: object }>>;
  components: { schemas?: object };
}

export async function installPrism(): Promise<void> {
  if (existsSync(join(TOOLS, "node_modules", ".package-lock.json"))) return;
  await succeed(run("npm", ["ci", "--ignore-scripts", "--no-audit", "--no-fund"], { cwd: TOOLS }));
}

/** Starts the server of `prism mock` on loopback. Prism reads the spec itself, with no repair of ours. */
export async function startPrism(
  spec: string,
  { checkSecurity = true, requestsOnly }: PrismOptions = {},
): Promise<Prism> {
  // Prism would fetch a remote $ref. Bundling without HTTP first leaves it none, or fails.
  const parser = load("@stoplight/json-schema-ref-parser");
  const document: Document = await parser.bundle(spec, { resolve: { http: false } });
  if (requestsOnly) dropReplies(document);
  const operations: object[] =
    await load("@stoplight/prism-http").getHttpOperationsFromSpec(document);

  // With one empty reply to choose from, the status is Prism's verdict on the request alone.
  const responses = [{ id: "accepted", code: String(ACCEPTED) }];
  const server = load("@stoplight/prism-http-server").createServer(
    operations.map((operation) => ({ ...operation, responses })),
    { cors: false, config: { ...CONFIG, checkSecurity }, components: { logger: silentLogger() } },
  );
  answerWhenThrowing(server.prism);
  const origin: string = await server.listen(0, "127.0.0.1");

  return {
    async objection({ method, url, headers, body }) {
      const reply = await send(origin + url, { method, headers, body, reset: true });
      const text = await reply.body.text();
      return reply.statusCode === ACCEPTED ? undefined : `${reply.statusCode} ${reasonIn(text)}`;
    },
    close: () => server.close(),
  };
}

function dropReplies({ paths, components }: Document): void {
  for (const operation of Object.values(paths).flatMap(Object.values)) operation.responses = {};
  delete components.schemas;
}

/** Some of Prism's checks throw, which leaves the request hanging. This makes that a 500. */
function answerWhenThrowing(engine: { request: (...args: unknown[]) => unknown }): void {
  const { request } = engine;
  engine.request = (...args) => {
    try {
      return request(...args);
    } catch (error) {
      return () => Promise.resolve({ _tag: "Left", left: error });
    }
  };
}

function silentLogger(): unknown {
  return load("pino")({ level: "silent", customLevels: { success: 32 } });
}

function reasonIn(text: string): string {
  if (!text.startsWith("{")) return text;
  const problem = JSON.parse(text) as {
    title: string;
    detail?: string;
    validation?: { message: string }[];
  };
  const messages = problem.validation?.map(({ message }) => message);
  return (messages ?? [problem.title, problem.detail]).filter(Boolean).join("; ");
}
