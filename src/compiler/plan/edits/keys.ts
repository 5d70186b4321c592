import type { ApiOperation } from "../../api/api.js";
import type { Slot } from "../arguments/slots.js";

/** Which slot of a write gives each slot of its read a value. */
export interface Keys {
  pairs: Map<Slot, Slot>;
  /** The read's slots that need a value and got none. */
  unmatched: Slot[];
  /** The write's path parameters that the read ignores, so that it may read another record. */
  unused: Slot[];
}

type Side = { source: ApiOperation; slots: readonly Slot[] };

const PLACES: Slot["place"][] = ["path", "query", "body", "header", "cookie"];

/** Pairs by name, and path parameters also by position. `stated` pairs are kept. */
export function matchKeys(read: Side, write: Side, stated = new Map<Slot, Slot>()): Keys {
  const pairs = new Map(stated);
  const named = ({ wireName, place }: Slot): Slot | undefined =>
    [place, ...PLACES]
      .map((each) => write.slots.find((slot) => slot.place === each && slot.wireName === wireName))
      .find(Boolean);
  const identifying = identifyingSlots(read.slots);
  for (const slot of read.slots) {
    if (pairs.has(slot)) continue;
    const isKey = slot.required || (stated.size === 0 && identifying.includes(slot));
    const match = (slot.place === "path" && atSamePosition(slot, read, write)) || named(slot);
    // Any other optional field may hold a new value, by which the record would not be found.
    const isContext = match?.place === slot.place && !isRecordField(match, write.source);
    if (match && (isKey || isContext)) pairs.set(slot, match);
  }

  const used = new Set(pairs.values());
  const required = read.slots.filter((slot) => slot.required && !pairs.has(slot));
  const isBlind = pairs.size === 0 && required.length === 0;
  return {
    pairs,
    unmatched: isBlind ? identifying : required,
    unused: write.slots.filter((slot) => slot.place === "path" && !used.has(slot)),
  };
}

/** Whether a slot holds part of the record. A write with no body takes the record in its query. */
export function isRecordField({ place }: Slot, write: ApiOperation): boolean {
  return place === (write.body ? "body" : "query");
}

/** Spring's specs often leave a read's `id` optional. */
function identifyingSlots(slots: readonly Slot[]): Slot[] {
  const fields = slots.filter(({ place }) => place !== "header" && place !== "cookie");
  if (fields.some(({ required }) => required)) return [];
  const ids = fields.filter(({ wireName = "" }) => /^id$/i.test(wireName));
  if (ids.length > 0) return ids;
  const likely = fields.filter(({ wireName = "" }) => /(?:Id|_id|No|_no|Code)$/.test(wireName));
  return likely.length === 1 ? likely : [];
}

function atSamePosition(slot: Slot, read: Side, write: Side): Slot | undefined {
  const upTo = (path: string, { wireName }: Slot): string =>
    path.slice(0, path.indexOf(`{${wireName}}`)).replace(/\{[^}]*\}/g, "{}");
  const position = upTo(read.source.path, slot);
  return write.slots.find(
    (each) => each.place === "path" && upTo(write.source.path, each) === position,
  );
}
