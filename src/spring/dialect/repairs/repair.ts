import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import type { OpenApiDocument, SchemaObject } from "../../../compiler/openapi/document.js";
import { operationsOf, type PathOperation, walk } from "../../../compiler/openapi/walk.js";
import type { Preset } from "../../../compiler/dialects/dialect.js";
import type { RepairName } from "../../../compiler/dialects/names.js";

/** One way in which a Spring spec differs from the wire. A second run must change nothing. */
export interface Repair {
  /** Its key under `api.repairs`. */
  name: RepairName;
  /** What it did, in the past tense. */
  summary: string;
  /** Changes the document, and returns a pointer to each place that it changed. */
  apply(document: OpenApiDocument, context: RepairContext): string[];
}

interface RepairContext {
  preset: Preset | undefined;
  report: Report;
}

/** Runs `repair` on every operation, and returns pointers to those that it says it changed. */
export function repairOperations(
  document: OpenApiDocument,
  repair: (entry: PathOperation) => boolean,
): string[] {
  return operationsOf(document)
    .filter(repair)
    .map(({ pointer }) => pointer);
}

/** Runs `repair` on every schema, and returns pointers to those that it says it changed. */
export function repairEachSchema(
  document: OpenApiDocument,
  repair: (schema: SchemaObject, pointer: string) => boolean,
): string[] {
  const changed: string[] = [];
  walk(document, {
    schema(schema, pointer) {
      if (repair(schema, pointer)) changed.push(pointer);
    },
  });
  return changed;
}
