import { type Span, spanOf } from "./segments.js";

/** The parts of a key of the Paths Object (https://spec.openapis.org/oas/v3.1.1#path-templating). */
export interface Route {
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
export function parseRoute(key: string, declared: ReadonlySet<unknown>): Route {
  const queries: Route["queries"] = [];
  const spans: Route["spans"] = new Map();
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
export function targetOf({ path, fixed }: Route): string {
  return fixed.length > 0 ? `${path}?${fixed.join("&")}` : path;
}
