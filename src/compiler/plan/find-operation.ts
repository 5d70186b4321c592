import type { ApiOperation } from "../api/api.js";
import { asRoute, hasId, routePathOf } from "../api/selector.js";
import type { KeyPath } from "../manifest/yaml-tree.js";
import { nearest } from "../../base/nearest.js";
import type { EntryScope } from "./context.js";

/** The operation that a route or an operationId names. When there is none, it reports why. */
export function findOperation(
  scope: EntryScope,
  reference: string,
  at: KeyPath,
): ApiOperation | undefined {
  const { api, byRoute, amendments, mentioned } = scope.planning;
  if (!api) {
    scope.error({
      at,
      code: "no-api",
      message: `"${reference}" is an operation, but the manifest has no API.`,
      fix: "Add `api: { source: <spec> }`, or remove the operation to write a handler instead.",
    });
    return undefined;
  }

  const { section, name, previous } = scope;
  const inUses = at[0] !== "operation";
  const route = asRoute(reference);
  const found = route
    ? [byRoute.get(route) ?? []].flat()
    : api.operations.filter((each) => hasId(each, reference));
  const [operation, twin] = found;
  const own = previous?.reference === reference ? previous.route : undefined;
  const recorded = route ? undefined : inUses ? previous?.uses?.[reference] : own;

  if (
    recorded !== undefined &&
    operation?.route !== recorded &&
    (operation || byRoute.has(recorded))
  ) {
    const now = operation ? `now names ${operation.route}` : "is gone from the spec";
    const diagnostic = scope.error({
      at,
      code: "operation-id-moved",
      message: `the operationId "${reference}" ${now}, but it was ${recorded} when the project was last generated.`,
      fix: `Write the route instead of the id. \`mcpkiln generate --adopt\` writes ${recorded}.`,
    });
    amendments.push({
      kind: "rebound",
      section,
      name,
      reference,
      route: recorded,
      inUses,
      diagnostic,
    });
    mentioned.add(recorded);
  } else if (!operation) {
    const diagnostic = scope.error({
      at,
      code: "unknown-operation",
      message: `unknown operation "${reference}": the spec does not have it.`,
      fix: suggestOperation(reference, api.operations),
    });
    amendments.push({ kind: "vanished", section, name, reference, inUses, diagnostic });
  } else if (twin) {
    scope.error({
      at,
      code: "ambiguous-operation",
      message: `${found.length} operations have the id "${reference}".`,
      fix: `Write one of these instead: ${found.map((each) => each.route).join(", ")}.`,
    });
  } else if (operation.unsupported) {
    scope.error({
      at,
      code: "unsupported-operation",
      message: `${operation.route} cannot be called: ${operation.unsupported}.`,
      fix: "Remove the entry and list the operation under skip.",
    });
  } else {
    mentioned.add(operation.route);
    return operation;
  }
  return undefined;
}

function suggestOperation(reference: string, operations: readonly ApiOperation[]): string {
  const routes = operations.map(({ route }) => route);
  const shape = (route: string): string => routePathOf(route).replace(/\{[^}]*\}/g, "{}");
  const wanted = asRoute(reference) ?? (reference.startsWith("/") ? `GET ${reference}` : undefined);
  const samePath = wanted ? routes.filter((route) => shape(route) === shape(wanted)) : [];
  const ids = operations.flatMap(({ operationId }) => operationId ?? []);
  const best = wanted
    ? (nearest(wanted, samePath) ?? samePath[0] ?? nearest(wanted, routes))
    : nearest(reference, ids);
  return best
    ? `Did you mean "${best}"?`
    : "Write it as `METHOD /path`. `mcpkiln openapi <source>` prints the spec as it is read.";
}
