import { type JsonObject, pointerTo } from "../../../base/json.js";
import { groupBy } from "../../../base/order.js";
import { ensureObject, entriesOf, freeKey, setOwn } from "../objects.js";
import { type LocatedPathItem, parameterEntries, pathItemsOf } from "../path-items.js";
import type { SourceMap } from "../source.js";
import { follow, type Located } from "../walk.js";
import { repairParameters } from "./parameters.js";
import { parseRoute, type SpecRoute, targetOf } from "./route.js";

interface Item extends LocatedPathItem {
  route: SpecRoute;
}

/** Gives every operation a key that starts with `/`, a path that can be called, and its parameters. */
export function repairPaths(document: JsonObject, sourceMap: SourceMap): void {
  const items = pathItemsOf(document).map((item) => repairItem(document, item, sourceMap));
  sourceMap.endStage();

  const groups = groupBy(items, ({ route }) => keyOf(route));
  const taken = Object.fromEntries([...groups.keys()].map((key) => [key, true]));
  const paths: JsonObject = {};
  for (const item of items) {
    const key = keyOf(item.route);
    const group = groups.get(key) ?? [];
    const methods = group.flatMap(({ operations }) => operations.map(({ method }) => method));
    const clash = new Set(methods).size < methods.length;
    const to = clash && item.key !== key ? distinctKey(item, taken) : key;
    setOwn(taken, to, true);
    const target = targetOf(item.route);
    if (target !== to) for (const { node } of item.operations) node["x-path"] ??= target;
    if (to !== item.key) reportRename(item, to, sourceMap);
    if (clash || group.length === 1) setOwn(paths, to, item.node);
    else mergeInto(ensureObject(paths, to), item, to, document, sourceMap);
  }
  document.paths = paths;
  sourceMap.endStage();
}

/** An address, a fragment or a fixed query stays in the key, so that adding a similar path never renames it. */
function keyOf(route: SpecRoute): string {
  return route.address + targetOf(route) + route.fragment;
}

function repairItem(document: JsonObject, item: LocatedPathItem, sourceMap: SourceMap): Item {
  const { operations } = item;
  const declared = new Set(
    [item, ...operations].flatMap(parameterEntries).map(({ node }) => follow(document, node).name),
  );
  const route = parseRoute(item.key, declared);
  const routeOf = ({ node }: Located): SpecRoute =>
    typeof node["x-path"] === "string" ? parseRoute(node["x-path"], declared) : route;
  repairParameters(document, item, routeOf, sourceMap);
  if (route.address && operations.some(({ node }) => node["x-path"] === undefined)) {
    sourceMap.warn(item.pointer, {
      code: "host-in-path",
      message: `The path ${JSON.stringify(item.key)} starts with a server's address, so it is called as ${route.path} under the API's base URL.`,
      fix: "Keep the address in `servers`, and only the route in the path.",
    });
  }
  if (route.server) item.node.servers ??= [{ url: route.server }];
  for (const operation of operations) {
    const { unsupported } = routeOf(operation);
    if (unsupported) operation.node["x-unsupported"] ??= unsupported;
  }
  return { ...item, route };
}

/** When two keys mean one path and share a method, each keeps its own spelling if it can. */
function distinctKey(item: Item, taken: JsonObject): string {
  if (item.key.startsWith("/") && !Object.hasOwn(taken, item.key)) return item.key;
  return freeKey(taken, `${targetOf(item.route)}#alternative`);
}

function reportRename(item: Item, to: string, sourceMap: SourceMap): void {
  sourceMap.moved(item.pointer, pointerTo("/paths", to));
  sourceMap.warn(item.pointer, {
    code: "invalid-path",
    message: `The path ${JSON.stringify(item.key)} is read as ${to}.`,
    fix: "Start a path with /, and write its variables as {name}.",
  });
}

/** Moves operations into another path item, with the parameters and servers that they inherited. */
function mergeInto(
  target: JsonObject,
  item: Item,
  key: string,
  document: JsonObject,
  sourceMap: SourceMap,
): void {
  const identity = (entry: Located): string => {
    const { name, in: place } = follow(document, entry.node);
    return JSON.stringify([name, place]);
  };
  const additional = new Set(
    entriesOf(item.node["x-additionalOperations"]).map(([, node]) => node),
  );
  for (const operation of item.operations) {
    const { node, method } = operation;
    const own = parameterEntries(operation);
    const inherited = parameterEntries(item).filter(
      (entry) => !own.map(identity).includes(identity(entry)),
    );
    if (inherited.length > 0)
      node.parameters = [...own, ...inherited].map((entry) => structuredClone(entry.node));
    if (item.node.servers) node.servers ??= structuredClone(item.node.servers);
    if (additional.has(node)) setOwn(ensureObject(target, "x-additionalOperations"), method, node);
    else target[method.toLowerCase()] = node;
    sourceMap.moved(
      operation.pointer,
      pointerTo("/paths", key) + operation.pointer.slice(item.pointer.length),
    );
  }
}
