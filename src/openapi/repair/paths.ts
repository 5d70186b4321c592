import { type JsonObject, pointerTo } from "../../text/json.js";
import { ensureObject, entriesOf, freeKey, setOwn } from "../objects.js";
import {
  operationsOf,
  parametersOf,
  pathItemsOf,
  type Placed,
  type PlacedOperation,
} from "../path-items.js";
import { follow } from "../refs/resolver.js";
import type { Trail } from "../source-map.js";
import { repairParameters } from "./parameters.js";
import { parseRoute, type Route, targetOf } from "./route.js";

interface Item extends Placed {
  key: string;
  route: Route;
  operations: PlacedOperation[];
}

/** Gives every operation a key that starts with `/`, a path that can be called, and its parameters. */
export function repairPaths(document: JsonObject, trail: Trail): void {
  const items = pathItemsOf(document).map((item) => repairItem(document, item, trail));
  trail.endStage();

  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item.route);
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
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
    if (to !== item.key) reportRename(item, to, trail);
    if (clash || group.length === 1) setOwn(paths, to, item.node);
    else mergeInto(ensureObject(paths, to), item, to, document, trail);
  }
  document.paths = paths;
  trail.endStage();
}

/** A fragment or a fixed query stays in the key, so that a new neighbour never changes it. */
function keyOf(route: Route): string {
  return targetOf(route) + route.fragment;
}

function repairItem(document: JsonObject, item: Placed & { key: string }, trail: Trail): Item {
  const operations = operationsOf(item);
  const declared = new Set(
    [item, ...operations].flatMap(parametersOf).map(({ node }) => follow(document, node).name),
  );
  const route = parseRoute(item.key, declared);
  const routeOf = ({ node }: Placed): Route =>
    typeof node["x-path"] === "string" ? parseRoute(node["x-path"], declared) : route;
  repairParameters(document, item, operations, routeOf, trail);
  if (route.server) item.node.servers ??= [{ url: route.server }];
  for (const operation of operations) {
    const { unsupported } = routeOf(operation);
    if (unsupported) operation.node["x-unsupported"] ??= unsupported;
  }
  return { ...item, route, operations };
}

/** Two keys that mean one route and share a method both survive, under what was written. */
function distinctKey(item: Item, taken: JsonObject): string {
  if (item.key.startsWith("/") && !Object.hasOwn(taken, item.key)) return item.key;
  return freeKey(taken, `${targetOf(item.route)}#alternative`);
}

function reportRename(item: Item, to: string, trail: Trail): void {
  trail.moved(item.pointer, pointerTo("/paths", to));
  trail.warn(item.pointer, {
    code: "invalid-path",
    message: `The path ${JSON.stringify(item.key)} is read as ${to}.`,
    fix: "Start a path with /, and write its variables as {name}.",
  });
}

/** Moves operations into another path item, each taking along what its own item shared. */
function mergeInto(
  target: JsonObject,
  item: Item,
  key: string,
  document: JsonObject,
  trail: Trail,
): void {
  const identity = (entry: Placed): string => {
    const { name, in: place } = follow(document, entry.node);
    return JSON.stringify([name, place]);
  };
  const additional = new Set(
    entriesOf(item.node["x-additionalOperations"]).map(([, node]) => node),
  );
  for (const operation of item.operations) {
    const { node, method } = operation;
    const own = parametersOf(operation);
    const inherited = parametersOf(item).filter(
      (entry) => !own.map(identity).includes(identity(entry)),
    );
    if (inherited.length > 0)
      node.parameters = [...own, ...inherited].map((entry) => structuredClone(entry.node));
    if (item.node.servers) node.servers ??= structuredClone(item.node.servers);
    if (additional.has(node)) setOwn(ensureObject(target, "x-additionalOperations"), method, node);
    else target[method.toLowerCase()] = node;
    trail.moved(
      operation.pointer,
      pointerTo("/paths", key) + operation.pointer.slice(item.pointer.length),
    );
  }
}
