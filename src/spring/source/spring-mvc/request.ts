import { isObject, type JsonObject, nonEmpty } from "../../../base/json.js";
import { FORM_TYPE, MULTIPART_TYPE } from "../../../wire/media-type.js";
import { wholeMatch } from "../schemas/validation.js";
import { objectSchemaOf } from "../schemas/values.js";
import type { Input, MappedRoute } from "./types.js";

export function needsBody(inputs: Input[], route: MappedRoute): boolean {
  return (
    route.consumes.length > 0 || inputs.some((input) => input.source === "body" || isPart(input))
  );
}

/** Puts each input in its place in the request: `parameters` and `requestBody`. */
export function describeRequest(bound: Input[], route: MappedRoute): JsonObject {
  const declared = withVersion(bound, route);
  const body = declared.find(({ source }) => source === "body");
  const inputs = distinct(
    withConditions(declared, route).filter(({ source }) => source !== "body" && source !== "path"),
  );

  const inPath = route.variables.map(({ name, regex, isRest }) => {
    // A bean's properties are bound from path variables too.
    const input = declared.find(
      (candidate) => candidate.name === name && /path|bean/.test(candidate.source),
    );
    const schema = { ...(input?.schema ?? { type: "string" }) };
    if (schema.type === "string" && !schema.format) schema.pattern ??= wholeMatch(regex);
    if (isRest) schema.description ??= "The rest of the path. It may hold slashes.";
    const style = isRest ? "spring" : undefined;
    const isFixed = input?.isFixed;
    return parameterOf({ name, schema, source: "path", required: true, style, isFixed });
  });
  const rest = inputs.filter(
    ({ name, source }) =>
      source !== "bean" || !route.variables.some((variable) => variable.name === name),
  );

  const consumes = route.consumes.map((type) => type.replace(/\s*;.*/, ""));
  const mayHaveBody = !body && route.verb !== "GET" && route.verb !== "HEAD";
  const formType = rest.some(isPart)
    ? MULTIPART_TYPE
    : consumes.find((type) => type === FORM_TYPE || type === MULTIPART_TYPE);
  const isInForm = (input: Input): boolean =>
    mayHaveBody &&
    formType !== undefined &&
    (input.source === "part" ||
      input.source === "bean" ||
      (formType === FORM_TYPE && input.source === "query" && input.schema.type !== "object"));
  const fields = rest.filter(isInForm);
  const parameters = [
    ...inPath,
    ...rest.filter((input) => !isInForm(input) && !isPart(input)).map(parameterOf),
  ];
  let requestBody = mayHaveBody ? emptyBody(consumes) : undefined;
  if (body) requestBody = plainBody(body, consumes);
  else if (formType && fields.length > 0) requestBody = formBody(fields, formType);
  return { parameters: nonEmpty(parameters), requestBody };
}

/** Spring checks `consumes` even where the handler reads no body, as under a class-level one. */
function emptyBody(consumes: string[]): JsonObject | undefined {
  const type = consumes.find((candidate) => candidate === FORM_TYPE || candidate.endsWith("json"));
  const schema = { type: "object", properties: {}, additionalProperties: false };
  return type === undefined ? undefined : { required: true, content: { [type]: { schema } } };
}

function isPart({ source, schema }: Input): boolean {
  return source === "part" || (isObject(schema.items) ? schema.items : schema).format === "binary";
}

function placeOf({ source }: Input): string {
  return source === "bean" ? "query" : source;
}

/** One name may be bound twice, by a parameter and by a bean. */
function distinct(inputs: Input[]): Input[] {
  const byName = new Map<string, Input>();
  for (const input of inputs) {
    const key = `${placeOf(input)} ${input.source === "header" ? input.name.toLowerCase() : input.name}`;
    const first = byName.get(key) ?? input;
    byName.set(key, { ...first, required: first.required || input.required });
  }
  return [...byName.values()];
}

function withVersion(inputs: Input[], { version }: MappedRoute): Input[] {
  if (!version) return inputs;
  const { name, source, value } = version;
  const others = inputs.filter(
    (input) => input.source !== source || input.name.toLowerCase() !== name.toLowerCase(),
  );
  const schema = { type: "string", const: value };
  return [...others, { name, source, schema, required: true, isFixed: true }];
}

/** A mapping's `params` and `headers` must be sent, or Spring picks another handler. */
function withConditions(inputs: Input[], route: MappedRoute): Input[] {
  let result = inputs;
  for (const [source, conditions] of [
    ["query", route.params],
    ["header", route.headers],
  ] as const) {
    for (const condition of conditions) {
      const [, negated, name = "", operator, value] =
        /^(!?)([^!=]+)(?:(!?=)(.*))?$/.exec(condition) ?? [];
      if (operator === "!=" || !name) continue;
      const bound = result.find((input) => input.name === name && placeOf(input) === source);
      const schema =
        value === undefined
          ? (bound?.schema ?? { type: "string" })
          : { type: "string", enum: [value] };
      result = result.filter((input) => input !== bound);
      if (!negated) result.push({ name, source, schema, required: true });
    }
  }
  return result;
}

function styleOf({ style, source, schema }: Input): JsonObject {
  // A `@RequestParam Map` takes every parameter, each under its own key.
  if (source === "query" && schema.type === "object") return { style: "form", explode: true };
  if (style === "deepObject") return { style, explode: true };
  return style ? { "x-style": style } : {};
}

function parameterOf(input: Input): JsonObject {
  const { description, deprecated, ...schema } = input.schema;
  return {
    name: input.name,
    in: placeOf(input),
    description,
    required: input.required || undefined,
    deprecated,
    ...styleOf(input),
    "x-fixed": input.isFixed,
    schema,
  };
}

function plainBody(
  { schema: { description, ...schema }, required, mediaType = "", rootName }: Input,
  consumes: string[],
): JsonObject {
  const accepted = consumes.filter((type) => !type.includes("*"));
  // A String that must come as JSON is the JSON text itself, so the caller gives any value.
  const mediaFor = (type: string): JsonObject => {
    if (!type.endsWith("json")) return { schema };
    if (rootName === undefined) return { schema: mediaType === "text/plain" ? {} : schema };
    return {
      schema: objectSchemaOf([{ name: rootName, schema, required: true }]),
      "x-root": rootName,
    };
  };
  const types = accepted.length > 0 ? accepted : [mediaType];
  return {
    description,
    required: required || undefined,
    content: Object.fromEntries(types.map((type) => [type, mediaFor(type)])),
  };
}

function formBody(fields: Input[], mediaType: string): JsonObject {
  const encoded = fields.filter((field) => field.style ?? field.mediaType);
  const encoding = Object.fromEntries(
    encoded.map((field) => [field.name, { contentType: field.mediaType, ...styleOf(field) }]),
  );
  return {
    required: fields.some((field) => field.required) || undefined,
    content: {
      [mediaType]: {
        schema: objectSchemaOf(fields),
        encoding: encoded.length > 0 ? encoding : undefined,
      },
    },
  };
}
