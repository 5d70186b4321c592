import { type Fields, isFields, presentEntries } from "../../../base/fields.js";
import { fieldsIn, pathOf } from "../../../wire/paging-fields.js";
import type { ReplyContent } from "../types.js";

export interface Explanation {
  message: string | undefined;
  details: Fields;
}

interface FieldError {
  field: string;
  message: string;
}

const MAX_MESSAGE = 500;
const MAX_TEXT = 2000;
const MAX_BODY = 6000;
const MAX_DEPTH = 8;
const MAX_FIELD_ERRORS = 20;

// Each of these lists the paths of a field in its many spellings. An earlier pattern is a surer sign.
/** `error` and a problem detail's `title` often only name the status, so they come last. */
const MESSAGE = [
  /^detail$/,
  /^(?:message|msg|error_description)$/i,
  /^(?:response\.)?error(?:_response)?\.(?:message|msg)$/i,
  /^[^.]*(?:message|msg)$/i,
  /^(?:description|reason)$/,
  /^error$/,
  /^title$/,
];
const ERROR_LIST = [/^(?:errors|fieldErrors|violations|invalid[-_]params|(?:error\.)?details?)$/];
const ITEM_FIELD = [
  /^field$/,
  /^(?:property(?:Path)?|(?:source\.)?pointer|param)$/,
  /^name$/,
  /^(?:path|loc)$/,
];
const ITEM_MESSAGE = [
  /^(?:defaultMessage|message|msg)$/,
  /^(?:detail|reason)$/,
  /^title$/,
  /^code$/,
];

const TRACE_KEY = /^(?:trace|stack|stack_?trace|trace_?back|backtrace|frames)$/i;
/** Validators echo a field's value under these names, where masking by field name cannot find it. */
const ECHO_KEY = /^(?:rejected_?value|invalid_?value|attempted_?value)$/i;

/** What a failing reply says, bounded and without stack traces. `stated` is an envelope's message. */
export async function explain(content: ReplyContent, stated?: unknown): Promise<Explanation> {
  if (content.kind === "json") return explainJson(content.value, stated);
  if (content.kind !== "text") return { message: undefined, details: {} };
  const html = htmlOf(content);
  if (html !== undefined) return { message: (await summariseHtml(html)) || undefined, details: {} };
  const body = cleanText(content.text, MAX_TEXT);
  const xmlMessage = /<(?:message|faultstring|detail)>([^<]+)</i.exec(body)?.[1];
  const message = asMessage(xmlMessage ?? body);
  return { message, details: body === "" || body === message ? {} : { body } };
}

function explainJson(value: unknown, stated: unknown): Explanation {
  const lists = [value, ...valuesAt(value, ERROR_LIST)];
  const fields = lists
    .flatMap((list) => fieldErrors(list, list !== value))
    .slice(0, MAX_FIELD_ERRORS);
  const firstItem: unknown = lists.find((list) => Array.isArray(list))?.[0];
  const headline =
    asMessage(stated) ??
    asMessage(value) ??
    firstMessage(value, MESSAGE) ??
    (fields.length > 0
      ? undefined
      : (asMessage(firstItem) ?? firstMessage(firstItem, ITEM_MESSAGE)));
  const listed = asMessage(fields.map(({ field, message }) => `${field}: ${message}`).join("; "));
  return {
    message:
      headline !== undefined && listed !== undefined
        ? `${headline} (${listed})`
        : (headline ?? listed),
    details: { ...(fields.length > 0 && { fields }), body: prune(value, { left: MAX_BODY }, 0) },
  };
}

/** Reads a list of `{field, message}` in its many spellings, or messages keyed by field. */
function fieldErrors(list: unknown, mayBeKeyed: boolean): FieldError[] {
  let found: [field: unknown, message: string | undefined][] = [];
  if (Array.isArray(list)) {
    found = list
      .slice(0, MAX_FIELD_ERRORS)
      .map((item) => [valuesAt(item, ITEM_FIELD)[0], firstMessage(item, ITEM_MESSAGE)]);
  } else if (mayBeKeyed && isFields(list)) {
    // Without a list of messages, a key and its text may as well be a record and its private value.
    const keyed = presentEntries(list).filter(
      ([key, item]) => Array.isArray(item) && !TRACE_KEY.test(key),
    );
    found = keyed.slice(0, MAX_FIELD_ERRORS).map(([field, item]) => [field, asMessage(item)]);
  }
  return found.flatMap(([name, message]) => {
    const field = asMessage(Array.isArray(name) ? name.join(".") : name);
    return field === undefined || message === undefined ? [] : [{ field, message }];
  });
}

function valuesAt(body: unknown, paths: RegExp[]): unknown[] {
  const fields = fieldsIn(body).filter(({ value }) => value != null);
  return paths.flatMap((path) =>
    fields.filter((it) => path.test(pathOf(it))).map((it) => it.value),
  );
}

function firstMessage(body: unknown, paths: RegExp[]): string | undefined {
  const messages = valuesAt(body, paths).map(asMessage);
  return messages.find((message) => message && message !== "No message available");
}

function asMessage(value: unknown): string | undefined {
  const texts: unknown[] = Array.isArray(value) ? value : [value];
  if (!texts.every((text) => typeof text === "string")) return undefined;
  return cleanText(texts.join("; "), MAX_MESSAGE).replaceAll("\n", " ") || undefined;
}

/** Shortens a body by leaving parts out. It stays JSON, so that its fields can still be masked by name. */
function prune(value: unknown, budget: { left: number }, depth: number): unknown {
  budget.left -= 8;
  if (typeof value === "string") {
    const text = cleanText(value, MAX_TEXT);
    budget.left -= text.length;
    return text;
  }
  if (typeof value !== "object" || value === null) return value;
  if (depth === MAX_DEPTH) return "…";

  const kept: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    if (isWithheld(value, key, item)) continue;
    budget.left -= key.length;
    if (budget.left <= 0) {
      kept.push(["…", "more was left out"]);
      break;
    }
    kept.push([key, prune(item, budget, depth + 1)]);
  }
  return Array.isArray(value) ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}

function isWithheld(parent: object, key: string, item: unknown): boolean {
  // A single word under `trace` is an id, which helps to find the failure in the service's logs.
  if (TRACE_KEY.test(key)) return typeof item !== "string" || !/^[\w-]*$/.test(item);
  return ECHO_KEY.test(key) || (key === "input" && "loc" in parent);
}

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
function cleanText(text: string, limit: number): string {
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
