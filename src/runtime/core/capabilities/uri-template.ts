/** The values of a URI's variables, decoded. A repeated query variable has several. */
export type UriValues = Record<string, string | string[]>;

export interface UriMatcher {
  /** How much of the template is fixed. Of two that match, the more specific wins. */
  specificity: number;
  match(uri: string): UriValues | undefined;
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
  const { path, query } = split(template.replace(/\{[?&][^}]*\}/g, ""));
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
    specificity: template.replace(/\{[^}]*\}/g, "").length * 100 - names.length,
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
