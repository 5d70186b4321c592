import { isLosslessNumber } from "lossless-json";
import { ToolError } from "../../base/errors.js";
import { isFields, presentItems } from "../../base/fields.js";
import { FileValue } from "../schema/file-value.js";

/** JSON with every digit of its exact numbers. */
export function jsonText(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "null";
  if (isLosslessNumber(value)) return value.value;
  if (value instanceof FileValue) return JSON.stringify(inlineFile(value));
  if (Array.isArray(value)) return `[${value.map(jsonText).join(",")}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}:${jsonText(member)}`);
  return `{${members.join(",")}}`;
}

/** A value outside JSON. A structure that its style has no form for is written as JSON. */
export function scalarText(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "number") return decimalText(value);
  return value instanceof FileValue ? inlineFile(value) : jsonText(value);
}

export function joinedText(items: unknown[], delimiter: string): string {
  return presentItems(items).map(scalarText).join(delimiter);
}

/** Servers that read `0.0000001` do not all read `1e-7`. */
function decimalText(value: number): string {
  const text = String(value);
  if (!text.includes("e")) return text;
  return value.toLocaleString("en-US", { useGrouping: false, maximumSignificantDigits: 21 });
}

function inlineFile(file: FileValue): string {
  if (file.base64 !== undefined) return file.base64;
  throw new ToolError(
    "INVALID_ARGUMENTS",
    "This request carries its file as text, so it cannot take a path.",
    {
      hint: "Give the file as {filename, base64}.",
    },
  );
}

export type Encoder = (text: string) => string;

/** Encodes all but RFC 3986's unreserved characters. */
export function encodeComponent(text: string): string {
  try {
    return encodeURIComponent(text).replace(
      /[!'()*]/g,
      (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
    );
  } catch {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      "A value holds half of a Unicode surrogate pair, which cannot be sent.",
    );
  }
}

/**
 * For `allowReserved`. `&`, `+`, `#` and brackets are still encoded: they would end the value,
 * change it or make the URL invalid.
 */
export function encodeKeepingReserved(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$'()*,;=%-]+/gi, encodeComponent);
}

/** For `allowReserved` in a path. `?` and `;` would end the segment, and `%2e` could spell a dot. */
export function encodeSegmentKeepingReserved(text: string): string {
  return text.replace(/[^\w.~:@!$&'()*+,=-]+/g, encodeComponent);
}

/** For text that is already part of a URL: encodes only what a URL cannot hold. */
export function encodeLiteral(text: string): string {
  return text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$&'()*+,;=%-]+/gi, encodeComponent);
}
