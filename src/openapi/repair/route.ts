/** The parts of a key of the Paths Object (https://spec.openapis.org/oas/v3.1.1#path-templating). */
export interface Route {
  /** Starts with `/`, and holds only plain `{name}` variables. */
  path: string;
  /** The origin, where the key was a whole URL. */
  server?: string;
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

/** `declared` holds the names of the path parameters, which may themselves look like syntax. */
export function parseRoute(key: string, declared: ReadonlySet<unknown>): Route {
  const queries: Route["queries"] = [];
  const [, server, template = ""] = /^(https?:\/\/[^/?#]+)?(.*)$/is.exec(key.trim()) ?? [];
  const plain = template
    .replace(/\{\{([\w.-]+)\}\}/g, "{$1}")
    .replace(EXPRESSION, (whole, inner: string) => {
      if (declared.has(inner) && !/[?#]/.test(inner)) return whole;
      if (/^[?&]/.test(inner)) {
        for (const name of inner.slice(1).split(",").map(variableName))
          if (name) queries.push({ name, variable: name });
        return "";
      }
      return `${/^[/.]/.exec(inner)?.[0] ?? ""}{${variableName(inner)}}`;
    });

  const [, written = "", query = "", fragment = ""] =
    /^([^?#]*)(?:\?([^#]*))?(.*)$/s.exec(plain) ?? [];
  const path = written
    .replace(/^\/*/, "/")
    .replace(/(?<=\/):([A-Za-z_]\w*)(?:\([^/]*\))?(?=[/.]|$)/g, "{$1}")
    .replace(/<(?:\w+:)?(\w+)>/g, "{$1}");
  const fixed: string[] = [];
  for (const pair of query.split("&").filter(Boolean)) {
    const templated = /^([^={}]+)=(?:\{([^{}]+)\})?$|^\{([^{}]+)\}$/.exec(pair);
    const name = templated?.[1] ?? templated?.[3];
    if (name === undefined) fixed.push(pair);
    else queries.push({ name, variable: templated?.[2] ?? name });
  }
  return { path, server, fixed, queries, fragment, unsupported: faultOf(path, fixed, fragment) };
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
