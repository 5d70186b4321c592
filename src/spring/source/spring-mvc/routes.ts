import { kebabCase } from "../../../base/case.js";
import type { JsonObject } from "../../../base/json.js";
import { type Application, classesOf } from "../application.js";
import { hasPlaceholder } from "../build/settings.js";
import type { Annotation } from "../model/annotations.js";
import { bodiesOf, lastName } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import type { HandlerMethod, MappedRoute, PathVariable, RouteVersion } from "./types.js";

const MAPPING = /^(Request|Get|Post|Put|Patch|Delete|Http)(?:Mapping|Exchange)$/;
const VARIABLE_OR_WILDCARD = /\{(\*?)([^{}:]+)(?::((?:[^{}\\]|\\.|\{[^{}]*\})*))?\}|\*\*?/g;

export function mappingIn(annotations: readonly Annotation[]): Annotation | undefined {
  return annotations.find(({ name, declaration }) => MAPPING.test(name) && !declaration);
}

export function routesOf(
  handler: HandlerMethod,
  prefix: string,
  application: Application,
): MappedRoute[] {
  const inner = handler.mapping;
  const outer = mappingIn(handler.classAnnotations);
  const both = (key: string): string[] => [...(outer?.strings(key) ?? []), ...inner.strings(key)];
  const nearest = (...keys: string[]): string[] =>
    (inner.strings(...keys).length > 0 ? inner : outer)
      ?.strings(...keys)
      .filter((type) => !type.startsWith("!")) ?? [];

  // Spring treats these two headers as `consumes` and `produces`.
  const headers = both("headers");
  const header = (name: RegExp): string[] =>
    headers.filter((text) => name.test(text)).map((text) => text.replace(name, ""));
  const conditions = {
    params: both("params"),
    headers: headers.filter((text) => !/^(?:content-type|accept)\b(?!-)/i.test(text)),
    consumes: [...nearest("consumes", "contentType"), ...header(/^content-type=/i)],
    produces: [...nearest("produces", "accept"), ...header(/^accept=/i)],
    mappedVersion: nearest("version").map((text) =>
      application.settings.fill(text).replace(/\+$/, ""),
    )[0],
  };

  const verbs = [...new Set([...verbsOf(inner), ...verbsOf(outer)])];
  const routes = pathsOf(outer, application).flatMap((start) =>
    pathsOf(inner, application).flatMap((end) => {
      const template = parseTemplate(joinPaths(prefix, joinPaths(start.text, end.text)) || "/");
      return (verbs.length > 0 ? verbs : [undefined]).map((verb) => ({
        verb,
        ...template,
        ...conditions,
        problem: start.problem ?? end.problem,
      }));
    }),
  );
  // `{"", "/"}` is one route, spelt twice so that a trailing slash works too.
  const key = (route: MappedRoute): string => `${route.verb} ${route.path.replace(/\/$/, "")}`;
  return routes.filter(
    (route, index) => routes.findIndex((other) => key(other) === key(route)) === index,
  );
}

function verbsOf(mapping: Annotation | undefined): string[] {
  if (!mapping) return [];
  const kind = MAPPING.exec(mapping.name)?.[1] ?? "";
  if (kind === "Http") return mapping.strings("method");
  return kind === "Request" ? mapping.references("method").map(lastName) : [kind.toUpperCase()];
}

function pathsOf(
  mapping: Annotation | undefined,
  { settings, classpath }: Application,
): { text: string; problem?: string }[] {
  const keys = ["path", "value", "url"];
  const values = mapping?.constants(...keys) ?? [];
  if (!mapping || values.length === 0) return [{ text: "" }];
  return values.map((value) => {
    const text = value === undefined ? undefined : settings.fill(String(value));
    if (text !== undefined && !hasPlaceholder(text)) return { text };

    const culprit = text ?? mapping.references(...keys).join(" + ");
    const problem = `Its path depends on ${culprit || "an expression"}, whose value is not in the source.`;
    classpath.warn({
      code: "java-unresolved-path",
      message: `${problem} The endpoints under it cannot be called.`,
      fix: text
        ? "Give the property a value in application.yml."
        : "Put the constant's source under the folder.",
      location: mapping.location,
    });
    return { text: culprit.replace(/[^\w./-]+/g, "_"), problem };
  });
}

export function joinPaths(start: string, end: string): string {
  const joined = end ? `${start.replace(/\/\*$/, "")}/${end}` : start;
  return joined && `/${joined}`.replace(/\/{2,}/g, "/");
}

/** OpenAPI has neither regexes nor wildcards in paths, so each becomes a plain variable. */
function parseTemplate(pattern: string): Pick<MappedRoute, "path" | "variables"> {
  const variables: PathVariable[] = [];
  const path = pattern.replace(
    VARIABLE_OR_WILDCARD,
    (whole, star?: string, given?: string, regex?: string) => {
      const isRest = whole === "**" || star === "*";
      let name = given?.trim() ?? (isRest ? "path" : "segment");
      while (
        !given &&
        (pattern.includes(`{${name}`) || variables.some((other) => other.name === name))
      )
        name += "_";
      variables.push({ name, regex, isRest });
      return `{${name}}`;
    },
  );
  return { path, variables };
}

