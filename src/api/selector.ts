import type { ApiOperation } from "./api.js";

export type Selector = (operation: ApiOperation) => boolean;

const ROUTE = /^(?:([A-Za-z-]+|\*)\s+)?(\/.*)$/s;

/** `get  /pets` as `GET /pets`, or undefined for what is not a method and a path. */
export function asRoute(text: string): string | undefined {
  const [, method, path] = ROUTE.exec(text.trim()) ?? [];
  return method && path ? `${method.toUpperCase()} ${path}` : undefined;
}

export function pathOf(route: string): string {
  return route.slice(route.indexOf(" ") + 1);
}

/** Reads `tag:pets`, `GET /pets/**`, `/admin/**` or an operationId. */
export function parseSelector(text: string): Selector {
  if (text.startsWith("tag:")) {
    const tag = text.slice("tag:".length).trim().toLowerCase();
    return ({ tags }) => tags.some((each) => each.toLowerCase() === tag);
  }
  const [, method = "*", glob] = ROUTE.exec(text.trim()) ?? [];
  if (glob === undefined) return ({ operationId }) => operationId === text;
  const wanted = method.toUpperCase();
  const matchesPath = pathMatcher(glob);
  return (operation) =>
    (wanted === "*" || wanted === operation.method) && matchesPath(pathOf(operation.route));
}

/** `*` stays inside a segment. `/**` takes any number of segments, none included. */
function pathMatcher(glob: string): (path: string) => boolean {
  if (!glob.includes("*")) return (path) => path === glob;
  const source = glob.replace(/\/\*\*(?=\/|$)|\*\*?|[.+?^${}()|[\]\\]/g, (token) => {
    if (token === "/**") return "(?:/.*)?";
    if (token === "**") return ".*";
    return token === "*" ? "[^/]*" : `\\${token}`;
  });
  const pattern = new RegExp(`^${source}$`);
  return (path) => pattern.test(path);
}

/** Every exact selector of these operations, to suggest from. */
export function selectorsOf(operations: readonly ApiOperation[]): Set<string> {
  return new Set([
    ...operations.flatMap(({ tags }) => tags.map((tag) => `tag:${tag}`)),
    ...operations.flatMap(({ route, operationId }) => [
      route,
      ...(operationId ? [operationId] : []),
    ]),
  ]);
}
