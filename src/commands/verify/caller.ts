import { join } from "node:path";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import type { Client, ElicitRequestFormParams, ElicitResult } from "@modelcontextprotocol/client";
import type { Fields } from "../../base/fields.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { MANIFEST } from "../../compiler/write/disk.js";
import { apiVariable } from "../../conventions/variables.js";
import { apisOf } from "../../wire/apis.js";
import { serverEntry } from "../client/build.js";
import { openSession } from "../client/session.js";
import { tell } from "../terminal.js";
import { type ToolAnswer, failedToLogIn, readAnswer } from "./answer.js";
import { addressOf, apiOfTool, isRead, type PlannedProject } from "./project.js";
import type { StopReason } from "./result.js";

/** A change to each request of one call, by which a fix is tried before anything is written. */
export interface Trial {
  /** Sends the token in `variable` in the header `to`, and no longer in `from`. */
  credential?: { variable: string; from?: string; to: string; prefix: string };
  /** Texts to replace in the path and query. */
  url?: [from: string, to: string][];
  /** Added to the query. */
  query?: string;
  /** The call goes to a server of its own, which has these variables. */
  env?: Record<string, string>;
}

/** What the server's process reports, on one line of its stderr. */
interface Sighting {
  sent?: true;
  /** A reply's headers about rate limits, authentication and sample data. */
  headers?: Record<string, string>;
  /** The origin that a redirect leads to, where the request was not sent. */
  elsewhere?: string;
}

const OBSERVER_KEY = "mcpkiln-verify";

/** The `_meta` of a call, which tells the observer how many requests it may make. */
function observerOrders(
  budget: number,
  { credential, url, query }: Trial = {},
): Record<string, string> {
  return {
    [OBSERVER_KEY]: Buffer.from(JSON.stringify({ budget, credential, url, query })).toString(
      "base64",
    ),
  };
}

const SOURCE = String.raw`
  import { subscribe } from "node:diagnostics_channel";
  import { writeSync } from "node:fs";
  const report = (seen) => writeSync(2, "\n${OBSERVER_KEY}" + JSON.stringify(seen) + "\n");
  let [orders, away] = [{}, undefined];

  // Unlike "on", this does not start the stream before the server listens.
  process.stdin.prependListener("data", (chunk) => {
    const [, encoded] = /"${OBSERVER_KEY}":"(.*?)"/.exec(chunk) ?? [];
    if (encoded) [orders, away] = [JSON.parse(Buffer.from(encoded, "base64")), undefined];
  });

  subscribe("undici:request:create", ({ request }) => {
    const { origin, headers, method } = request;
    const { credential, url = [], query } = orders;
    if (method === "CONNECT" || String(origin).endsWith(".invalid")) return;
    if (String(origin) === away) report({ elsewhere: away });
    if (String(origin) === away || orders.budget-- === 0) process.exit();
    report({ sent: true });
    for (const [from, to] of url) request.path = request.path.replaceAll(from, to);
    if (query) request.path += (request.path.includes("?") ? "&" : "?") + query;
    if (!credential) return;
    for (let at = headers.length - 2; at >= 0; at -= 2)
      if ([credential.from, credential.to].includes(headers[at])) headers.splice(at, 2);
    request.addHeader(credential.to, credential.prefix + process.env[credential.variable].trim());
  });

  subscribe("undici:request:headers", ({ request, response }) => {
    const headers = {};
    for (let at = 0; at < response.headers.length; at += 2) {
      const [name, value] = response.headers.slice(at, at + 2).map(String);
      if (/rate-?limit|^(?:www-authenticate|x-sample-data)$/i.test(name)) headers[name.toLowerCase()] = value;
      const to = /^location$/i.test(name) && response.statusCode >= 300 && URL.parse(value, request.origin);
      if (to && to.origin !== String(request.origin)) away = to.origin;
    }
    report({ headers });
  });

  // A terminal's Ctrl-C reaches this process too, which may still have a record to delete.
  process.on("SIGINT", () => {}).on("newListener", (event, listener) => {
    if (event === "SIGINT") process.nextTick(() => process.off(event, listener));
  });`;

