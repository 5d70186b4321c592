import { hash } from "node:crypto";
import { isObject, type JsonObject } from "../../base/json.js";
import { memoizeByText } from "../../base/lazy.js";
import { sortedRecord } from "../../base/order.js";
import { SHARED_KEY, SHARED_MARK } from "../../base/shared-json.js";

/** A shorter file stays plain, so that it reads well and its lines merge on their own. */
const SHORTEST_SHARING_FILE = 20_000;
/** The characters that a shared value must save. */
const LEAST_SAVING = 100;
const NAME_LENGTH = 6;
const REFERENCE_LENGTH = NAME_LENGTH + 3;

/** JSON with each member on its own line down to `depth` levels, and compact below them. */
export function shallowJson(value: unknown, depth: number): string {
  return piecesOf(value, depth).join("");
}

/** The same, with each long value that many lines repeat written once. `expandShared` undoes that. */
export function sharingJson(value: object, depth: number): string {
  const pieces = piecesOf(value, depth);
  if (pieces.reduce((sum, { length }) => sum + length, 0) < SHORTEST_SHARING_FILE)
    return pieces.join("");

  const places = new Map<string, number[]>();
  for (let at = 1; at < pieces.length; at += 2) {
    const text = pieces[at] ?? "";
    if (text.length > 2 * REFERENCE_LENGTH && !places.get(text)?.push(at)) places.set(text, [at]);
  }
  const shared = new Map<string, string>();
  for (const [text, uses] of places) {
    if ((uses.length - 1) * (text.length - REFERENCE_LENGTH) < LEAST_SAVING) continue;
    // Named by its content, so that no other change renames it.
    const name = SHARED_MARK + hash("sha256", text, "base64url").slice(0, NAME_LENGTH);
    if (shared.has(name)) continue;
    shared.set(name, text);
    for (const at of uses) pieces[at] = `"${name}"`;
  }
  if (shared.size === 0) return pieces.join("");
  const lines = Object.entries(sortedRecord([...shared])).map(
    ([name, text]) => `"${name}": ${text}`,
  );
  const table = `"${SHARED_KEY}": {\n\t\t${lines.join(",\n\t\t")}\n\t}`;
  const end = Array.isArray(value) ? `,\n\t{${table}}\n]` : `,\n\t${table}\n}`;
  return pieces.join("").slice(0, -"\n]".length) + end;
}

const labelOf = memoizeByText((key) => `${JSON.stringify(key)}: `);

/** Layout and compact values by turns, so that each odd piece is a value. */
function piecesOf(root: unknown, rootDepth: number): string[] {
  const pieces: string[] = [];
  const lines = Array.from(
    { length: rootDepth + 1 },
    (_, at) => `\n${"\t".repeat(rootDepth - at)}`,
  );
  let layout = "";
  const print = (value: unknown, depth: number): void => {
    if (depth === 0 || isFlat(value)) {
      pieces.push(layout, JSON.stringify(value ?? null));
      layout = "";
      return;
    }
    const isList = Array.isArray(value);
    let before = isList ? "[" : "{";
    for (const key of Object.keys(value as object)) {
      const member = (value as JsonObject)[key];
      if (!isList && member === undefined) continue;
      layout += before + lines[depth - 1] + (isList ? "" : labelOf(key));
      print(member, depth - 1);
      before = ",";
    }
    layout += lines[depth] + (isList ? "]" : "}");
  };
  print(root, rootDepth);
  pieces.push(layout);
  return pieces;
}

/** A scalar, a list of scalars or a set of flags, which needs no more than a line. */
function isFlat(value: unknown): boolean {
  if (Array.isArray(value)) return value.every((item) => typeof item !== "object");
  if (!isObject(value)) return true;
  for (const key in value) if (typeof (value[key] ?? false) !== "boolean") return false;
  return true;
}
