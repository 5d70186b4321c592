/** A date that cannot be converted rightly. The message is for the caller, and omits the value. */
export class DateError extends Error {
  override readonly name = "DateError";
}

/** A reading of a calendar and a clock. */
export interface DateParts {
  /** The reading as if it were UTC, in whole seconds' worth of milliseconds. */
  wall: number;
  /** The digits after the second's decimal point. */
  fraction: string;
  /** Milliseconds ahead of UTC, when that is known. */
  offset?: number;
  hasDate: boolean;
  hasTime: boolean;
}

const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](?=\d)|$)/i;
const TIME = /^(\d\d:\d\d)(?:(:\d\d)(?:[.,](\d{1,9}))?)? ?(Z|[+-]\d\d(?::?\d\d)?)?$/i;
const OFFSET = /^(?:(?:GMT|UTC)?([+-])(\d\d?)(?::?([0-5]\d)(?::(\d\d))?)?|Z|GMT|UTC)$/i;

/** Reads ISO 8601, allowing a space for the `T`. */
export function parseIso(text: string): DateParts | undefined {
  const [head = "", day] = DATE.exec(text) ?? [];
  const rest = text.slice(head.length);
  const clock = TIME.exec(rest);
  if (rest ? !clock : !day) return undefined;
  const [, minutes = "00:00", seconds = ":00", fraction = "", zone] = clock ?? [];
  const reading = `${day ?? "1970-01-01"}T${minutes}${seconds}`;
  const wall = Date.parse(`${reading}Z`);
  // JavaScript would roll 30 February over into March.
  if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(reading)) return undefined;
  const offset = zone === undefined ? undefined : parseOffset(zone);
  if (zone !== undefined && offset === undefined) return undefined;
  return { wall, fraction, offset, hasDate: day !== undefined, hasTime: clock !== null };
}

/** Reads `Z`, `+08:00`, `GMT+8` and the like, as milliseconds. */
export function parseOffset(text: string): number | undefined {
  const match = OFFSET.exec(text);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  if (Number(hours) > 18) return undefined;
  const size = ((Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds)) * 1000;
  return sign === "-" ? -size : size;
}
