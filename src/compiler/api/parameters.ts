import { isObject, type JsonObject, pointerTo } from "../../base/json.js";
import { cached } from "../../base/lazy.js";
import type { Serialisation, Style } from "../../contract/operation.js";
import type { ApiParameter } from "./api.js";
import { mediaKind, mediaTypesIn } from "./media-type.js";
import { child, children, type Lowering, proseOf, type SpecNode, textOf, textsOf } from "./node.js";
import { isOnlyNull, propertiesFor, resolve } from "./schema/inspect.js";
import type { Schema } from "./schema/schema.js";

const PLACES: readonly ApiParameter["in"][] = ["path", "query", "querystring", "header", "cookie"];

const STYLES: readonly Style[] = [
  "simple",
  "label",
  "matrix",
  "form",
  "cookie",
  "spaceDelimited",
  "pipeDelimited",
  "tabDelimited",
  "deepObject",
  "segments",
];

/** The HTTP client sets these, and OpenAPI says to ignore the first two as parameters. */
const MANAGED_HEADERS =
  /^(accept|content-type|content-length|host|connection|transfer-encoding|accept-encoding|expect|upgrade|keep-alive)$/i;

/** The path item's parameters, then the operation's, which replace those of the same name and place. */
export function lowerParameters(
  lowering: Lowering,
  pathItem: SpecNode,
  operation: SpecNode,
): ApiParameter[] {
  const byPlace = new Map<string, ApiParameter>();
  for (const owner of [pathItem, operation]) {
    for (const [, node] of children(lowering.document, owner, "parameters")) {
      const parameter = cached(lowering.parameters, node.value, () =>
        lowerParameter(lowering, node),
      );
      if (!parameter) continue;
      const name = parameter.in === "header" ? parameter.name.toLowerCase() : parameter.name;
      byPlace.set(`${parameter.in}.${name}`, parameter);
    }
  }
  return [...byPlace.values()];
}

/** A service that declares `Accept` with a list of values compares it as text, so it gets one of them. */
export function statedAccept(lowering: Lowering, owner: SpecNode): string | undefined {
  const node = headerOf(lowering, owner, "accept");
  const schema = (node && child(lowering.document, node, "schema")?.value) ?? {};
  const fallback = node?.value.required === true ? schema.default : undefined;
  const types = textsOf(schema.enum ?? [schema.const ?? fallback]).flatMap(mediaTypesIn);
  return types.find((type) => mediaKind(type) === "json") ?? types[0];
}

/** OpenAPI says to ignore it, but beside a wildcard body it is all that names the type. */
export function contentTypeParameter(
  lowering: Lowering,
  owner: SpecNode,
): ApiParameter | undefined {
  const node = headerOf(lowering, owner, "content-type");
  return node && describeParameter(lowering, node, "Content-Type", "header");
}

function headerOf({ document }: Lowering, owner: SpecNode, name: string): SpecNode | undefined {
  return children(document, owner, "parameters").find(
    ([, { value }]) => value.in === "header" && textOf(value.name)?.toLowerCase() === name,
  )?.[1];
}

/** Names in a URL are percent-encoded. Those of headers and cookies cannot be. */
export function canCarry(place: ApiParameter["in"], name: string): boolean {
  if (place === "header") return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
  return place !== "cookie" || !/[^!-~]|[;=]/.test(name);
}

export function serialisationOf(node: JsonObject): Serialisation {
  const stated = node["x-style"] ?? node.style;
  const springStyle = node.in === "path" ? "segments" : "propertyPath";
  return {
    style: stated === "spring" ? springStyle : STYLES.find((style) => style === stated),
    explode: typeof node.explode === "boolean" ? node.explode : undefined,
    allowReserved: node.allowReserved === true || undefined,
  };
}

function lowerParameter(lowering: Lowering, node: SpecNode): ApiParameter | undefined {
  const { value } = node;
  const name = textOf(value.name);
  const place = value["x-querystring"] ? "querystring" : PLACES.find((each) => each === value.in);
  if (!name || !place || (place === "header" && MANAGED_HEADERS.test(name))) return undefined;
  if (!canCarry(place, name)) {
    lowering.report({
      severity: "warning",
      code: "unsendable-parameter",
      message: `HTTP allows no ${place} named ${JSON.stringify(name)}, so that parameter is left out.`,
      fix: "Give the name that the service reads, in ASCII and without spaces.",
      location: { pointer: node.pointer },
    });
    return undefined;
  }
  return describeParameter(lowering, node, name, place);
}

function describeParameter(
  lowering: Lowering,
  node: SpecNode,
  name: string,
  place: ApiParameter["in"],
): ApiParameter {
  const { value } = node;
  const [content] = children(lowering.document, node, "content");
  const holder = content?.[1] ?? node;
  const stated = lowering.schemas.lower(
    holder.value.schema ?? {},
    pointerTo(holder.pointer, "schema"),
  );
  const schema = content ? stated : withSomethingToSend(lowering, stated, name);
  const examples = examplesOf(lowering, node);
  return {
    // A path's template spells the name as the parameter does, spaces included.
    name: place === "path" ? String(value.name) : name,
    in: place,
    ...(content ? { mediaType: content[0] } : withoutDefaults(serialisationOf(value), place)),
    required: place === "path" || value.required === true,
    fixed: fixedOf(value),
    unread: value["x-unread"] === true || undefined,
    schema: {
      ...schema,
      description: proseOf(value.description) ?? schema.description,
      examples: examples.length > 0 ? examples : schema.examples,
      deprecated: value.deprecated === true || schema.deprecated,
    },
  };
}

/**
 * Tools infer `type: null` from an empty example, and describe a type that is parsed from text, such
 * as .NET's `Version`, by its read-only properties. Neither leaves a value that could be written.
 */
function withSomethingToSend(lowering: Lowering, schema: Schema, name: string): Schema {
  const { named } = lowering.schemas;
  const resolved = resolve(schema, named);
  const isReadOnlyObject =
    resolved.kind === "object" &&
    !resolved.additional &&
    resolved.properties.length > 0 &&
    propertiesFor("request", resolved, named).length === 0;
  if (!isReadOnlyObject && !isOnlyNull(resolved, named)) return schema;
  lowering.report({
    severity: "warning",
    code: "valueless-parameter",
    message: `The parameter ${JSON.stringify(name)} ${isReadOnlyObject ? "has only read-only properties" : "allows only null"}, which leaves nothing to send, so it is taken to be a string.`,
    fix: "Give it the type that the service reads.",
    location: { pointer: schema.pointer },
  });
  return { kind: "string", pointer: schema.pointer, description: resolved.description };
}

/** Specs that spell out the defaults yield the same code as those that do not. */
function withoutDefaults(given: Serialisation, place: ApiParameter["in"]): Serialisation {
  const usual = place === "path" || place === "header" ? "simple" : "form";
  const style = given.style ?? usual;
  return {
    style: style === usual ? undefined : style,
    explode: style === usual && given.explode === (style === "form") ? undefined : given.explode,
    allowReserved: given.allowReserved,
  };
}

function fixedOf({ schema, "x-fixed": isFixed }: JsonObject): ApiParameter["fixed"] {
  return isFixed === true && isObject(schema) && schema.const !== undefined
    ? { value: schema.const }
    : undefined;
}

function examplesOf(lowering: Lowering, node: SpecNode): unknown[] {
  const named = isObject(node.value.examples) ? children(lowering.document, node, "examples") : [];
  const all = [node.value.example, ...named.map(([, { value }]) => value.dataValue ?? value.value)];
  return all.filter((example) => example != null && example !== "");
}
