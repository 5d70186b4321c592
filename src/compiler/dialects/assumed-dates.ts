import type { Dates } from "../../contract/api-settings.js";
import type { OpenApiDocument, SchemaObject } from "../openapi/document.js";
import { walk } from "../openapi/walk.js";
import { valueAt } from "../../base/json.js";

/**
 * Where Java source sets no date format, the reader assumes the framework's and lists, in
 * `x-date-assumed`, the settings that may overrule it. A starter in a jar often changes the format
 * unseen, and then the manifest or a preset knows better.
 * The document is copied only if a schema changes.
 */
export function overruleAssumedDates(
  document: OpenApiDocument,
  stated: { manifest?: Dates; preset?: Dates },
): OpenApiDocument {
  // A format that the source states outranks the preset's.
  const hasOwnFormat = document["x-dates"]?.format !== undefined;
  const dates = { ...(hasOwnFormat ? {} : stated.preset), ...stated.manifest };
  if (Object.keys(dates).length === 0) return document;

  const overrules = (schema: SchemaObject, key: keyof Dates): boolean =>
    dates[key] !== undefined && [schema["x-date-assumed"]].flat().includes(key);
  let copy: OpenApiDocument | undefined;
  walk(document, {
    schema(schema, pointer) {
      const losesFormat = overrules(schema, "format") || overrules(schema, "queryFormat");
      if (!losesFormat && !overrules(schema, "zone")) return;
      const copied = valueAt((copy ??= structuredClone(document)), pointer) as SchemaObject;
      if (losesFormat) delete copied["x-date-format"];
      delete copied["x-date-zone"];
    },
  });
  return copy ?? document;
}
