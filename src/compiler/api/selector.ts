import type { ApiOperation } from "./api.js";
import { routeOf } from "../../wire/apis.js";

type Selector = (operation: ApiOperation) => boolean;

/** An API's name, a method and a path, of which only the path is needed. */
const ROUTE = /^(?:([a-z][a-z\d_]*)\s+)??(?:([A-Za-z-]+|\*)\s+)?(\/.*)$/s;
const QUALIFIED = /^([a-z][a-z\d_]*)\s+(\S.*)$/s;

/** `get  /pets` as `GET /pets`, after any API's name. Undefined for what is not a method and a path. */
export function asRoute(text: string): string | undefined {
  const [, api, method, path] = ROUTE.exec(text.trim()) ?? [];
  return method && path ? routeOf({ api, method: method.toUpperCase(), path }) : undefined;
}

export function routePathOf(route: string): string {
  return route.slice(route.indexOf(" /") + 1);
}

/** What comes before the path: the method, after any API's name. */
export function headOf(route: string): string {
  return route.slice(0, route.indexOf(" /"));
}

/** Whether `reference` is the operation's id, alone or after its API's name. */
export function hasId({ api, operationId }: ApiOperation, reference: string): boolean {
  return (
    operationId !== undefined &&
    (reference === operationId || (api !== undefined && reference === `${api} ${operationId}`))
  );
}

/** Reads `tag:pets`, `GET /pets/**`, `/admin/**` or an operationId. An API's name may come first. */
export function parseSelector(text: string): Selector {
  const [, name, rest] = QUALIFIED.exec(text.trim()) ?? [];
  const inNamed = rest === undefined ? undefined : matcher(rest);
  const inAny = matcher(text);
  // An exact route is one operation's identity, so it does not reach another API's.
  const isExact = asRoute(text) !== undefined && !text.includes("*");
  return (operation) => {
    if (inNamed && operation.api === name) return inNamed(operation);
    return !(isExact && operation.api !== undefined) && inAny(operation);
  };
}

function matcher(text: string): Selector {
  if (text.startsWith("tag:")) {
    const tag = text.slice("tag:".length).trim().toLowerCase();
    return ({ tags }) => tags.some((each) => each.toLowerCase() === tag);
  }
  const [, api, method = "*", glob] = ROUTE.exec(text.trim()) ?? [];
  if (glob === undefined || api !== undefined) return ({ operationId }) => operationId === text;
  const wanted = method.toUpperCase();
  const matchesPath = pathMatcher(glob);
  return (operation) =>
    (wanted === "*" || wanted === operation.method) && matchesPath(routePathOf(operation.route));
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