/**
 * The module that Node loads before the built server. One call may make many requests, as with a
 * login, a redirect or a handler, so only there can they be counted and kept within the budget.
 */
const OBSERVER = `data:text/javascript;base64,${Buffer.from(SOURCE).toString("base64")}`;

/** The pause between calls, which go one at a time. */
const PAUSE_MS = { loopback: 25, remote: 100 };
const LONGEST_WAIT_SECONDS = 120;
const MOST_WAITS = 3;
const MOST_PAGES = 10;
const CALL_TIMEOUT_MS = 10 * 60_000;

/** Ends the run. Whatever has been found by then is reported. */
export class Stopped extends Error {
  override readonly name = "Stopped";
  readonly reason: StopReason;

  constructor(reason: StopReason) {
    super(reason);
    this.reason = reason;
  }
}

/** What all the callers of one run share. */
export interface Budget {
  requests: number;
  readonly most: number;
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  readonly mayWrite: boolean;
}

export interface CallOptions {
  /** Calls through `call_read_tool`, with these of its options. */
  read?: { rows?: true; allPages?: true };
  /** Answers the server's question with yes. */
  agree?: boolean;
  /** Sends it even after Ctrl-C or with the budget spent, as for deleting what the run made. */
  always?: boolean;

  trial?: Trial;
}

/** Calls the built server's tools through a real client: gently, and within the budget. */
export class ToolCaller {
  readonly #project: PlannedProject;
  readonly #budget: Budget;
  #session: { key: string; client: Client } | undefined;
  #seen: Sighting = {};
  #agrees = false;
  #slowdown = 1;
  #notBefore = 0;

  constructor(project: PlannedProject, budget: Budget) {
    this.#project = project;
    this.#budget = budget;
  }

