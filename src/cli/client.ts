import { type Client, ProtocolError, type RequestOptions } from "@modelcontextprotocol/client";
import { readArguments } from "../commands/client/arguments.js";
import { askInTerminal } from "../commands/client/form.js";
import { reasonOf, type Target, withSession } from "../commands/client/session.js";
import { fail, KilnError } from "../diagnostics/diagnostic.js";
import { formatDiagnostics } from "../diagnostics/format.js";
import type { JsonObject } from "../text/json.js";
import { oneLine } from "../text/line.js";
import { UsageError } from "./exit.js";
import { parseHeaders } from "./headers.js";
import { canAsk, harmless, printJson, tell } from "../commands/terminal.js";

export interface ClientFlags {
  dir?: string;
  url?: string;
  header?: string[];
  args?: string;
  json?: boolean;
  trace?: boolean;
}

export interface Exchange<Result> {
  send(client: Client, args: JsonObject, options: RequestOptions): Promise<Result>;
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

/** What `list`, `call`, `read` and `prompt` share: one exchange, with its result on stdout. */
export async function talk<Result>(
  flags: ClientFlags,
  exchange: Exchange<Result>,
): Promise<Result> {
  const target = targetOf(flags, exchange.env);
  const args = await readArguments(flags.args, (note) => {
    process.stderr.write(formatDiagnostics([note]));
  });
  const session = { say: tell, trace: flags.trace, answer: canAsk() ? askInTerminal : undefined };
  const result = await withSession(target, session, (client) =>
    exchange.send(client, args, REQUEST).catch((error: unknown) => refused(error, flags)),
  );
  if (flags.json) printJson(result);
  else process.stdout.write(harmless(exchange.show(result), process.stdout).replace(/\n?$/, "\n"));
  return result;
}

function targetOf({ dir = ".", url, header }: ClientFlags, env?: Record<string, string>): Target {
  if (url !== undefined) return { url, headers: parseHeaders(header) };
  if (!header) return { dir, env };
  throw new UsageError(
    "--header is sent to the server at --url, and there is no --url.",
    "To send headers to a project's API, set API_HEADERS or API_AUTH.",
  );
}

function refused(error: unknown, flags: ClientFlags): never {
  if (error instanceof KilnError) throw error;
  if (!(error instanceof ProtocolError))
    fail({ code: "request-failed", message: `The request failed: ${reasonOf(error)}` }, error);
  const { code, message, data } = error;
  if (flags.json) printJson({ error: { code, message, data } });
  return fail(
    {
      code: "request-refused",
      message: `${message} (JSON-RPC error ${code})`,
      fix: "`mcpkiln list` shows what the server offers.",
    },
    error,
  );
}
