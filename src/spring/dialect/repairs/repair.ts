import type { Diagnostic, Report } from "../../../compiler/diagnostics/diagnostic.js";
import type { Preset } from "../../../compiler/dialects/dialect.js";
import type {
  OpenApiDocument,
  ParameterObject,
  SchemaObject,
  SpecSchema,
} from "../../../compiler/openapi/document.js";
import {
  contentOf,
  operationsOf,
  parametersOf,
  type PathOperation,
  walk,
} from "../../../compiler/openapi/walk.js";

/**
 * One way in which a Spring spec differs from the wire. A second run must change nothing.
 * Each step changes what it is given, and says whether it did, or gives pointers to where.
 */
export interface Repair {
  /** What it did, in the past tense. */
  summary: string;
  /** Whether the tool that wrote the document has the fault. Without this, any may. */
  when?: (document: OpenApiDocument) => boolean;
  document?: (document: OpenApiDocument, preset?: Preset) => string[];
  operation?: (entry: SpringOperation) => boolean;
  schema?: (schema: SchemaObject, pointer: string) => boolean;
}

/** An operation, with all that a repair may ask of it. */
export interface SpringOperation extends PathOperation {
  document: OpenApiDocument;
  preset?: Preset;
  parameters: ParameterObject[];
  query: ParameterObject[];
  /** The schema of the request body's first media type. */
  body?: SpecSchema;
  warn: (problem: Pick<Diagnostic, "code" | "message" | "fix">) => void;
}

/** Each is read when its turn comes, since a change to one may reach those that share its parts. */
export function* springOperations(
  document: OpenApiDocument,
  report?: Report,
  preset?: Preset,
): Generator<SpringOperation> {
  for (const entry of operationsOf(document)) {
    const parameters = parametersOf(document, entry);
    yield {
      ...entry,
      document,
      preset,
      parameters,
      query: parameters.filter((parameter) => parameter.in === "query"),
      body: contentOf(document, entry.operation.requestBody)[0]?.[1].schema,
      warn: (problem) =>
        report?.({ severity: "warning", ...problem, location: { pointer: entry.pointer } }),
    };
  }
}

/** Gives a pointer to each place that the repair changed. */
export function applyRepair(
  repair: Repair,
  document: OpenApiDocument,
  report: Report,
  preset?: Preset,
): string[] {
  const { when, operation, schema } = repair;
  if (when && !when(document)) return [];
  const changed = repair.document?.(document, preset) ?? [];
  for (const entry of operation ? springOperations(document, report, preset) : [])
    if (operation?.(entry)) changed.push(entry.pointer);
  if (schema)
    walk(document, { schema: (node, pointer) => schema(node, pointer) && changed.push(pointer) });
  return changed;
}
