import { type Client, ProtocolError, type RequestOptions } from "@modelcontextprotocol/client";
import { asText, readArguments } from "./arguments.js";
import { askInTerminal } from "./form.js";
import { reasonOf, type Target, withSession } from "./session.js";
import { fail, KilnError, UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import type { JsonObject } from "../../base/json.js";
import { oneLine } from "../../base/line.js";
import { canAsk, withoutControlCharacters, printJson, tell } from "../terminal.js";
import { listOffer, showOffer, showCall, showPrompt, showRead } from "./show.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import { expandUri, uriVariables } from "../../base/uri-template.js";

interface ClientFlags {
  dir?: string;
  url?: string;
  headers?: Record<string, string>;
  args?: string;
  json?: boolean;
  trace?: boolean;
}

interface Exchange<Result> {
  send(client: Client, args: JsonObject): Promise<Result>;
  show(result: Result): string;
  /** Added to a project's environment. */
  env?: Record<string, string>;
}

/** The server has its own deadlines, and a person may take this long over a confirmation. */
const REQUEST: RequestOptions = {
  timeout: 10 * 60_000,
  resetTimeoutOnProgress: true,
  onprogress: ({ progress, total, message = "" }) =>
    tell(
      oneLine(`Progress: ${total === undefined ? progress : `${progress}/${total}`} ${message}`),
    ),
};

export async function list(flags: ClientFlags & { all?: boolean }): Promise<number> {
  const env = flags.all ? { MCP_TOOLS: "list" } : undefined;
  const { tools } = await request(flags, { send: listOffer, show: showOffer, env });
  if (flags.url === undefined && tools.some(({ name }) => name === "search_tools"))
    tell(
      "note: The server is in search mode. --all lists every tool, and `call` takes any of them.",
    );
  return 0;
}

export async function call(name: string, flags: ClientFlags): Promise<number> {
  const { isError } = await request(flags, {
    send: (client, args) => client.callTool({ name, arguments: args }, REQUEST),
    show: showCall,
  });
  return isError ? 1 : 0;
}

export async function read(uri: string, flags: ClientFlags): Promise<number> {
  await request(flags, {
    send: async (client, args) => client.readResource({ uri: fill(uri, asText(args)) }, REQUEST),
    show: showRead,
  });
  return 0;
}

/** Expanding drops a value that has no place and blanks one that is missing, so both are refused. */
function fill(template: string, values: Record<string, string>): string {
  const variables = uriVariables(template);
  const names = variables.map(({ name }) => name);
  const stray = Object.keys(values).find((name) => !names.includes(name));
  if (stray !== undefined) {
    fail({
      code: "unknown-argument",
      message: `The URI has no {${stray}}.`,
      fix: suggest(stray, names) ?? "Leave out --args.",
    });
  }
  const missing = variables.find(({ name, inQuery }) => !inQuery && !Object.hasOwn(values, name));
  if (missing) {
    fail({
      code: "missing-argument",
      message: `The URI's {${missing.name}} has no value.`,
      fix: `Write the value in its place, or give it with --args '{"${missing.name}": "..."}'.`,
    });
  }
  return expandUri(template, values);
}

export async function prompt(name: string, flags: ClientFlags): Promise<number> {
  await request(flags, {
    send: (client, args) => client.getPrompt({ name, arguments: asText(args) }, REQUEST),
    show: showPrompt,
  });
  return 0;
}

/** What `list`, `call`, `read` and `prompt` share: one exchange, with its result on stdout. */
async function request<Result>(flags: ClientFlags, exchange: Exchange<Result>): Promise<Result> {
  const target = targetOf(flags, exchange.env);
  const args = await readArguments(flags.args, (note) => {
    process.stderr.write(formatDiagnostics([note]));
  });
  const session = { trace: flags.trace, answer: canAsk() ? askInTerminal : undefined };
  const result = await withSession(target, session, (client) =>
    exchange.send(client, args).catch((error: unknown) => refused(error, flags)),
  );
  if (flags.json) printJson(result);
  else
    process.stdout.write(
      withoutControlCharacters(exchange.show(result), process.stdout).replace(/\n?$/, "\n"),
    );
  return result;
}

function targetOf({ dir = ".", url, headers }: ClientFlags, env?: Record<string, string>): Target {
  if (url !== undefined) return { url, headers };
  if (!headers) return { dir, env };
  throw new UsageError(
    "--header is sent to the server at --url, and there is no --url.",
    "To send headers to a project's API, set API_HEADERS or API_AUTH.",
  );
}

function refused(error: unknown, flags: ClientFlags): never {
  if (error instanceof KilnError) throw error;
  if (!(error instanceof ProtocolError)) {
    const fix = "See the server's log. Before you repeat a write, check whether it was made.";
    fail({
      code: "request-failed",
      message: `The request failed: ${reasonOf(error)}`,
      fix,
      cause: error,
    });
  }
  const { code, message, data } = error;
  if (flags.json) printJson({ error: { code, message, data } });
  return fail({
    code: "request-refused",
    message: `${message} (JSON-RPC error ${code})`,
    fix: "`mcpkiln list` shows what the server offers.",
    cause: error,
  });
}
