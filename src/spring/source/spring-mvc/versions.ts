import { type Application, classesOf } from "../application.js";
import { evaluate } from "../model/constants.js";
import type { Handler, Route, RouteVersion } from "./types.js";

// https://docs.spring.io/spring-framework/reference/web/webmvc-versioning.html

interface Versioning {
  header?: string;
  query?: string;
  segment?: string;
  isRequired: boolean;
  supported: string[];
}

interface Mapped {
  handler: Handler;
  route: Route;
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

function placed(value: string, { path }: Route, versioning: Versioning): RouteVersion | undefined {
  const { header, query, segment } = versioning;
  if (header) return { value, source: "header", name: header };
  if (query) return { value, source: "query", name: query };
  const part = segment === undefined ? undefined : path.split("/")[Number(segment) + 1];
  if (part === undefined) return undefined;
  // A segment that is written out, such as `v2`, needs nothing more.
  return { value, source: "path", name: /\{([^}]+)\}/.exec(part)?.[1] ?? "" };
}

function readVersioning(application: Application): Versioning {
  const { classpath, settings } = application;
  const calls = classesOf(application, /\bApiVersionConfigurer\b/)
    .filter(({ outer }) => !outer)
    .flatMap((scope) =>
      classpath.parser
        .routines(scope.unit)
        .flatMap((routine) => routine.calls.map((call) => ({ scope, call }))),
    );
  const values = (key: string, method: string): string[] => [
    ...calls
      .filter(({ call }) => call.name === method)
      .flatMap(({ scope, call }) =>
        call.args.flatMap((one) => evaluate(one, scope, classpath) ?? []),
      )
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
