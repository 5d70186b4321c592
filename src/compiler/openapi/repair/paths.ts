import { freeName } from "../../../base/case.js";
import { entriesOf, type JsonObject, pointerTo, setOwn } from "../../../base/json.js";
import { groupBy } from "../../../base/order.js";
import type { SpecDraft } from "../object-index.js";
import {
  ensureObject,
  type LocatedOperation,
  type LocatedPathItem,
  parameterEntries,
  pathItemsOf,
  writeParameters,
} from "../objects.js";
import type { SourceMap } from "../source.js";
import { follow, type Located } from "../walk.js";
import { declaresSegments, parseRoute, type SpecRoute, targetOf, variablesOf } from "./route.js";

interface Item extends LocatedPathItem {
  route: SpecRoute;
}

/** Gives every operation a key that starts with `/`, a path that can be called, and its parameters. */
export function repairPaths(draft: SpecDraft): void {
  const { document, sourceMap } = draft;
  const items = pathItemsOf(document).map((item) => repairItem(draft, item));
  sourceMap.endStage();

  const groups = groupBy(items, ({ route }) => keyOf(route));
  const taken = new Set(groups.keys());
  const paths: JsonObject = {};
  for (const item of items) {
    const key = keyOf(item.route);
    const group = groups.get(key) ?? [];
    const methods = group.flatMap(({ operations }) => operations.map(({ method }) => method));
    const clash = new Set(methods).size < methods.length;
    const to = clash && item.key !== key ? distinctKey(item, taken) : key;
    taken.add(to);
    const target = targetOf(item.route);
    if (target !== to) for (const { node } of item.operations) node["x-path"] ??= target;
    if (to !== item.key) reportRename(item, to, sourceMap);
    if (clash || group.length === 1) setOwn(paths, to, item.node);
    else mergeInto(ensureObject(paths, to), item, to, draft);
  }
  document.paths = paths;
  sourceMap.endStage();
}

/** An address, a fragment or a fixed query stays in the key, so that adding a similar path never renames it. */
function keyOf(route: SpecRoute): string {
  return route.address + targetOf(route) + route.fragment;
}