export interface Endpoint {
  application: Application;
  handler: HandlerMethod;
  route: MappedRoute;
  verb: string;
  operation: JsonObject;
}

/**
 * OpenAPI holds one operation for a verb and path, and Spring may have several. The plainest keeps
 * the path. Each other one is keyed `path#what-differs`, with the real path in `x-path`.
 */
export function placeEndpoints(endpoints: Endpoint[]): Record<string, JsonObject> {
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
      if (clash) reportClash(endpoint, clash);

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

function reportClash(endpoint: Endpoint, other: Endpoint): void {
  const isOneApplication = endpoint.application === other.application;
  const owner = ({ application, handler }: Endpoint): string =>
    `${handler.controller.name}.${handler.name}${isOneApplication ? "" : ` in ${application.name}`}`;
  endpoint.application.classpath.warn({
    code: "java-route-clash",
    message: `${endpoint.verb} ${endpoint.route.path} is mapped by both ${owner(other)} and ${owner(endpoint)}. Both are kept.`,
    fix: isOneApplication
      ? "Skip the one that is not active in your deployment."
      : "Choose one application with --group.",
    location: endpoint.handler.location,
  });
}

// https://docs.spring.io/spring-framework/reference/web/webmvc-versioning.html

interface Versioning {
  header?: string;
  query?: string;
  segment?: string;
  isRequired: boolean;
  supported: string[];
}

interface Mapped {
  handler: HandlerMethod;
  route: MappedRoute;
}

/** Gives each route the API version that selects its handler, in the place where the service looks for it. */
export function withVersions(mapped: Mapped[], application: Application): Mapped[] {
  const versioning = readVersioning(application);
  const stated = mapped.flatMap(({ route }) => route.mappedVersion ?? []);
  const [oldest] = [...stated, ...versioning.supported].toSorted((a, b) =>
    a.replace(/^\D+/, "").localeCompare(b.replace(/^\D+/, ""), "en", { numeric: true }),
  );
  return mapped.map(({ handler, route }) => {
    // Where a version is required, a mapping that states none needs one too.
    const value = route.mappedVersion ?? (versioning.isRequired ? oldest : undefined);
    if (value === undefined) return { handler, route };
    const version = placed(value, route, versioning);
    const isShadowed =
      route.mappedVersion === undefined &&
      mapped.some(
        ({ route: other }) =>
          other.path === route.path && other.verb === route.verb && other.mappedVersion === value,
      );
    if (version && !isShadowed) return { handler, route: { ...route, version } };
    if (!version && route.mappedVersion === undefined) return { handler, route };

    const problem = isShadowed
      ? `Every request needs an API version, and version ${value} selects another handler.`
      : `It is version ${value} of the API, and the source shows no header, query parameter or path segment that carries the version.`;
    application.classpath.warn({
      code: "java-api-version",
      message: `${handler.controller.name}.${handler.name} cannot be called. ${problem}`,
      fix: isShadowed ? undefined : "Set spring.mvc.apiversion.use.header in application.yml.",
      location: handler.location,
    });
    return { handler, route: { ...route, problem: route.problem ?? problem } };
  });
}

function placed(
  value: string,
  { path }: MappedRoute,
  versioning: Versioning,
): RouteVersion | undefined {
  const { header, query, segment } = versioning;
  if (header) return { value, source: "header", name: header };
  if (query) return { value, source: "query", name: query };
  const part = segment === undefined ? undefined : path.split("/")[Number(segment) + 1];
  if (part === undefined) return undefined;
  // A segment that is written out, such as `v2`, needs nothing more.
  return { value, source: "path", name: /\{([^}]+)\}/.exec(part)?.[1] ?? "" };
}

function readVersioning(application: Application): Versioning {
  const { settings } = application;
  const calls = classesOf(application, /\bApiVersionConfigurer\b/).flatMap((scope) =>
    bodiesOf(scope).flatMap(({ everyCall }) => everyCall.map((call) => ({ scope, call }))),
  );
  const values = (key: string, method: string): string[] => [
    ...calls
      .filter(({ call }) => call.name === method)
      .flatMap(({ scope, call }) => call.args.flatMap((one) => evaluate(one, scope) ?? []))
      .map(String),
    ...(settings
      .get(`spring.mvc.apiversion.${key}`, `spring.webflux.apiversion.${key}`)
      ?.split(/\s*,\s*/) ?? []),
  ];
  const [header] = values("use.header", "useRequestHeader");
  const [query] = values("use.query-parameter", "useQueryParam");
  const [segment] = values("use.path-segment", "usePathSegment");
  return {
    header,
    query,
    segment,
    isRequired:
      values("required", "setVersionRequired")[0] !== "false" &&
      values("default", "setDefaultVersion").length === 0,
    supported: values("supported", "addSupportedVersions"),
  };
}
