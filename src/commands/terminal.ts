import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fail } from "../compiler/diagnostics/diagnostic.js";

/** Whether someone is there to answer. Questions go to stderr, so stdout may be redirected. */
export function canAsk(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

export function tell(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Keeps a server's escape sequences from reaching a terminal. A pipe gets the text unchanged. */
export function withoutControlCharacters(text: string, stream: NodeJS.WriteStream): string {
  return stream.isTTY ? text.replace(/(?!\n|\t|\r\n)\p{Cc}/gu, "\ufffd") : text;
}

export function printJson(value: unknown, indent = 2): void {
  process.stdout.write(`${JSON.stringify(value, undefined, indent)}\n`);
}

const asJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

export function writeJson(file: string, value: unknown): void {
  writeInFolder(file, asJson(value));
}

function writeInFolder(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

export function saveJson(file: string, value: unknown, flag: string): void {
  saveText(file, asJson(value), flag);
}

/** Writes to the file that the user named with `flag`. */
export function saveText(file: string, text: string, flag: string): void {
  try {
    writeInFolder(file, text);
  } catch (error) {
    const message = `The file could not be written (${(error as NodeJS.ErrnoException).code}).`;
    const fix = `Give ${flag} the path of a file that you may write.`;
    fail({ code: "write-failed", message, fix, location: { file }, cause: error });
  }
}

/** One word of a command that the user may paste into their shell. */
export function shellQuote(text: string): string {
  if (/^[\p{L}\p{N}_./:=@+-]+$/u.test(text)) return text;
  return process.platform === "win32"
    ? `"${text.replaceAll('"', '""')}"`
    : `'${text.replaceAll("'", "'\\''")}'`;
}
