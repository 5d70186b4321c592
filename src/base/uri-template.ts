// The part of RFC 6570 that a resource's URI may use: `{name}`, `{+name}` and `{?a,b}`.

const EXPRESSION = /\{([+?&]?)([^{}]*)\}/g;

export interface UriVariable {
  name: string;
  /** In `{?a,b}`, where it may be left out. */
  inQuery: boolean;
}

/** The values of a URI's variables, decoded. A repeated query variable has several. */
export type UriValues = Record<string, string | string[]>;

export interface UriMatcher {
  /** How much of the template is fixed. Of two that match, the more specific wins. */
  specificity: number;
  match(uri: string): UriValues | undefined;
}

const isQuery = (operator: string | undefined): boolean => operator === "?" || operator === "&";

export function uriVariables(template: string): UriVariable[] {
  return [...template.matchAll(EXPRESSION)].flatMap(([, operator, names = ""]) =>
    names.split(",").map((name) => ({ name, inQuery: isQuery(operator) })),
  );
}

/** Why this is neither a URI nor a template that can be matched, if it is not. */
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
export function uriShape(template: string): string {
  return template.replace(EXPRESSION, (_, operator: string) => (isQuery(operator) ? "" : "{}"));
}

/** The template with these values filled in. */
export function expandUri(template: string, values: Record<string, string>): string {
  return template.replace(EXPRESSION, (_, operator: string, list: string) => {
    const given = list.split(",").filter((name) => Object.hasOwn(values, name));
    const encoded = (name: string): string => encodeURIComponent(values[name] ?? "");
    if (operator === "") return given.map(encoded).join(",");
    if (operator === "+") return given.map(encoded).join(",").replaceAll("%2F", "/");
    const pairs = given.map((name) => `${name}=${encoded(name)}`);
    return pairs.length > 0 ? operator + pairs.join("&") : "";
  });
}

/** Whether a resource's template answers `other`, whatever values the variables of `other` are given. */
export function uriMatches(template: string, other: string): boolean {
  const values = Object.fromEntries(uriVariables(other).map(({ name }) => [name, "x"]));
  return compileUriTemplate(template).match(expandUri(other, values)) !== undefined;
}

const escape = (text: string): string => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");

/** Clients differ on whether they encode letters beyond ASCII. */
const decodeLetters = (text: string): string =>
  text.replace(/(?:%[89a-f][\da-f])+/gi, decodeURIComponent);

function split(uri: string): { path: string; query: [string, string][] } {
  const [, path = "", query = ""] = /^([^?]*)(?:\?(.*))?$/s.exec(uri) ?? [];
  const pairs = query.split("&").filter(Boolean);
  return {
    path,
    query: pairs.map((pair) => {
      const [name = "", ...value] = pair.split("=");
      return [decodeURIComponent(name), decodeURIComponent(value.join("="))];
    }),
  };
}

/**
 * Matches `{name}`, `{+name}` and `{?a,b}`. Unlike the SDK's matcher it decodes values, and takes
 * query variables in any order or not at all. Unknown ones are passed on for validation to name.
 */
export function compileUriTemplate(template: string): UriMatcher {
  const hasQuery = /[?&]/.test(template);
  const { path, query } = split(
    template.replace(EXPRESSION, (whole, operator: string) => (isQuery(operator) ? "" : whole)),
  );
  const names: string[] = [];
  const source = path.replace(
    /\{(\+?)([^}]*)\}|[^{]+/g,
    (literal, reserved?: string, name?: string) => {
      if (name === undefined) return escape(decodeLetters(literal));
      names.push(name);
      return reserved ? "(.+)" : "([^/]+)";
    },
  );
  const pattern = new RegExp(`^${source}$`, "s");
  // `?q={term}` names a variable, and `?kind=book` must be there as it is.
  const variables = new Map(query.map(([key, value]) => [key, /^\{(.+)\}$/.exec(value)?.[1]]));
  const constants = query.filter(([key]) => variables.get(key) === undefined);

  function match(uri: string): UriValues | undefined {
    const given = split(uri);
    const found = pattern.exec(decodeLetters(given.path));
    if (!found || (given.query.length > 0 && !hasQuery)) return undefined;
    const has = ([key, value]: [string, string]): boolean =>
      given.query.some(([k, v]) => k === key && v === value);
    if (!constants.every(has)) return undefined;

    const values = new Map<string, string | string[]>();
    for (const [key, value] of given.query) {
      const name = variables.has(key) ? variables.get(key) : key;
      if (name === undefined) continue;
      const earlier = values.get(name);
      values.set(name, earlier === undefined ? value : [earlier, value].flat());
    }
    names.forEach((name, index) => values.set(name, decodeURIComponent(found[index + 1] ?? "")));
    return Object.fromEntries(values);
  }

  return {
    specificity: template.replace(EXPRESSION, "").length * 100 - names.length,
    match(uri) {
      try {
        return match(uri);
      } catch (error) {
        if (error instanceof URIError) return undefined;
        throw error;
      }
    },
  };
}
