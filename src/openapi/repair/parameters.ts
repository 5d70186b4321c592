import type { JsonObject } from "../../text/json.js";
import { parametersOf, type Placed, type PlacedOperation } from "../path-items.js";
import { follow } from "../refs/resolver.js";
import type { Trail } from "../source-map.js";
import { type Route, variablesOf } from "./route.js";

const PLACES = new Set<unknown>(["path", "query", "header", "cookie"]);

/** An entry of a parameter list, with what it stands for if it is a `$ref`. */
interface Entry extends Placed {
  parameter: JsonObject;
}

/** Makes the parameters of a path item's operations agree with its route. */
export function repairParameters(
  document: JsonObject,
  item: Placed,
  operations: PlacedOperation[],
  routeOf: (operation: PlacedOperation) => Route,
  trail: Trail,
): void {
  const read = (owner: Placed): Entry[] =>
    parametersOf(owner).map((entry) => ({ ...entry, parameter: follow(document, entry.node) }));
  const inPath = new Set(operations.flatMap((operation) => variablesOf(routeOf(operation).path)));
  const shared = withoutDuplicates(located(read(item), inPath, trail), trail);

  const lists = operations.map((operation) => {
    const own = withoutDuplicates(located(read(operation), inPath, trail), trail);
    const inherited = shared.filter(
      (entry) => !own.some((other) => identity(other) === identity(entry)),
    );
    const all = matchRoute([...inherited, ...own], routeOf(operation), operation, trail);
    return { operation, all, keepsShared: inherited.every((entry) => all.includes(entry)) };
  });
  // A shared parameter that one operation must lose can no longer be shared.
  const sharing = lists.every((list) => list.keepsShared);
  write(item, sharing ? shared : [], trail);
  for (const { operation, all } of lists) {
    const own = sharing ? all.filter((entry) => !shared.includes(entry)) : all.map(copied);
    write(operation, own, trail);
  }
}

function write(owner: Placed, entries: Entry[], trail: Trail): void {
  for (const [index, { pointer }] of entries.entries()) {
    const to = `${owner.pointer}/parameters/${index}`;
    if (pointer !== to) trail.moved(pointer, to);
  }
  if (entries.length > 0) owner.node.parameters = entries.map(({ node }) => node);
  else if (owner.node.parameters) delete owner.node.parameters;
}

/** The parameters that have a name, each with a valid `in`. */
function located(entries: Entry[], inPath: Set<unknown>, trail: Trail): Entry[] {
  return entries.filter(({ parameter, pointer }) => {
    const invalid = (message: string): void =>
      trail.warn(pointer, {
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

function withoutDuplicates(entries: Entry[], trail: Trail): Entry[] {
  const kept = new Map<string, Entry>();
  for (const entry of entries) {
    const earlier = kept.get(identity(entry));
    if (earlier) {
      trail.warn(entry.pointer, {
        code: "duplicate-parameter",
        message: `The parameter ${quoted(entry.parameter)} is declared twice. The first is used.`,
        fix: "Remove one of them.",
      });
    } else {
      kept.set(identity(entry), entry);
    }
  }
  return [...kept.values()];
}

function matchRoute(entries: Entry[], route: Route, operation: Placed, trail: Trail): Entry[] {
  const has = (list: Entry[], place: string, name: string): boolean =>
    list.some(({ parameter }) => parameter.in === place && parameter.name === name);
  const variables = variablesOf(route.path);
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
    const twin = missing.find(
      (variable) => onlyPair || looseName(variable) === looseName(String(name)),
    );
    trail.warn(entry.pointer, {
      code: "stray-path-parameter",
      message: `The path has no {${String(name)}}, so that parameter is ${twin ? `taken to be {${twin}}` : "left out"}.`,
      fix: "Use the same name in the path and in the parameter.",
    });
    if (twin === undefined) return [];
    missing.splice(missing.indexOf(twin), 1);
    return [changed(entry, { name: twin })];
  });

  const declare = (parameter: JsonObject): void => {
    const node = { ...parameter, schema: { type: "string" } };
    matched.push({ node, parameter: node, pointer: operation.pointer });
  };
  for (const name of missing) {
    trail.warn(operation.pointer, {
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
