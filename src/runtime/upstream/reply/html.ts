import type { ReplyContent } from "../types.js";
import { cleanText } from "./error-text.js";

const MAX_SCANNED = 200_000;
const MAX_SUMMARY = 400;
const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  nbsp: " ",
  ndash: "-",
};

/** The markup, if this content is a web page, whatever its label. */
export function htmlOf(content: ReplyContent): string | undefined {
  if (content.kind !== "text") return undefined;
  const isHtml =
    content.mediaType.includes("html") || /^\s*<(?:!doctype html|html)/i.test(content.text);
  return isHtml ? content.text.slice(0, MAX_SCANNED) : undefined;
}

/** The first words that a page shows. Error pages keep their traces and source code in `pre`. */
export function summariseHtml(html: string): string {
  const text = html
    .replace(/<!--[^]*?(?:-->|$)|<(script|style|pre|textarea|svg)\b[^]*?(?:<\/\1>|$)/gi, "\n")
    .replace(/<\/?(?:a|b|i|u|em|span|strong|code)\b[^<>]*>/gi, "")
    .replace(/<[^<>]*>/g, "\n")
    .replace(/&(#x?)?(\w+);/g, decodeEntity);
  // The title is usually repeated as the heading.
  const lines = new Set(cleanText(text, MAX_SUMMARY).split("\n"));
  return [...lines].join(" | ");
}

function decodeEntity(entity: string, numeric: string | undefined, name: string): string {
  if (numeric === undefined)
    return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] ?? entity) : entity;
  const codePoint = Number.parseInt(name, numeric === "#" ? 10 : 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : entity;
}
