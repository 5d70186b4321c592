import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { isInexact, quoteNumbers } from "../../wire/long-numbers.js";
import { fail, type Report } from "../../compiler/diagnostics/diagnostic.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { isObject, type JsonObject } from "../../base/json.js";
import { words } from "../../base/case.js";

const EXAMPLE = `Give a JSON object, such as --args '{"id": 1}'. Where the shell eats quotes, as on Windows, use --args @file.json.`;

/** Reads `--args`. A number that JavaScript would round becomes a string, which keeps its digits. */
export async function readArguments(flag: string | undefined, report: Report): Promise<JsonObject> {
  if (flag === undefined) return {};
  const file = flag.startsWith("@") ? flag.slice(1) : undefined;
  const text = file === undefined ? flag : decodeFile(await readBytes(file), file);

  const onError: JSONVisitor["onError"] = (error, _offset, _length, line, column) =>
    fail({
      code: "invalid-arguments",
      message: `The arguments are not JSON (${words(printParseErrorCode(error)).join(" ")}).`,
      fix: EXAMPLE,
      location: { file: file ?? "--args", line: line + 1, column: column + 1 },
    });
  visit(text, { onError }, { disallowComments: true });
  const exact = quoteNumbers(text, (digits) => {
    if (!isInexact(digits)) return false;
    const message = `A number of ${digits.length} characters is sent as a string, since it would be rounded otherwise.`;
    report({ severity: "info", code: "number-as-string", message });
    return true;
  });
  const value: unknown = JSON.parse(exact);
  return isObject(value)
    ? value
    : fail({ code: "invalid-arguments", message: "--args is not an object.", fix: EXAMPLE });
}

/** Prompts and URI templates take only text. */
export function asText(args: JsonObject): Record<string, string> {
  return Object.fromEntries(
    Object.entries(args)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

async function readBytes(file: string): Promise<Buffer> {
  try {
    return await (file === "-" ? buffer(process.stdin) : readFile(file));
  } catch (error) {
    return fail({
      code: "unreadable-file",
      message: `The file of arguments cannot be read (${(error as NodeJS.ErrnoException).code}).`,
      fix: "Check the path after the @. It starts at the working folder.",
      location: { file },
    });
  }
}
