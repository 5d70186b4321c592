import { parsePath } from "../../../base/dotted-path.js";
import { decodeText } from "../../../wire/base64.js";
import { isFields, own } from "../../../base/fields.js";
import type { Reply } from "../types.js";

const MAX_NAMED = 20;

/** Decodes the base64 at each dotted path. What is not text stays as it is, and a note names it. */
export function decodeFields(reply: Reply, paths: readonly string[]): Reply {
  if (reply.kind !== "json") return reply;
  const kept: string[] = [];

  function decode(value: unknown, [key = "", ...rest]: string[], at: string): unknown {
    if (Array.isArray(value))
      return value.map((item, index) => decode(item, [key, ...rest], `${at}[${index}]`));
    if (!isFields(value) || !Object.hasOwn(value, key)) return value;
    const [field, place] = [value[key], at ? `${at}.${key}` : key];
    if (rest.length > 0) return { ...value, [key]: decode(field, rest, place) };

    // Git hosts say beside the content how it is encoded, and it is not always base64.
    const encoding = own(value, "encoding");
    const isOther = typeof encoding === "string" && !/^base64/i.test(encoding);
    if (typeof field !== "string" || isOther) return value;
    const text = decodeText(field);
    if (text !== undefined)
      return { ...value, [key]: text, ...(typeof encoding === "string" && { encoding: "utf-8" }) };
    kept.push(place);
    return value;
  }

  const value = paths.reduce((whole, path) => decode(whole, parsePath(path), ""), reply.value);
  if (kept.length === 0) return { ...reply, value };
  const _encoded = {
    message: `Not decoded, because they do not hold UTF-8 text: ${kept.length} base64 fields.`,
    paths: kept.slice(0, MAX_NAMED),
  };
  return { ...reply, value, notes: { ...reply.notes, _encoded } };
}