function repairItem(draft: SpecDraft, item: LocatedPathItem): Item {
  const { document, sourceMap } = draft;
  const { operations } = item;
  const declared = new Set(
    [item, ...operations].flatMap(parameterEntries).map(({ node }) => follow(document, node).name),
  );
  const route = parseRoute(item.key, declared);
  const routeOf = ({ node }: Located): SpecRoute =>
    typeof node["x-path"] === "string" ? parseRoute(node["x-path"], declared) : route;
  repairParameters(draft, item, routeOf);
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
function distinctKey(item: Item, taken: Set<string>): string {
  if (item.key.startsWith("/") && !taken.has(item.key)) return item.key;
  return freeName(`${targetOf(item.route)}#alternative`, (key) => taken.has(key));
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
function mergeInto(target: JsonObject, item: Item, key: string, draft: SpecDraft): void {
  const identity = (entry: Located): string => {
    const { name, in: place } = follow(draft.document, entry.node);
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
    const to = pointerTo("/paths", key) + operation.pointer.slice(item.pointer.length);
    draft.sourceMap.moved(operation.pointer, to);
  }
}

const PLACES = new Set<unknown>(["path", "query", "header", "cookie"]);

/** An entry of a parameter list, with what it stands for if it is a `$ref`. */
interface Entry extends Located {
  parameter: JsonObject;
}

/** Makes the parameters of a path item's operations agree with its route. */
function repairParameters(
  { document, sourceMap }: SpecDraft,
  item: LocatedPathItem,
  routeOf: (operation: LocatedOperation) => SpecRoute,
): void {
  const { operations } = item;
  const read = (owner: Located): Entry[] =>
    parameterEntries(owner).map((entry) => ({ ...entry, parameter: follow(document, entry.node) }));
  const inPath = new Set(operations.flatMap((operation) => variablesOf(routeOf(operation).path)));
  const shared = withoutDuplicates(withLocation(read(item), inPath, sourceMap), sourceMap);

  const lists = operations.map((operation) => {
    const own = withoutDuplicates(withLocation(read(operation), inPath, sourceMap), sourceMap);
    const inherited = shared.filter(
      (entry) => !own.some((other) => identity(other) === identity(entry)),
    );
    const route = routeOf(operation);
    const all = matchRoute([...inherited, ...own], route, operation, sourceMap).map((entry) =>
      withSegments(document, entry, route),
    );
    return { operation, all, keepsShared: inherited.every((entry) => all.includes(entry)) };
  });
  // If any operation drops or changes a parameter of the path item, each gets its own copies.
  const sharing = lists.every((list) => list.keepsShared);
  writeParameters(item, sharing ? shared : [], sourceMap);
  for (const { operation, all } of lists) {
    const own = sharing ? all.filter((entry) => !shared.includes(entry)) : all.map(copied);
    writeParameters(operation, own, sourceMap);
  }
}

/** The parameters that have a name, each with a valid `in`. */
function withLocation(entries: Entry[], inPath: Set<unknown>, sourceMap: SourceMap): Entry[] {
  return entries.filter(({ parameter, pointer }) => {
    const invalid = (message: string): void =>
      sourceMap.warn(pointer, {
        code: "invalid-parameter",
        message,
        fix: 'Give it a "name" and a valid "in".',
      });
    if (parameter["x-querystring"]) parameter.name ||= "querystring";
    if (!parameter.name) {
      invalid("This parameter has no name, so it is left out.");
      return false;
    }
    if (typeof parameter.in === "string")
      parameter.in = parameter.in.toLowerCase().replace(/s$/, "");
    if (!PLACES.has(parameter.in)) {
      parameter.in = inPath.has(parameter.name) ? "path" : "query";
      invalid(
        `The parameter ${quoted(parameter)} has no valid location, so it is sent in the ${String(parameter.in)}.`,
      );
    }
    if (parameter.in === "path") parameter.required = true;
    if (parameter.content === undefined) parameter.schema ??= {};
    return true;
  });
}

function withoutDuplicates(entries: Entry[], sourceMap: SourceMap): Entry[] {
  const kept = new Map<string, Entry>();
  for (const entry of entries) {
    if (kept.has(identity(entry))) {
      sourceMap.warn(entry.pointer, {
        code: "duplicate-parameter",
        message: `The parameter ${quoted(entry.parameter)} is declared twice. The first is used.`,
        fix: "Remove one of them.",
      });
    } else kept.set(identity(entry), entry);
  }
  return [...kept.values()];
}

function matchRoute(
  declared: Entry[],
  route: SpecRoute,
  operation: Located,
  sourceMap: SourceMap,
): Entry[] {
  const has = (list: Entry[], place: string, name: string): boolean =>
    list.some(({ parameter }) => parameter.in === place && parameter.name === name);
  const variables = variablesOf(route.path);
  const ofAddress = variablesOf(route.address).filter((name) => !variables.includes(name));
  const entries = declared.filter(
    ({ parameter }) => parameter.in !== "path" || !ofAddress.includes(String(parameter.name)),
  );
  const missing = variables.filter((name) => !has(entries, "path", name));
  const isStray = ({ parameter }: Entry): boolean =>
    parameter.in === "path" && !variables.includes(String(parameter.name));
  const onlyPair = missing.length === 1 && entries.filter(isStray).length === 1;

  const matched = entries.flatMap((entry) => {
    const { name, in: place } = entry.parameter;
    if (place === "query" && route.fixed.some((pair) => pair.split("=")[0] === name)) return [];
    if (!isStray(entry)) return [entry];
    const query = route.queries.find(({ variable }) => variable === name);
    if (query)
      return has(entries, "query", query.name)
        ? []
        : [changed(entry, { name: query.name, in: "query" })];
    const match = missing.find(
      (variable) => onlyPair || looseName(variable) === looseName(String(name)),
    );
    sourceMap.warn(entry.pointer, {
      code: "stray-path-parameter",
      message: `The path has no {${String(name)}}, so that parameter is ${match ? `taken to be {${match}}` : "left out"}.`,
      fix: "Use the same name in the path and in the parameter.",
    });
    if (match === undefined) return [];
    missing.splice(missing.indexOf(match), 1);
    return [changed(entry, { name: match })];
  });

  const declare = (parameter: JsonObject): void => {
    const node = { ...parameter, schema: { type: "string" } };
    matched.push({ node, parameter: node, pointer: operation.pointer });
  };
  for (const name of missing) {
    sourceMap.warn(operation.pointer, {
      code: "undeclared-path-parameter",
      message: `The path variable {${name}} is not declared, so it is taken to be a string.`,
      fix: "Declare it as a parameter with in: path.",
    });
    declare({ name, in: "path", required: true });
  }
  for (const { name } of route.queries)
    if (!has(matched, "query", name)) declare({ name, in: "query" });
  return matched;
}

/** Marks a path parameter whose value has several segments, and keeps the form that the template gave it. */
function withSegments(document: JsonObject, entry: Entry, { spans }: SpecRoute): Entry {
  const { parameter } = entry;
  if (parameter.in !== "path" || parameter["x-style"] !== undefined) return entry;
  const schema = follow(document, parameter.schema);
  const span = spans.get(String(parameter.name));
  if (!span && !declaresSegments(parameter, schema)) return entry;
  const pattern = schema.pattern === undefined ? span?.pattern : undefined;
  return changed(entry, {
    "x-style": "segments",
    ...(pattern && { schema: { type: "string", ...structuredClone(schema), pattern } }),
  });
}

function changed(entry: Entry, changes: JsonObject): Entry {
  const node = { ...structuredClone(entry.parameter), ...changes };
  return { node, parameter: node, pointer: entry.pointer };
}

function copied(entry: Entry): Entry {
  return { ...entry, node: structuredClone(entry.node) };
}

function identity({ parameter }: Entry): string {
  const name = String(parameter.name);
  return `${String(parameter.in)} ${parameter.in === "header" ? name.toLowerCase() : name}`;
}

function looseName(name: string): string {
  return name.toLowerCase().replace(/[-_\s]/g, "");
}

function quoted(parameter: JsonObject): string {
  return JSON.stringify(parameter.name);
}
