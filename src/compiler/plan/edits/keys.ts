// What says which record a write is about, and how its read is given the same.
import { words } from "../../../base/case.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { memoize } from "../../../base/lazy.js";
import { singular } from "../../../base/singular.js";
import type { ApiOperation } from "../../api/api.js";
import type { Slot } from "../arguments/slots.js";
import { segments } from "../words/words.js";

const isDoing = (word: string): boolean => hasUse(word, "edit.update", "edit.save", "edit.doing");

/** Parameters that would narrow the read's reply or make it conditional, so they are never passed on. */
const NARROWS = /^(?:\$?(?:fields?|select|expand|include|exclude|view|format)\b|if-)/i;

const ID = /^id$|[a-z\d](?:Id|ID|_id|-id)$/;

/** The words of what a route is about. `/members/{id}/form` and `/member/updateMember` share theirs. */
export const subjectOf = memoize((operation: ApiOperation): string[] => {
  const parts = segments(operation).map((part) => part.map(singular));
  const ending = (parts.pop() ?? []).filter((word) => !isDoing(word));
  return [...new Set([...parts.flat(), ...ending])];
});

/** Whether a route is about a record that each caller, or the whole service, has just one of. */
export function isSingleton(operation: ApiOperation): boolean {
  return subjectOf(operation).some((word) => hasUse(word, "edit.singleton"));
}

/** Whether a name is that of the id of the route's own record, as `id` and `planId` are under `/plans`. */
function isOwnId(name: string, operation: ApiOperation): boolean {
  if (/^id$/i.test(name)) return true;
  return ID.test(name) && singular(words(name).at(-2) ?? "") === subjectOf(operation).at(-1);
}

/** The parameter in which a write names its record: the last in its path, or else an id in its query. */
export function keyParameter({ source, slots }: Side): Slot | undefined {
  const last = [...source.path.matchAll(/\{([^}]*)\}/g)].at(-1)?.[1];
  return slots.find(({ place, wireName = "", required }) =>
    last === undefined
      ? place === "query" && source.body && required && isOwnId(wireName, source)
      : place === "path" && wireName === last,
  );
}

/** Which of a record's fields holds what the key parameter does. */
export function keyField(write: Side, fields: readonly string[]): string | undefined {
  const { source, slots } = write;
  const name = keyParameter(write)?.wireName;
  if (name === undefined) return undefined;
  const [, after = ""] = source.path.split(`{${name}}`);
  // Under `/users/{id}/address`, the record's `id` is the address's own.
  const isParent = words(after).some((word) => !isDoing(singular(word)));
  if (fields.includes(name) && !(isParent && /^id$/i.test(name))) return name;
  const isAlone = slots.filter(({ place }) => place === "path").length === 1;
  if (isParent || !(isOwnId(name, source) || (isAlone && ID.test(name)))) return undefined;
  return (
    fields.find((field) => /^id$/i.test(field)) ?? fields.find((field) => isOwnId(field, source))
  );
}

/** The body's field that repeats the key parameter. A name may differ from it, to rename the record. */
export function secondKey(write: Side): Slot | undefined {
  const fields = write.slots.filter(({ place }) => place === "body");
  const name = keyField(
    write,
    fields.flatMap(({ wireName }) => wireName ?? []),
  );
  if (name === undefined) return undefined;
  const mayChange =
    write.source.method === "PATCH"
      ? !/^(?:uu|gu|u)?id$/i.test(name) && !ID.test(name)
      : /name|slug|title|label|login|email|path/i.test(name);
  return mayChange ? undefined : fields.find(({ wireName }) => wireName === name);
}

/** The record's own id among the fields that a write takes. */
export function idField({ source, slots }: Side): Slot | undefined {
  const fields = slots.filter((slot) => isRecordField(slot, source));
  // `/system/user/profile` names its record by `userId`.
  const stems = subjectOf(source)
    .slice(source.path.includes("{") ? -1 : 0)
    .toReversed()
    .map((word) => `${word} id`);
  return [words(source.update?.insertsWithout ?? "id").join(" "), "id", ...stems]
    .map((wanted) => fields.find(({ wireName = "" }) => words(wireName).join(" ") === wanted))
    .find(Boolean);
}

/** Which slot of a write gives each slot of its read a value. */
export interface Keys {
  pairs: Map<Slot, Slot>;
  /** The read's slots that need a value and got none. */
  unmatched: Slot[];
  /** The write's path parameters that the read ignores, so that it may read another record. */
  unused: Slot[];
}

export type Side = { source: ApiOperation; slots: readonly Slot[] };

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
    const match =
      (slot.place === "path" && atSamePosition(slot, read, write)) ||
      named(slot) ||
      (isKey && isOwnId(slot.wireName ?? "", read.source) && ownKey(write));
    // Any other optional field may hold a new value, by which the record would not be found.
    if (!match) continue;
    const isContext = match.place === slot.place && !isRecordField(match, write.source);
    if (isKey || (isContext && !NARROWS.test(slot.wireName ?? ""))) pairs.set(slot, match);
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

function ownKey(write: Side): Slot | undefined {
  return [keyParameter(write), idField(write)].find(
    (slot) => slot && isOwnId(slot.wireName ?? "", write.source),
  );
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
