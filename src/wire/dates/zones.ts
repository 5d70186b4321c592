import { DateError, parseOffset } from "./parts.js";

const DAY = 86_400_000;
const formatters = new Map<string, Intl.DateTimeFormat>();

/** How far ahead of UTC a zone is at an instant. Throws a `RangeError` for an unknown zone. */
export function offsetAt(zone: string, instant: number): number {
  const fixed = parseOffset(zone);
  if (fixed !== undefined) return fixed;
  let formatter = formatters.get(zone);
  if (!formatter) {
    formatter = new Intl.DateTimeFormat("en-US", { timeZone: zone, timeZoneName: "longOffset" });
    formatters.set(zone, formatter);
  }
  const name = formatter.formatToParts(instant).find(({ type }) => type === "timeZoneName");
  const offset = parseOffset(name?.value ?? "");
  if (offset === undefined) throw new RangeError(`No offset is known for ${zone}.`);
  return offset;
}

/** The offset in force when the zone's clocks read `wall`. */
export function offsetOfReading(zone: string, wall: number): number {
  const nearby = new Set([offsetAt(zone, wall - DAY), offsetAt(zone, wall + DAY)]);
  const [offset, second] = [...nearby].filter((each) => offsetAt(zone, wall - each) === each);
  if (offset === undefined || second !== undefined) {
    throw new DateError(`The clocks change at that time in ${zone}. Add an offset, such as Z`);
  }
  return offset;
}
