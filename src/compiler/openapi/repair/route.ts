import type { JsonObject } from "../../../base/json.js";

/** The parts of a key of the Paths Object (https://spec.openapis.org/oas/v3.1.1#path-templating). */
export interface SpecRoute {
  /** Starts with `/`, and holds only plain `{name}` variables. */
  path: string;
  /** The origin, where the key was a whole URL. */
  server?: string;
  /** A host, or a variable that stands for one, that an export left before the path. It is never sent. */
  address: string;
  /** The variables whose values have several segments. */
  spans: Map<string, Span>;
  /** Query pairs with a fixed value, as written. */
  fixed: string[];
  /** Query parameters named by `{?a,b}` or `?a={variable}`. */
  queries: { name: string; variable: string }[];
  /** With its `#`. It is never sent, and only tells two keys apart. */
  fragment: string;
  /** Why no request can be made from it. */
  unsupported?: string;
}

/** An expression in braces. A regular expression inside it may hold braces of its own. */
const EXPRESSION = /\{((?:[^{}]|\{[^{}]*\})*)\}/g;

/** A name with dots may be a real segment, such as `storage.k8s.io`, so it needs a scheme or a port. */
const HOST =
  /^\/(?:https?:\/\/?[^/]+|(?:localhost|\d+(?:\.\d+){3})(?::\d+)?|(?:[\w-]+(?:\.[\w-]+)+|\{[^{}/]+\}):(?:\d{2,5}|\{port\})|\{base[-_]?ur[il]\})(?=\/)/i;
/** Postman's `{{name}}` is an address if it stands before the first slash, or is named as one. */
const HOST_VARIABLE =
  /^(?:(?:\{\{[\w.-]+\}\}:?)+|\/\{\{[\w.-]*(?:url|uri|host|hostname|server|domain|endpoint|gateway)\}\})\//i;

/** `declared` holds the names of the path parameters, which may themselves look like syntax. */
export function parseRoute(key: string, declared: ReadonlySet<unknown>): SpecRoute {
  const queries: SpecRoute["queries"] = [];
  const spans: SpecRoute["spans"] = new Map();
  const noteSpan = (name: string, span: Span | undefined): string => {
    if (span) spans.set(name, span);
    return `{${name}}`;
  };
  const [, server, template = ""] = /^(https?:\/\/[^/?#]+)?(.*)$/is.exec(key.trim()) ?? [];
  const plain = template
    .replace(/\{\{([\w.-]+)\}\}/g, "{$1}")
    .replace(EXPRESSION, (_, inner: string) => {
      if (declared.has(inner) && !/[?#]/.test(inner)) return noteSpan(inner, spanOf(inner));
      if (/^[?&]/.test(inner)) {
        for (const name of inner.slice(1).split(",").map(variableName))
          if (name) queries.push({ name, variable: name });
        return "";
      }
      return (/^[/.]/.exec(inner)?.[0] ?? "") + noteSpan(variableName(inner), spanOf(inner));
    });

  const [, written = "", query = "", fragment = ""] =
    /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(plain) ?? [];
  const whole = written
    .replace(/^\/*/, "/")
    .replace(/(?<=\/):([A-Za-z_]\w*)(?:\([^/]*\))?(?=[/.]|$)/g, "{$1}")
    .replace(/<(?:(\w+):)?(\w+)>/g, (_, type: string | undefined, name: string) =>
      noteSpan(name, type === "path" ? {} : undefined),
    );
  const [address = ""] = (HOST_VARIABLE.test(template) ? /^\/[^/]+/ : HOST).exec(whole) ?? [];
  const path = whole.slice(address.length);
  const fixed: string[] = [];
  for (const pair of query.split("&").filter(Boolean)) {
    const templated = /^([^={}]+)=(?:\{([^{}]+)\})?$|^\{([^{}]+)\}$/.exec(pair);
    const name = templated?.[1] ?? templated?.[3];
    if (name === undefined) fixed.push(pair);
    else queries.push({ name, variable: templated?.[2] ?? name });
  }
  return {
    path,
    server,
    address,
    spans,
    fixed,
    queries,
    fragment,
    unsupported: faultOf(path, fixed, fragment),
  };
}

/** `id:[0-9]+`, `name=projects/*`, `+path`, `*rest` and `id?` all name their first word. */
function variableName(expression: string): string {
  return expression
    .replace(/^[\s+*/.#;]+/, "")
    .replace(/[:=].*$/s, "")
    .replace(/[\s*?+]+$/, "");
}

function faultOf(path: string, fixed: string[], fragment: string): string | undefined {
  if (/[{}]/.test(path.replace(/\{[^{}]+\}/g, "")))
    return "its path has a brace that opens no variable";
  if (fixed.some((pair) => /[{}]/.test(pair)))
    return "its path has a variable inside a query value";
  if (/\/\{[^{}]+\}/.test(fragment))
    return "its path goes on after a #, where no request can follow";
  return /\/\*\*(\/|$)/.test(path)
    ? "its path has a ** wildcard, which no argument can fill"
    : undefined;
}

export function variablesOf(path: string): string[] {
  const names = [...path.matchAll(/\{([^{}]+)\}/g)].map((match) => match[1] ?? "");
  return [...new Set(names)];
}

/** The path to call, with any fixed query. */
export function targetOf({ path, fixed }: SpecRoute): string {
  return fixed.length > 0 ? `${path}?${fixed.join("&")}` : path;
}

/** How Azure, GitHub and others say that a path value keeps its slashes. */
const FLAGS = ["x-ms-skip-url-encoding", "x-multi-segment", "x-multiSegment", "allowReserved"];
/** An ARN or a URL has slashes too, and travels as one encoded segment. */
const IDENTIFIER = /^[\^(?:]*(?:arn|https?|s3)\b/;

/** What a template's expression says about a value of several segments. */
interface Span {
  /** The form that the value must have, as a regular expression. */
  pattern?: string;
}

/** Reads what stands between the braces of a path variable. Undefined for one segment. */
function spanOf(expression: string): Span | undefined {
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
