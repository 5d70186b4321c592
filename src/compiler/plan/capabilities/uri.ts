const EXPRESSION = /\{([+?&]?)([^{}]*)\}/g;

export interface UriVariable {
  name: string;
  /** In `{?a,b}`, where it may be left out. */
  inQuery: boolean;
}

export function uriVariables(uri: string): UriVariable[] {
  return [...uri.matchAll(EXPRESSION)].flatMap(([, operator, names = ""]) =>
    names.split(",").map((name) => ({ name, inQuery: operator === "?" || operator === "&" })),
  );
}

/** Why this is not a URI or a template that the runtime can match, if it is not. */
export function uriFault(uri: string): string | undefined {
  if (!/^[a-z][a-z\d+.-]*:/i.test(uri)) return "it has no scheme of ASCII letters";
  if (/[\s{}]/.test(uri.replace(EXPRESSION, ""))) return "it has a space or an unmatched brace";
  if (/\}\{[^?&]/.test(uri)) return "nothing stands between two of its variables";
  const names = uriVariables(uri).map(({ name }) => name);
  const odd = names.find((name) => !/^[\w.-]+$/.test(name) || name.startsWith("."));
  if (odd !== undefined) return `"{${odd}}" is not one of the forms {name}, {+name} and {?a,b}`;
  return new Set(names).size < names.length ? "a variable stands in it twice" : undefined;
}

/** Two templates of one shape match the same URIs. */
export function uriShape(uri: string): string {
  return uri.replace(EXPRESSION, (_, operator: string) =>
    operator === "?" || operator === "&" ? "" : "{}",
  );
}

/** Whether a resource's URI or template matches `uri`, in which `{name}` stands for any value. */
export function uriMatches(template: string, uri: string): boolean {
  const concrete = uri.replace(EXPRESSION, "x");
  if (template === concrete) return true;
  const source = template.replace(
    /\{([+?&]?)[^{}]*\}|[.*+?^$()|[\]\\]/g,
    (token, operator?: string) => {
      if (operator === undefined) return `\\${token}`;
      return operator === "" ? "[^/?#]+" : operator === "+" ? "[^?#]+" : "(?:[?&].*)?";
    },
  );
  return new RegExp(`^${source}$`).test(concrete);
}

/** The template with these values filled in. */
export function expandUri(template: string, values: Record<string, string>): string {
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const given = list.split(",").filter((name) => Object.hasOwn(values, name));
    const encoded = (name: string): string => encodeURIComponent(values[name] ?? "");
    if (operator === "" || operator === "+") return given.map(encoded).join(",");
    return given.length > 0
      ? operator + given.map((name) => `${name}=${encoded(name)}`).join("&")
      : "";
  });
}
