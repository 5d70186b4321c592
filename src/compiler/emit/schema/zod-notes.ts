import type { Schema } from "../../api/schema/schema.js";
import { describe, shownExamples } from "../../plan/schema/notes.js";
import { ALWAYS_SHOWN } from "../../../wire/host-schema/fit.js";
import { quote } from "../code.js";
import type { Scope } from "./scope.js";
import { dateBuilder } from "./zod-scalars.js";

/**
 * What a model should be told when it expands a part that was cut from a tool's listing.
 * The listing always shows a short argument in full, so there it is not said again.
 */
export function printNotes(schema: Schema, scope: Scope, isArgument = false): string {
  const description = describe(schema);
  if (isArgument && (description?.length ?? 0) <= ALWAYS_SHOWN) return "";
  const format = schema.kind === "string" && !dateBuilder(schema) ? schema.format : undefined;
  const others = {
    format,
    default: schema.default,
    examples: shownExamples(schema, scope.named),
    deprecated: schema.deprecated,
  };
  if (Object.values(others).some((value) => value !== undefined)) {
    return `.meta(${scope.file.literal({ description, ...others })})`;
  }
  return description === undefined ? "" : `.describe(${quote(description)})`;
}
