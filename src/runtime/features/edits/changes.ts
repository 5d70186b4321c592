// Compares a record with what an update asks of it, before the write and after it.
import { type Fields, isFields, own, valueAt, valuesAlong } from "../../../base/fields.js";
import type { Notes } from "../../../contract/notes.js";
import { isBookkeeping } from "../../../wire/bookkeeping.js";
import { type EditShape, isCheckedId, replacesStored } from "../../../wire/request/merge.js";
import { scalarText } from "../../../wire/request/text.js";
import { holdsServiceMask, isPassword } from "../../../wire/service-masks.js";
import type { Echo } from "../../core/validate.js";

const DAY_MS = 24 * 60 * 60_000;
const DATE = /^\d{4}[-/]\d\d[-/]\d\d/;
const EPOCH = /^\d{10,13}$/;

/** The stored and the given values of the fields that a call changes. */
export function changesOf(
  edit: EditShape,
  stored: Fields,
  given: Fields,
  path: string[] = [],
): { before: Fields; after: Fields } {
  const changes = Object.entries(given).flatMap(([name, next]): [string, unknown, unknown][] => {
    const old = valueAt(stored, name);
    const below = [...path, name];
    if (!isFields(old) || !isFields(next) || replacesStored(edit, below, old, next))
      return scalarText(old) === scalarText(next) && old !== undefined ? [] : [[name, old, next]];
    const { before, after } = changesOf(edit, old, next, below);
    return Object.keys(after).length > 0 ? [[name, before, after]] : [];
  });
  return {
    before: Object.fromEntries(changes.map(([name, old]) => [name, old])),
    after: Object.fromEntries(changes.map(([name, , next]) => [name, next])),
  };
}

/** How the record, read again, differs from what was asked. Undefined when it does not. */
export function editNote(
  edit: EditShape,
  given: Fields,
  before: Fields,
  after: Fields,
): Notes["_edit"] {
  const notApplied: string[] = [];

  /** Gives the earlier values of the other fields that changed. */
  function compare(asked: Fields, old: Fields, now: Fields, path: string[]): Fields {
    const names = new Set([...Object.keys(asked), ...Object.keys(old), ...Object.keys(now)]);
    const changed = [...names].flatMap((name): [string, unknown][] => {
      const [wanted, was, is] = [own(asked, name), valueAt(old, name), valueAt(now, name)];
      const below = [...path, name];
      const [top = name] = below;
      const isMerged = isFields(was) && isFields(is) && (wanted === undefined || isFields(wanted));
      if (isMerged && !(isFields(wanted) && replacesStored(edit, below, was, wanted))) {
        const inner = compare(isFields(wanted) ? wanted : {}, was, is, below);
        return Object.keys(inner).length > 0 && !isBookkeeping(name) ? [[name, inner]] : [];
      }
      if (wanted !== undefined) {
        if (isShown(edit, below, was, is) && !took(wanted, was, is))
          notApplied.push(below.join("."));
        return [];
      }
      if (isSame(was, is)) return [];
      const isOmitted = edit.omit?.some((each) => each.every((key, at) => key === below[at]));
      const isWritable = !isOmitted && (edit.fields.length === 0 || edit.fields.includes(top));
      const isStamp = isBookkeeping(name) || isStamped(name, is);
      return !isStamp && (isEmpty(is) || isWritable) ? [[name, was ?? null]] : [];
    });
    return Object.fromEntries(changed);
  }

  const alsoChanged = compare(given, before, after, []);
  const hasOthers = Object.keys(alsoChanged).length > 0;
  if (notApplied.length === 0 && !hasOthers) return undefined;
  return { ...(notApplied.length > 0 && { notApplied }), ...(hasOthers && { alsoChanged }) };
}

/** The read-only fields that were given with another value than the record has. */
export function echoesThatDiffer(echoes: Echo[], records: Fields[], reply: unknown): string[] {
  return echoes.flatMap(({ path, value }) => {
    const keys = path.filter((key) => typeof key === "string");
    // A reply comes after the write, which has moved such a field itself.
    const sources = records.length > 0 || isBookkeeping(keys.at(-1) ?? "") ? records : [reply];
    const stored = sources.flatMap((each) => valuesAlong(each, keys));
    const isEchoed = [value].flat().every((item) => stored.some((each) => isSame(each, item)));
    return stored.length === 0 || isEchoed ? [] : keys.join(".");
  });
}

