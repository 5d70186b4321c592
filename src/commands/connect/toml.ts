import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { isObject, type JsonObject } from "../../base/json.js";
import { type ConfigEdit, edited, type Format, type ConfigPath, SyntaxFault } from "./edits.js";

/** A header, or a key with its value, or a line that is blank or a comment. */
interface Statement {
  text: string;
  /** The table that it stands in, or opens. */
  table: string[];
  key?: string;
  value?: unknown;
}

/**
 * No TOML library keeps comments, so statements are spliced as text. An entry that is an inline
 * table or dotted keys is beyond this, which the caller's check of the result catches.
 */
export const toml: Format = {
  parse(text) {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      throw new SyntaxFault(error.message.split("\n")[0]?.replace(/^.*: /, "") ?? "", error.line);
    }
  },

  edit(text, edit) {
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const ended = /(^|\n)$/.test(text) ? text : text + eol;
    const print = (path: ConfigPath, value: unknown): string =>
      `${stringify(edited({}, { path, value })).trim()}\n`.replaceAll("\n", eol);
    if (isObject(edit.value)) return ended + (ended && eol) + print(edit.path, edit.value);

    const statements = statementsOf(ended);
    const { table, key, index } = placeOf(edit);
    const own = statements.filter((each) => isDeepStrictEqual(each.table, table));
    const old = own.find((each) => each.key === key);
    const inline = statements.find((each) => isDeepStrictEqual([...each.table, each.key], table));
    if (inline) {
      const pair = print([key], edit.value).trimEnd();
      inline.text = inline.text.replace(/\{(\s*\})?/, (_, end) => `{ ${pair}${end ? " }" : ","}`);
    } else if (!old && edit.value === undefined) {
      for (const each of statements) if (isDeepStrictEqual(each.table, edit.path)) each.text = "";
    } else if (!old) {
      const last = own.findLast((each) => each.key !== undefined) ?? own[0];
      if (last) last.text += print([key], edit.value);
    } else if (index !== undefined) {
      old.text = withElement(old, index, edit.value);
    } else {
      const line = edit.value === undefined ? "" : print([key], edit.value).trimEnd();
      const comment = commentOf(old.text);
      old.text = line || comment ? (line + comment).trim() + eol : "";
    }
    return statements.map((each) => each.text).join("");
  },
};

function read(text: string): JsonObject {
  return parse(text, { integersAsBigInt: "asNeeded" });
}

function attempt(text: string): JsonObject | undefined {
  try {
    return read(text);
  } catch {
    return undefined;
  }
}

function placeOf({ path }: ConfigEdit): { table: ConfigPath; key: string; index?: number } {
  const last = path.at(-1);
  return typeof last === "number"
    ? { table: path.slice(0, -2), key: String(path.at(-2)), index: last }
    : { table: path.slice(0, -1), key: String(last) };
}

/** A statement ends at the first line break where it parses, so no string is taken for a header. */
function statementsOf(text: string): Statement[] {
  const statements: Statement[] = [];
  let table: string[] = [];
  let pending = "";
  for (const line of text.split(/(?<=\n)/)) {
    pending += line;
    const data = attempt(pending);
    if (!data) continue;
    const isHeader = pending.trimStart().startsWith("[");
    if (isHeader) table = keysOf(data);
    const [key, value] = isHeader ? [] : (Object.entries(data)[0] ?? []);
    statements.push({ text: pending, table, key, value });
    pending = "";
  }
  return statements;
}

function keysOf(data: unknown): string[] {
  const [entry] = isObject(data) ? Object.entries(data) : [];
  return entry ? [entry[0], ...keysOf(entry[1])] : [];
}

/** Swaps one string of an array in place, which keeps the comments between its elements. */
function withElement({ text, value: list }: Statement, index: number, value: unknown): string {
  const old = String((list as unknown[])[index]);
  const literal = [JSON.stringify(old), `'${old}'`].find((each) => text.includes(each));
  return literal === undefined ? text : text.replace(literal, () => JSON.stringify(value));
}

/** The comment that ends a statement starts at the first `#` before which it is complete. */
function commentOf(text: string): string {
  const start = [...text.matchAll(/[ \t]*#/g)].find(({ index }) => attempt(text.slice(0, index)));
  return start ? text.slice(start.index).trimEnd() : "";
}
