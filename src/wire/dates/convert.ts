import { memoizeByText } from "../../base/lazy.js";
import type { Dates } from "../../contract/api-settings.js";
import type { DateField, DateKind } from "../schema/markers.js";
import { DateError, type DateParts, parseIso, parseOffset } from "./parts.js";
import { datePattern } from "./pattern.js";

/** How one value is to be written. With neither format nor zone, it is left as it is. */
export interface DateTarget extends DateField {
  holds: DateKind;
}

const EPOCH = "epoch-millis";

export const DATE_EXAMPLES: Record<DateKind, string> = {
  "date-time": "2025-01-15T09:30:00",
  date: "2025-01-15",
  time: "09:30:00",
};

export function dateTarget(
  holds: DateKind,
  field: DateField,
  dates: Dates = {},
  outsideJson = false,
): DateTarget {
  const shared = (outsideJson ? dates.queryFormat : undefined) ?? dates.format;
  const format = field.format ?? (holds === "date-time" ? shared : undefined);
  const isConverted = format !== undefined || holds === "date-time";
  return { holds, format, zone: isConverted ? (field.zone ?? dates.zone) : undefined };
}

/** Why a format or zone cannot be used, if it cannot. */
export function dateSettingProblem({ format, zone }: DateField): string | undefined {
  try {
    if (format !== undefined && format !== EPOCH) datePattern(format);
    if (zone !== undefined) offsetAt(zone, 0);
    return undefined;
  } catch (error) {
    if (error instanceof RangeError) return error.message;
    throw error;
  }
}

/** Whether a value for this target must have an offset, must not, or may. */
export function offsetRule({ holds, format, zone }: DateTarget): "needed" | "refused" | "free" {
  if (zone !== undefined || format === undefined) return "free";
  if (format === EPOCH || datePattern(format).hasOffset) return "needed";
  return holds === "date" ? "free" : "refused";
}

/** Writes an ISO 8601 value as the service reads it. Throws a `DateError` rather than guess. */
export function convertDate(text: string, target: DateTarget): string | number {
  const { holds, format, zone } = target;
  if (format === undefined && zone === undefined) return text;
  // Fewer digits would be seconds, a year or a compact date.
  if (format === EPOCH && /^-?[1-9]\d{10,12}$/.test(text)) return Number(text);
  const pattern = format === undefined || format === EPOCH ? undefined : datePattern(format);
  const parts = parseIso(text);
  if (!parts && pattern?.matches(text)) return text;
  const needsDate = pattern?.hasDate ?? true;
  const needsTime = holds !== "date" && (pattern?.hasTime ?? true);
  if (!parts || (needsDate && !parts.hasDate) || (needsTime && !parts.hasTime)) {
    const example = DATE_EXAMPLES[needsTime ? (needsDate ? "date-time" : "time") : "date"];
    throw new DateError(`Expected a valid ISO 8601 value, such as ${example}`);
  }

  if (format === EPOCH) {
    const millis = Number(parts.fraction.padEnd(3, "0").slice(0, 3));
    return parts.wall - knownOffset(parts, zone) + millis;
  }
  if (!pattern) return inIso(parts, zone);
  if (!pattern.hasOffset) return pattern.write(inZone(parts, zone));
  const placed = { ...parts, offset: knownOffset(parts, zone) };
  return pattern.write(zone === undefined ? placed : inZone(placed, zone));
}

/** The offset stays beside the zone's own reading, so a service may use it or discard it. */
function inIso(parts: DateParts, zone: string | undefined): string {
  const fraction = parts.fraction && `.${"S".repeat(parts.fraction.length)}`;
  const offset = parts.offset === undefined ? "" : "XXX";
  return datePattern(`yyyy-MM-dd'T'HH:mm:ss${fraction}${offset}`).write(inZone(parts, zone));
}

function knownOffset(parts: DateParts, zone: string | undefined): number {
  if (parts.offset !== undefined) return parts.offset;
  if (zone !== undefined) return offsetOfReading(zone, parts.wall);
  throw new DateError("Needs a time with an offset, such as Z: the service's time zone is not set");
}

function inZone(parts: DateParts, zone: string | undefined): DateParts {
  if (parts.offset === undefined) return parts;
  if (zone === undefined || !parts.hasDate) {
    throw new DateError("Give the service's local time with no offset: it cannot be converted");
  }
  const instant = parts.wall - parts.offset;
  const offset = offsetAt(zone, instant);
  return { ...parts, wall: instant + offset, offset };
}

const DAY = 86_400_000;
const formatterFor = memoizeByText(
  (timeZone) => new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" }),
);

/** How far ahead of UTC a zone is at an instant. Throws a `RangeError` for an unknown zone. */
function offsetAt(zone: string, instant: number): number {
  const fixed = parseOffset(zone);
  if (fixed !== undefined) return fixed;
  const parts = formatterFor(zone).formatToParts(instant);
  const name = parts.find(({ type }) => type === "timeZoneName");
  const offset = parseOffset(name?.value ?? "");
  if (offset === undefined) throw new RangeError(`No offset is known for ${zone}.`);
  return offset;
}

/** The offset in force when the zone's clocks read `wall`. */
function offsetOfReading(zone: string, wall: number): number {
  const nearby = new Set([offsetAt(zone, wall - DAY), offsetAt(zone, wall + DAY)]);
  const [offset, second] = [...nearby].filter((each) => offsetAt(zone, wall - each) === each);
  if (offset === undefined || second !== undefined) {
    throw new DateError(`The clocks change at that time in ${zone}. Add an offset, such as Z`);
  }
  return offset;
}
