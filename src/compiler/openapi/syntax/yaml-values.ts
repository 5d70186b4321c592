import { isObject, type JsonObject } from "../../../base/json.js";
import { MAX_EXPANSION_BYTES, MAX_DEPTH, refuse } from "../limits.js";
import { setOwn } from "../objects.js";
import { losesDigits } from "./numbers.js";
import type { TextFile } from "./outline.js";

/** Marks a number such as `1.10` or `007`, whose meaning depends on where it stands. */
export const SPELLED = "\0number:";

const TEXT_KEYS = new Set(
  "openapi swagger version title name summary description operationId pattern tags required".split(
    " ",
  ),
);
const VALUE_KEYS = new Set(["enum", "const", "default", "example", "examples"]);
/** The least that a value takes as JSON, with its punctuation. */
const VALUE_BYTES = 8;

/** Turns what js-yaml built into a JSON tree, in which no two places share an object. */
export function toJsonTree(root: unknown, file: TextFile): unknown {
  const ownBytes = file.text.length * 2;
  if (expandedBytes(root, file) > ownBytes + MAX_EXPANSION_BYTES)
    refuse("alias-expansion", { file: file.name });

  const copy = (value: unknown, key: string, owner: JsonObject, depth: number): unknown => {
    if (depth > MAX_DEPTH) refuse("too-deep", { file: file.name });
    if (typeof value === "string" && value.startsWith(SPELLED)) {
      return settleNumber(value.slice(SPELLED.length), key, owner);
    }
    if (Array.isArray(value)) return value.map((item) => copy(item, key, owner, depth + 1));
    if (!isObject(value)) return value;
    const result = {};
    for (const name of Object.keys(value)) {
      const text = name.startsWith(SPELLED) ? name.slice(SPELLED.length) : name;
      setOwn(result, text, copy(value[name], text, value, depth + 1));
    }
    return result;
  };
  return copy(root, "", {}, 0);
}

/** Measures each shared node once, so that excessive aliasing is refused before it is expanded. */
function expandedBytes(root: unknown, file: TextFile): number {
  const sizes = new Map<object, number | "open">();
  const measure = (value: unknown, depth: number): number => {
    if (typeof value === "string") return VALUE_BYTES + value.length;
    if (typeof value !== "object" || value === null) return VALUE_BYTES;
    const known = sizes.get(value);
    if (known === "open") refuse("alias-cycle", { file: file.name });
    if (known !== undefined) return known;
    if (depth > MAX_DEPTH) refuse("too-deep", { file: file.name });
    sizes.set(value, "open");
    // An object costs far more memory than its two braces.
    let size = 4 * VALUE_BYTES;
    for (const child of Object.values(value)) size += measure(child, depth + 1);
    if (isObject(value)) for (const key of Object.keys(value)) size += key.length;
    sizes.set(value, size);
    return size;
  };
  return measure(root, 0);
}

function settleNumber(literal: string, key: string, owner: JsonObject): string | number {
  const number = Number(literal);
  if (TEXT_KEYS.has(key) || losesDigits(literal) || !Number.isFinite(number)) return literal;
  const declared = owner.type ?? (isObject(owner.schema) ? owner.schema.type : undefined);
  const types = VALUE_KEYS.has(key) ? [declared].flat() : [];
  if (types.includes("integer") || types.includes("number")) return number;
  return types.includes("string") || /^(0\d|\+)/.test(literal) ? literal : number;
}
