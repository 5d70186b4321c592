import type { ReplyContent } from "../types.js";

/** Bounds the work of the patterns below, whatever the upstream sends. */
const MAX_SCANNED = 8000;
/** Printable ASCII less the punctuation of JSON and XML, or the first half of a character. */
const WORD_UNIT = /(?![",<>{}])[!-~\ud800-\udbff]/;

const TRACE_PATTERNS = [
  // Python: the heading, and each frame with the source lines under it.
  /Traceback \(most recent call last\):/g,
  /File "[^"\n]+", line \d+.*(?:\r?\n {4}.*)*/g,
  // Java and Kotlin, on a line of their own or not. Some error pages leave out the "at".
  /(?:\bat )?(?<![\w$./<>@-])[\w$./<>@-]+\((?:[\w$<>-]+(?:\.\w+)?:\d+|\w+\.(?:java|kt)|<generated>|Native Method|Unknown Source)\)(?: ~?\[[^\]\n]*\])?/g,
  /\.\.\. \d+ (?:more|common frames omitted)/g,
  // Node.
  /\bat (?:[^\s()]+ ){0,4}\(?(?:[a-z]+:|[A-Z]:\\|\/)[^\n()]{0,300}?:\d+:\d+\)?/g,
  // Any other indented frame, as .NET writes them, then PHP, Ruby and Go.
  /^[ \t]+at \S.*$/gm,
  /^(?:Stack trace:|#\d+ (?:\{main\}|.*\(\d+\): .*))\r?$/gm,
  /^.*\.rb:\d+:in .*$/gm,
  /^goroutine \d+ \[[^]*/gm,
];

/** Text from a failure, without stack frames and no longer than `limit`. */
export function cleanText(text: string, limit: number): string {
  const scanned = clip(text, MAX_SCANNED);
  const stripped = TRACE_PATTERNS.reduce((rest, pattern) => rest.replace(pattern, ""), scanned);
  const lines = stripped.split("\n").map((line) => line.trim());
  return clip(lines.filter((line) => line !== "").join("\n"), limit);
}

/** Never cuts inside a word: half a secret or ID number would no longer be recognised and masked. */
function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  let end = limit;
  while (end > 0 && WORD_UNIT.test(text.charAt(end - 1))) end--;
  return `${text.slice(0, end).trimEnd()}…`;
}

const MAX_MARKUP = 200_000;
const MAX_SUMMARY = 400;

/** The markup, if this content is a web page, whatever its label. */
export function htmlOf(content: ReplyContent): string | undefined {
  if (content.kind !== "text") return undefined;
  const isHtml =
    content.mediaType.includes("html") || /^\s*<(?:!doctype html|html)/i.test(content.text);
  return isHtml ? content.text.slice(0, MAX_MARKUP) : undefined;
}

/** The first words that a page shows. Error pages keep their traces and source code in `pre`. */
export async function summariseHtml(html: string): Promise<string> {
  const { decodeHTMLStrict } = await import("entities/decode");
  const text = html
    .replace(/<!--[^]*?(?:-->|$)|<(script|style|pre|textarea|svg)\b[^]*?(?:<\/\1>|$)/gi, "\n")
    .replace(/<\/?(?:a|b|i|u|em|span|strong|code)\b[^<>]*>/gi, "")
    .replace(/<[^<>]*>/g, "\n");
  // The title is usually repeated as the heading.
  const lines = new Set(
    cleanText(decodeHTMLStrict(text).replaceAll("\u00a0", " "), MAX_SUMMARY).split("\n"),
  );
  return [...lines].join(" | ");
}
