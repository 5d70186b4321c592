import { excerpt, matchesDecoded } from "../excerpt.js";
import type { Field } from "../field.js";
import { PERCENT_ESCAPE, decodeEscape } from "./escapes.js";

/** A parameter follows `?` or `&`, or starts a form that has a second one. */
const PARAMETER =
  /(?:(?<=[?&])|^(?=[^\s&]*&))([^\s?&=#"'<>]{1,200})=((?:[^\s&#"<>\\，。；）']|(?<!\w)'|'(?=[\w&%]))*)/dg;
const ESCAPE = new RegExp(`${PERCENT_ESCAPE.source}|\\+`, "g");

/** The parameters of the URLs and forms in a text. */
export function readQueries(text: string): Field[] {
  if (!text.includes("=")) return [];
  return Array.from(text.matchAll(PARAMETER), ({ 1: key = "", indices }) => {
    const [start = 0, end = 0] = indices?.[2] ?? [];
    const decode = (written: string): string => (written === "+" ? " " : decodeEscape(written));
    const place = excerpt(
      text,
      { start, end },
      matchesDecoded(text, { start, end }, ESCAPE, decode),
    );
    const [name] = new URLSearchParams(key).keys();
    return { name, text: place.text, place, quoteAs: encodeURIComponent };
  });
}
