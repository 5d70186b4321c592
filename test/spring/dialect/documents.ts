import { expect } from "vitest";
import type { Diagnostic } from "../../../src/compiler/diagnostics/diagnostic.js";
import type { OpenApiDocument, ParameterObject } from "../../../src/compiler/openapi/document.js";
import { applyDialect, type DialectSettings } from "../../../src/compiler/dialects/dialect.js";
import { type JsonObject, valueAtPointer } from "../../../src/base/json.js";
import { DIALECTS } from "../../../src/commands/project/frameworks.js";
import type { PresetName } from "../../../src/compiler/dialects/names.js";

export const TEXT = { type: "string" };
export const FILE = { type: "string", format: "binary" };

export const ref = (name: string): JsonObject => ({ $ref: `#/components/schemas/${name}` });
export const list = (items: JsonObject): JsonObject => ({ type: "array", items });

export function bean(properties: JsonObject, required?: string[]): JsonObject {
  return { type: "object", properties, ...(required && { required }) };
}

/** A bean whose fields' types do not matter. */
export function fields(...names: string[]): JsonObject {
  return bean(Object.fromEntries(names.map((name) => [name, { ...TEXT }])));
}

export function query(name: string, schema: JsonObject = TEXT, more?: JsonObject): JsonObject {
  return { name, in: "query", schema, ...more };
}

export function content(type: string, schema: JsonObject): JsonObject {
  return { content: { [type]: { schema } } };
}

export function replying(schema: JsonObject, type = "application/json"): JsonObject {
  return { responses: { 200: { description: "OK", ...content(type, schema) } } };
}

/** A document with one operation, `POST /things`. */
export function documentWith(operation: JsonObject, schemas: JsonObject = {}): OpenApiDocument {
  const paths = { "/things": { post: operation } };
  const document = { openapi: "3.1.0", info: {}, paths, components: { schemas } };
  return JSON.parse(JSON.stringify(document)) as OpenApiDocument;
}

export interface Repaired {
  document: OpenApiDocument;
  diagnostics: Diagnostic[];
  operation: JsonObject;
  parameters: ParameterObject[];
  names: string[];
}

export function deepFrozen<T>(value: T): T {
  if (typeof value === "object" && value !== null)
    Object.values(Object.freeze(value)).forEach(deepFrozen);
  return value;
}

/** Applies the dialect to a frozen copy, and checks that applying it again changes and reports nothing. */
export function repaired(
  original: OpenApiDocument,
  { preset, ...options }: DialectSettings & { preset?: PresetName } = {},
): Repaired {
  const diagnostics: Diagnostic[] = [];
  const settings = { dialect: "spring", envelope: preset, ...options } as const;
  const document = applyDialect(
    deepFrozen(structuredClone(original)),
    settings,
    DIALECTS,
    (diagnostic) => diagnostics.push(diagnostic),
  );
  const again = applyDialect(document, settings, DIALECTS, ({ message }) =>
    expect.unreachable(message),
  );
  expect(again).toEqual(document);

  const operation = valueAtPointer(document, "/paths/~1things/post") as JsonObject;
  const parameters = (operation.parameters ?? []) as ParameterObject[];
  return { document, diagnostics, operation, parameters, names: parameters.map((p) => p.name) };
}
