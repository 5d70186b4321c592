import type { JsonObject } from "../../../base/json.js";

/** How Azure, GitHub and others say that a path value keeps its slashes. */
const FLAGS = ["x-ms-skip-url-encoding", "x-multi-segment", "x-multiSegment", "allowReserved"];
/** An ARN or a URL has slashes too, and travels as one encoded segment. */
const IDENTIFIER = /^[\^(?:]*(?:arn|https?|s3)\b/;

/** What a template's expression says about a value of several segments. */
export interface Span {
  /** The form that the value must have, as a regular expression. */
  pattern?: string;
}

/** Reads what stands between the braces of a path variable. Undefined for one segment. */
export function spanOf(expression: string): Span | undefined {
  const [, name = "", operator, rule = ""] =
    /^([^:=]*)(?:([:=])\s*(.*))?$/s.exec(expression.trim()) ?? [];
  if (operator === "=") return /\/|\*\*/.test(rule) ? { pattern: globPattern(rule) } : undefined;
  const spans =
    /^[+*]|[+*]$|\.\.\.$/.test(name.trim()) ||
    /^(?:path|\.[*+]\??)$/.test(rule) ||
    demandsSlash(rule);
  return spans ? {} : undefined;
}

/** Whether a path parameter says by itself that its value has several segments. */
export function declaresSegments(parameter: JsonObject, schema: JsonObject): boolean {
  return (
    FLAGS.some((flag) => parameter[flag] === true) ||
    schema.format === "path" ||
    (typeof schema.pattern === "string" && demandsSlash(schema.pattern))
  );
}

/** Google's templates: https://github.com/googleapis/googleapis/blob/master/google/api/http.proto */
function globPattern(glob: string): string {
  const source = glob.replace(/\/\*\*|\*\*?|[.+?^${}()|[\]\\]/g, (token) => {
    if (token === "/**") return "(/.+)?";
    if (token === "**") return ".+";
    return token === "*" ? "[^/]+" : `\\${token}`;
  });
  return `^${source}$`;
}

/** Whether every match of the pattern holds a slash. Groups are reduced from the inside out. */
function demandsSlash(pattern: string): boolean {
  if (!pattern.includes("/") || IDENTIFIER.test(pattern)) return false;
  const always = (alternatives: string): boolean =>
    alternatives.split("|").every((each) => /\/(?![?*]|\{0)/.test(each));
  let rest = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, (atom) =>
    /^(?:\\\/|\[\\?\/\])$/.test(atom) ? "/" : "x",
  );
  for (let earlier = ""; earlier !== rest;) {
    earlier = rest;
    rest = rest.replace(/\(([^()]*)\)/g, (_, inner: string) =>
      always(inner) && !/^\?<?!/.test(inner) ? "/" : "x",
    );
  }
  return always(rest);
}
