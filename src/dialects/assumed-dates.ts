import type { Dates } from "../contract/api-settings.js";
import type { OpenApiDocument } from "../openapi/source.js";
import { isObject } from "../text/json.js";
import { walk } from "./spring/walk.js";

/**
 * Where Java source sets no date format, the reader assumes the framework's and lists, in
 * `x-date-assumed`, the settings that may overrule it. A starter in a jar often changes the format
 * unseen, and then the manifest or a preset knows better. Works on the document in place.
 */
export function overruleAssumedDates(
  document: OpenApiDocument,
  stated: { manifest?: Dates; preset?: Dates },
): void {
  // A source with a format of its own has shown its settings, so a preset has nothing to add.
  const hasOwnFormat = isObject(document["x-dates"]) && document["x-dates"].format !== undefined;
  const dates = { ...(hasOwnFormat ? {} : stated.preset), ...stated.manifest };
  if (Object.keys(dates).length === 0) return;

  walk(document, (schema) => {
    const assumed = schema["x-date-assumed"];
    if (!Array.isArray(assumed)) return;
    const overrules = (key: keyof Dates): boolean =>
      assumed.includes(key) && dates[key] !== undefined;
    const losesFormat = overrules("format") || overrules("queryFormat");
    if (losesFormat) delete schema["x-date-format"];
    if (losesFormat || overrules("zone")) delete schema["x-date-zone"];
  });
}