  /** Throws `Stopped` when the run must end. */
  async call(tool: ToolPlan, args: Fields, options: CallOptions = {}): Promise<ToolAnswer> {
    for (let waits = 0; ; waits++) {
      await this.#wait(options);
      const answer = await this.#send(tool, args, options);
      // A login that is limited may be about to lock its account.
      const isLimited = answer.error?.code === "RATE_LIMITED" && !failedToLogIn(answer);
      const seconds =
        answer.error?.details?.retryAfterSeconds ??
        secondsToReset(this.#seen.headers) ??
        (isLimited ? 2 ** waits : 0);
      if (isLimited) this.#slowdown = Math.min(this.#slowdown * 2, 32);
      const host = addressOf(this.#project, apiOfTool(tool))?.hostname ?? "";
      const pause = /^(?:localhost|127\.|\[::1\])/.test(host) ? PAUSE_MS.loopback : PAUSE_MS.remote;
      this.#notBefore = performance.now() + Math.max(seconds * 1000, pause * this.#slowdown);
      // As it ships, the server would repeat a read after a passing failure.
      const isPassing = answer.error?.code === "UPSTREAM_UNAVAILABLE" && answer.error.retryable;
      const mayRepeat = waits === 0 && isRead(tool) && !failedToLogIn(answer);
      if (!isLimited && !(isPassing && mayRepeat)) return answer;
      if (waits === MOST_WAITS) throw new Stopped("rate-limit");
    }
  }

  async close(): Promise<void> {
    await this.#session?.client.close();
    this.#session = undefined;
  }

  #check({ always }: CallOptions): void {
    if (always) return;
    if (this.#budget.signal.aborted) throw new Stopped("interrupted");
    if (this.#budget.requests >= this.#budget.most) throw new Stopped("budget");
  }

  async #wait(options: CallOptions): Promise<void> {
    this.#check(options);
    const ms = this.#notBefore - performance.now();
    if (ms > LONGEST_WAIT_SECONDS * 1000) throw new Stopped("rate-limit");
    if (ms > 2000) tell(`Waiting ${Math.ceil(ms / 1000)} s, as the API asks.`);
    const signal = options.always ? undefined : this.#budget.signal;
    if (ms > 0) await sleep(ms, undefined, { signal }).catch(() => this.#check(options));
  }

  async #send(tool: ToolPlan, args: Fields, options: CallOptions): Promise<ToolAnswer> {
    const client = await this.#connect(options.trial?.env);
    const { most, requests } = this.#budget;
    const _meta = observerOrders(
      Math.max(most - requests, options.always ? MOST_PAGES : 0),
      options.trial,
    );
    const { name } = tool;
    const request = options.read
      ? { name: "call_read_tool", arguments: { name, arguments: args, ...options.read } }
      : { name, arguments: args };
    // To abandon a write would leave its outcome unknown.
    const mayAbandon = isRead(tool) && !options.always;
    const signal = mayAbandon ? AbortSignal.any([this.#budget.signal]) : undefined;
    this.#seen = {};
    this.#agrees = options.agree === true;
    const result = await client
      .callTool({ ...request, _meta }, { signal, timeout: CALL_TIMEOUT_MS })
      .catch(() => undefined);
    // The sightings come through another pipe.
    await nextTurn();
    const { headers, elsewhere } = this.#seen;
    if (result) {
      const answer = readAnswer(result, tool, this.#project.server.schemas);
      const isSample = headers?.["x-sample-data"] !== undefined;
      return { ...answer, isSample, challenge: headers?.["www-authenticate"] };
    }
    await this.close();
    this.#check(options);
    return { ok: false, notes: {}, error: { code: "INTERNAL", error: "" }, elsewhere };
  }

  async #connect(env: Trial["env"] = {}): Promise<Client> {
    const key = JSON.stringify(env);
    if (this.#session?.key === key) return this.#session.client;
    await this.close();
    const { root } = this.#project;
    const nodeArgs = ["--import", OBSERVER, serverEntry(root)];
    const { client } = await openSession(
      { dir: root, nodeArgs, env: { ...this.#variables(), ...env } },
      { onLog: (line) => this.#hear(line), answer: async (question) => this.#reply(question) },
    );
    this.#session = { key, client };
    return client;
  }

  #variables(): Record<string, string> {
    const { root, server, env } = this.#project;
    // Each request is then one that this run chose to send.
    const unrepeated = apisOf(server).flatMap(([api]) =>
      ["API_RETRIES", "API_BREAKER_THRESHOLD"].map(
        (name) => [apiVariable(name, api), "0"] as const,
      ),
    );
    return {
      ...Object.fromEntries(unrepeated),
      ...(!this.#budget.mayWrite && { MCP_READ_ONLY: "1" }),
      // No download may be saved, and a file cannot be a folder.
      ...(env.MCP_FILES_DIR && { MCP_FILES_DIR: join(root, MANIFEST) }),
      // Any tool can be called in search mode, which always has `call_read_tool`.
      MCP_TOOLS: "search",
      MCP_CONFIRM: "ask",
      MCP_MAX_RESULT_BYTES: "3000000",
      MCP_MAX_PAGES: String(MOST_PAGES),
      LOG_LEVEL: "fatal",
    };
  }

  #hear(line: string): void {
    if (!line.startsWith(OBSERVER_KEY)) {
      // Before any call, the log says why a start failed. After one, it may hold real values.
      if (line && !this.#session) tell(line);
      return;
    }
    const sighting = JSON.parse(line.slice(OBSERVER_KEY.length)) as Sighting;
    if (sighting.sent) this.#budget.requests++;
    Object.assign(this.#seen, sighting);
  }

  #reply({ requestedSchema }: ElicitRequestFormParams): ElicitResult {
    const ticked = Object.keys(requestedSchema.properties).map((name) => [name, true] as const);
    return this.#agrees
      ? { action: "accept", content: Object.fromEntries(ticked) }
      : { action: "decline" };
  }
}

/** How long to wait when a reply says that the quota is used up. The reset is a delay or a time. */
function secondsToReset(headers: Record<string, string> = {}): number | undefined {
  const header = (name: string): number =>
    Number(Object.entries(headers).find(([key]) => key.endsWith(name))?.[1] ?? NaN);
  const reset = header("reset");
  if (header("remaining") !== 0 || Number.isNaN(reset)) return undefined;
  return reset > 1e9 ? (reset > 1e12 ? reset / 1000 : reset) - Date.now() / 1000 : reset;
}
