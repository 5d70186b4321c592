import type { Application } from "../application.js";
import { hasPlaceholder } from "../build/settings.js";
import type { Annotation } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import type { HandlerMethod, PathVariable, MappedRoute } from "./types.js";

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