/** Whether a time says when something last happened. An appointment that moved is a change. */
function isStamped(name: string, value: unknown): boolean {
  const text = scalarText(value);
  if (/ed_?(?:at|on|time|date)$|^last/i.test(name)) return DATE.test(text) || EPOCH.test(text);
  const time = EPOCH.test(text) ? Number(text.padEnd(13, "0")) : Date.parse(text);
  return /(?:At|_at|Time|_time)$/.test(name) && Math.abs(time - Date.now()) < DAY_MS;
}

/** Whether the read can tell if a field took its new value. */
function isShown(edit: EditShape, path: string[], was: unknown, is: unknown): boolean {
  const [top = "", name = top] = [path[0], path.at(-1)];
  if (isPassword(name) || edit.unread?.includes(top) || isCheckedId(edit, top)) return false;
  if (isBookkeeping(name) && !isSame(was, is)) return false;
  if (typeof is === "string" && holdsServiceMask(is)) return false;
  if (was != null || is != null) return true;
  // Nothing before and after may only mean that this read never gives the field.
  const isDoubtful = edit.relations?.includes(top) || edit.gaps?.some(([first]) => first === top);
  return (
    path.length === 1 && !isDoubtful && edit.fields.includes(top) && (is === null || !edit.resets)
  );
}

/** A service may store a value in its own form: trimmed, in another case or in another time zone. */
function took(wanted: unknown, was: unknown, is: unknown): boolean {
  const [asked, stored] = [scalarText(wanted), scalarText(is)];
  if (holds(is, wanted) || asked.trim() === stored) return true;
  if (isSame(was, is) || isEmpty(is)) return false;
  const isDate = DATE.test(asked) && (DATE.test(stored) || EPOCH.test(stored));
  return isDate || asked.trim().toLowerCase() === stored.trim().toLowerCase();
}

/** Whether a stored value has all that was asked. The service may add to an object, and reorder a list. */
function holds(stored: unknown, asked: unknown): boolean {
  if (isEmpty(asked)) return isEmpty(stored) || (isFields(asked) && isFields(stored));
  if (Array.isArray(asked) && Array.isArray(stored)) return matchInAnyOrder(stored, asked, holds);
  if (!isFields(asked) || !isFields(stored)) return isSame(stored, asked);
  return Object.entries(asked).every(([name, value]) => {
    const member = own(stored, name);
    const isDate = DATE.test(scalarText(value)) && !isEmpty(member);
    return member === undefined || isDate || holds(member, value);
  });
}

function matchInAnyOrder(a: unknown[], b: unknown[], matches: typeof isSame): boolean {
  const isFound = (item: unknown, index: number): boolean =>
    matches(a[index], item) || a.some((each) => matches(each, item));
  return a.length === b.length && b.every(isFound);
}

/** Equal as values, whatever the spelling of a number or an instant, or the order of a list. */
function isSame(a: unknown, b: unknown): boolean {
  if (isEmpty(a) || isEmpty(b)) return isEmpty(a) && isEmpty(b);
  if (isFields(a) && isFields(b)) {
    const names = [...Object.keys(a), ...Object.keys(b)];
    return names.every((name) => isSame(own(a, name), own(b, name)) || isBookkeeping(name));
  }
  if (Array.isArray(a) && Array.isArray(b)) return matchInAnyOrder(b, a, isSame);
  const [left = "", right = ""] = [a, b].map((value) =>
    scalarText(value).replace(/^(-?\d+)(?:\.0+|(\.\d*[1-9])0+)$/, "$1$2"),
  );
  if (left === right) return true;
  return DATE.test(left) && DATE.test(right) && Date.parse(left) === Date.parse(right);
}

function isEmpty(value: unknown): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return isFields(value) ? Object.keys(value).length === 0 : (value ?? "") === "";
}
