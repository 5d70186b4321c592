import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import { kebabCase } from "../../../base/case.js";
import type { JsonObject } from "../../../base/json.js";
import type { Application } from "../application.js";
import type { Handler, Route } from "./types.js";

export interface Endpoint {
  application: Application;
  handler: Handler;
  route: Route;
  verb: string;
  operation: JsonObject;
}

/**
 * OpenAPI holds one operation for a verb and path, and Spring may have several. The plainest keeps
 * the path. Each other one is keyed `path#what-differs`, with the real path in `x-path`.
 */
export function placeEndpoints(endpoints: Endpoint[], report: Report): Record<string, JsonObject> {
  const conditionsOf = ({ route }: Endpoint): string[] => [
    ...route.params,
    ...route.headers,
    ...route.consumes,
    ...route.produces,
    ...(route.mappedVersion ? [`version=${route.mappedVersion}`] : []),
  ];
  const rivals = new Map<string, Endpoint[]>();
  const routeKey = ({ verb, route }: Endpoint): string =>
    `${verb} ${route.path.replace(/\{[^}]*\}/g, "{}")}`;
  for (const endpoint of endpoints) {
    const others = rivals.get(routeKey(endpoint)) ?? [];
    if (!others.some((other) => isShared(other, endpoint)))
      rivals.set(routeKey(endpoint), [...others, endpoint]);
  }

  const paths: Record<string, JsonObject> = {};
  for (const group of rivals.values()) {
    const ordered = group.toSorted((a, b) => conditionsOf(a).length - conditionsOf(b).length);
    for (const [index, endpoint] of ordered.entries()) {
      const { application, handler, route, verb, operation } = endpoint;
      const conditions = conditionsOf(endpoint).join();
      const clash = ordered
        .slice(0, index)
        .find(
          (other) => other.application !== application || conditionsOf(other).join() === conditions,
        );
      if (clash) reportClash(endpoint, clash, report);

      const method = verb.toLowerCase();
      const difference =
        clash && clash.application !== application
          ? application.name
          : conditions || handler.controller.name;
      const suffix = `#${kebabCase(difference)}`;
      let key = route.path;
      for (let attempt = 1; paths[key]?.[method]; attempt++)
        key = route.path + suffix + (attempt > 1 ? `-${attempt}` : "");
      if (key !== route.path) operation["x-path"] = route.path;
      (paths[key] ??= {})[method] = operation;
    }
  }
  return paths;
}

/** Several applications may serve one controller, as an all-in-one launcher does. That is no clash. */
function isShared(a: Endpoint, b: Endpoint): boolean {
  return a.application !== b.application && a.handler.controller === b.handler.controller;
}

function reportClash(endpoint: Endpoint, other: Endpoint, report: Report): void {
  const isOneApplication = endpoint.application === other.application;
  const owner = ({ application, handler }: Endpoint): string =>
    `${handler.controller.name}.${handler.name}${isOneApplication ? "" : ` in ${application.name}`}`;
  report({
    severity: "warning",
    code: "java-route-clash",
    message: `${endpoint.verb} ${endpoint.route.path} is mapped by both ${owner(other)} and ${owner(endpoint)}. Both are kept.`,
    fix: isOneApplication
      ? "Skip the one that is not active in your deployment."
      : "Choose one application with --group.",
    location: endpoint.handler.location,
  });
}
