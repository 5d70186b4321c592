import { isNumber, LosslessNumber } from "lossless-json";
import type * as z from "zod";
import { isFields } from "../../base/fields.js";
import type { Dates } from "../../contract/api-settings.js";
import { encodeText } from "../../wire/base64.js";
import { convertDate, dateTarget } from "../../wire/dates/convert.js";
import { DateError } from "../../wire/dates/parts.js";
import { joinedText } from "../../wire/request/text.js";
import { FileValue } from "../../wire/schema/file-value.js";
import { type Marker, markerOf } from "../../wire/schema/markers.js";
import { accepts, type Path } from "../../wire/schema/values.js";
import { invalidArguments, type Issue } from "./issues.js";
import { likelyOptions, mapMembers, unwrap } from "./walk.js";

export interface WireOptions {
  dates?: Dates;
  /** Whether an argument travels in the URL, a header or a form. */
  outsideJson?: (argument: string) => boolean;
}

interface Context extends WireOptions {
  issues: Issue[];
}

/**
 * Checked arguments as the service takes them: digit strings become exact numbers, dates take its
 * format, and files become `FileValue`s. Throws `INVALID_ARGUMENTS` for a date it cannot convert.
 */
export function toWire(
  schema: z.ZodType,
  args: Record<string, unknown>,
  options: WireOptions = {},
): Record<string, unknown> {
  const context: Context = { ...options, issues: [] };
  const wire = convert(schema, args, args, [], context);
  if (context.issues.length > 0) throw invalidArguments(context.issues);
  return wire as Record<string, unknown>;
}

/** `given` is the caller's value, and `value` is what other schemas for it have made of it so far. */
function convert(
  schema: z.core.$ZodType | undefined,
  given: unknown,
  value: unknown,
  path: Path,
  context: Context,
): unknown {
  const isContainer = Array.isArray(value) || isFields(value);
  if (!schema || !(isContainer || (typeof value === "string" && value === given))) return value;
  const node = unwrap(schema);
  const marker = markerOf(node);
  if (marker?.kind === "file" && isFields(value)) return new FileValue(value);
  if (marker && typeof value === "string") return convertText(marker, value, path, context);

  const { def } = node._zod;
  if (def.type === "union") {
    const option = likelyOptions(def.options, given).find((each) => accepts(each, given));
    return convert(option, given, value, path, context);
  }
  if (def.type === "intersection") {
    const half = convert(def.left, given, value, path, context);
    return convert(def.right, given, half, path, context);
  }
  if (def.type === "unknown") return value;
  const members = mapMembers(node, value, (member, item, key) =>
    convert(member, (given as Record<PropertyKey, unknown>)[key], item, [...path, key], context),
  );
  const isJoined = marker?.kind === "joined" && Array.isArray(members);
  return isJoined ? joinedText(members, marker.delimiter) : members;
}

function convertText(marker: Marker, text: string, path: Path, context: Context): unknown {
  if (marker.kind === "digits") return isNumber(text) ? new LosslessNumber(text) : text;
  if (marker.kind === "base64") return encodeText(text);
  if (marker.kind !== "date") return text;
  const outsideJson = context.outsideJson?.(String(path[0])) ?? false;
  try {
    return convertDate(text, dateTarget(marker.holds, marker.field, context.dates, outsideJson));
  } catch (error) {
    if (!(error instanceof DateError)) throw error;
    context.issues.push({ path, message: error.message });
    return text;
  }
}
