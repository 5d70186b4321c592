// What says which record a write is about, and how its read is given the same.
import { words } from "../../../base/case.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { memoize } from "../../../base/lazy.js";
import { singular } from "../../../base/singular.js";
import type { KeySource } from "../../../contract/operation.js";
import type { ApiOperation } from "../../api/api.js";
import type { Slot } from "../arguments/slots.js";
import { segments } from "../words/words.js";

export type KeyedOperation = { source: ApiOperation; slots: readonly Slot[] };

/** By slot of a read, the slot of the write that gives it its value. */
export type Pairs = Map<Slot, Slot>;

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

/**
 * Which key of the route's own record a name is, if any. Under `/plans`, `id` and `planId` are both
 * its `id`, `planNo` is its `no`, and `parentPlanId` belongs to another record.
 */
export function ownKeyKind(name = "", operation: ApiOperation): string | undefined {
  const [kind = "", ...nouns] = words(name).map(singular).toReversed();
  const subject = subjectOf(operation);
  const isOwn = nouns.every((noun, at) => (at ? subject.includes(noun) : noun === subject.at(-1)));
  return isOwn && /^(?:id|uuid|no|number|code)$/.test(kind) ? kind : undefined;
}

/** The parameter in which a write names its record: the last in its path, or else an id in its query. */
export function keyParameter({ source, slots }: KeyedOperation): Slot | undefined {
  const last = [...source.path.matchAll(/\{([^}]*)\}/g)].at(-1)?.[1];
  if (last !== undefined) return slots.find((it) => it.place === "path" && it.wireName === last);
  // A POST whose id is optional may create.
  const query = slots.filter(
    ({ place, required }) => place === "query" && (required || source.method !== "POST"),
  );
  return source.body && query.find(({ wireName }) => ownKeyKind(wireName, source) === "id");
}

/** Which of a record's fields holds what the key parameter does. `isStrict` wants their names to show it. */
export function keyField(
  write: KeyedOperation,
  fields: readonly string[],
  isStrict = false,
): string | undefined {
  const { source, slots } = write;
  const name = keyParameter(write)?.wireName;
  if (name === undefined) return undefined;
  const [, after = ""] = source.path.split(`{${name}}`);
  // Under `/users/{id}/address`, the record's `id` is the address's own.
  const isParent = words(after).some((word) => !isDoing(singular(word)));
  if (fields.includes(name) && !(isParent && /^id$/i.test(name))) return name;
  // The only id in `/staff/{employeeId}` is most likely the record's.
  const isAlone = slots.filter(({ place }) => place === "path").length === 1 && ID.test(name);
  const kind = ownKeyKind(name, source) ?? (isAlone && !isStrict ? "id" : undefined);
  if (isParent || kind === undefined) return undefined;
  const same = fields.filter((field) => ownKeyKind(field, source) === kind);
  return same.find((field) => field.toLowerCase() === kind) ?? same[0];
}

/** The body's field that repeats the key parameter. A name may differ from it, to rename the record. */
export function secondKey(write: KeyedOperation): Slot | undefined {
  const fields = write.source.body ? fieldSlots(write) : [];
  const names = fields.map(({ wireName }) => wireName);
  const name = keyField(write, names);
  if (name === undefined) return undefined;
  const mayChange =
    write.source.method === "PATCH"
      ? !/^(?:uu|gu|u)?id$/i.test(name) && !ID.test(name)
      : /name|slug|title|label|login|email|path/i.test(name);
  return mayChange ? undefined : fields.find(({ wireName }) => wireName === name);
}

/** The record's own id among the fields that a write takes. */
export function idField(write: KeyedOperation): Slot | undefined {
  const { source } = write;
  // `/system/user/profile` names its record by `userId`.
  const stems = subjectOf(source)
    .slice(source.path.includes("{") ? -1 : 0)
    .toReversed()
    .map((word) => `${word} id`);
  return [words(source.update?.insertsWithout ?? "id").join(" "), "id", ...stems]
    .map((wanted) => fieldSlots(write).find(({ wireName }) => words(wireName).join(" ") === wanted))
    .find(Boolean);
}

interface Keys {
  pairs: Pairs;
  /** The read's slots that need a value and got none. */
  unmatched: Slot[];
  /** The write's path parameters that the read ignores, so that it may read another record. */
  unused: Slot[];
}

const PLACES: Slot["place"][] = ["path", "query", "body", "header", "cookie"];

/** Pairs by name, and path parameters also by position. `stated` pairs are kept. */
export function matchKeys(
  read: KeyedOperation,
  write: KeyedOperation,
  stated: Pairs = new Map(),
): Keys {
  const pairs = new Map(stated);
  const named = ({ wireName, place }: Slot): Slot | undefined =>
    [place, ...PLACES]
      .map((each) => write.slots.find((slot) => slot.place === each && slot.wireName === wireName))
      .find(Boolean);
  const samePlace = (slot: Slot): Slot | undefined =>
    write.slots.find(
      (it) => it.place === "path" && pathBefore(write.source, it) === pathBefore(read.source, slot),
    );
  const sameKey = ({ wireName }: Slot): Slot | undefined => {
    const kind = ownKeyKind(wireName, read.source);
    const keys = [keyParameter(write), idField(write), ...fieldSlots(write)];
    return keys.find((slot) => kind && ownKeyKind(slot?.wireName, write.source) === kind);
  };
  const identifying = identifyingSlots(read.slots);
  for (const slot of read.slots) {
    if (pairs.has(slot)) continue;
    const isKey = slot.required || (stated.size === 0 && identifying.includes(slot));
    const match =
      (slot.place === "path" && samePlace(slot)) || named(slot) || (isKey && sameKey(slot));
    if (!match) continue;
    // An optional field of the record may hold a new value, by which the record would not be found.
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

/** Whether a slot holds part of the record. A write with no body takes the record in its query. */
export function isRecordField({ place }: Slot, write: ApiOperation): boolean {
  return place === (write.body ? "body" : "query");
}

export function fieldSlots({ slots, source }: KeyedOperation): (Slot & { wireName: string })[] {
  return slots.filter(
    (slot): slot is Slot & { wireName: string } =>
      slot.wireName !== undefined && isRecordField(slot, source),
  );
}

/** Where the runtime finds a slot's value. */
export function sourceOf(slot: Slot | undefined): KeySource | undefined {
  return slot?.fixed ?? (slot?.hidden ? undefined : slot?.name);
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

/** The path up to a parameter, or the whole of it, without the names of its parameters. */
export function pathBefore({ path }: ApiOperation, slot?: Slot): string {
  const end = slot && path.indexOf(`{${slot.wireName}}`);
  return path.slice(0, end).replace(/\{[^}]*\}/g, "{}");
}
