import { type Fields, isFields, own } from "../../../base/fields.js";
import {
  type ReplyField,
  isCount,
  isPositionName,
  isTotal,
  isWrapperName,
  pathOf,
} from "../../../wire/paging-fields.js";
import type { Page } from "./page.js";
import { idOf, keyOf } from "./seen.js";
import { withValue } from "./steps.js";

/** A reply's body with another list in the place of its own. */
export function withItems(body: unknown, at: string[] | undefined, items: unknown[]): unknown {
  if (!at) return body;
  return at.length === 0 ? items : withValue(isFields(body) ? body : {}, at, items);
}

/** It has no prototype, so that a reply's `__proto__` is stored as any other key. */
const emptyFields = (): Fields => Object.create(null) as Fields;

const labelOf = (entry: unknown): string => idOf(entry) ?? JSON.stringify(entry);

/** What joining needs to know of a page's main list. */
interface MainList {
  length: number;
  /** Whether it has new rows. A page past the end may have lost its total. */
  isFresh: boolean;
  /** Whether some of its rows have been read before. */
  overlaps: boolean;
}

/**
 * Joins all that comes with the pages of a list, such as a second list, JSON:API's `included` or a
 * map of users. A field that is no collection is the last page's, so that no cursor is stale.
 */
export class Surroundings {
  /** How many records have been gathered. */
  records = 0;
  /** Their size as JSON. */
  bytes = 0;

  readonly #body = emptyFields();
  readonly #lists = new Map<unknown[], { known: Set<string>; last?: string }>();
  /** The fields that have held the length of every page, and so count that page alone. */
  #lengths: ReplyField[] | undefined;

  add({ body, at, items, about }: Page, fresh: number): void {
    const { length } = items;
    const isFresh = fresh > 0;
    if (isFields(body))
      this.#merge(this.#body, body, at ?? [], { length, isFresh, overlaps: fresh < length });
    if (!isFresh) return;
    const before = this.#lengths?.map(pathOf);
    this.#lengths = about.filter(
      (field) =>
        field.value === length &&
        (isCount(field) || isTotal(field)) &&
        (before?.includes(pathOf(field)) ?? true),
    );
  }

  /** One page's shape, with these items in its list. */
  around(at: string[] | undefined, items: unknown[]): unknown {
    const value = (this.#lengths ?? []).reduce(
      (fields, { keys }) => withValue(fields, keys, items.length),
      this.#body,
    );
    return withItems(value, at, items);
  }

  /** `path` leads from here to the main list. It is empty in another wrapper, and absent inside data. */
  #merge(into: Fields, from: Fields, path: string[] | undefined, main: MainList): void {
    const isPosition = (key: string): boolean => {
      const holdsRecords = [own(from, key), into[key]].filter(Array.isArray).flat().some(idOf);
      return path !== undefined && key !== path[0] && isPositionName(key) && !holdsRecords;
    };
    for (const key of Object.keys(path ? into : {}))
      if (isPosition(key) && !Object.hasOwn(from, key)) delete into[key];

    for (const [key, value] of Object.entries(from)) {
      const old = into[key];
      const isOnPath = key === path?.[0];
      if (isOnPath && path.length === 1) into[key] = [];
      else if (isPosition(key)) into[key] = value;
      else if (Array.isArray(value)) into[key] = this.#append(old, value, main);
      else if (isFields(value) && (isOnPath || !idOf(value))) {
        const inner = isOnPath ? path.slice(1) : path && isWrapperName(key) ? [] : undefined;
        into[key] = Object.assign(emptyFields(), isFields(old) && old);
        this.#merge(into[key] as Fields, value, inner, main);
      } else if (old === undefined) {
        into[key] = value;
        if (isFields(value)) this.#count(value);
      } else if (main.isFresh && (value !== null || typeof old !== "object")) into[key] = value;
    }
  }

  #append(old: unknown, entries: unknown[], { length, isFresh, overlaps }: MainList): unknown[] {
    const list = Array.isArray(old) && this.#lists.has(old) ? old : [];
    const state = this.#lists.get(list) ?? { known: new Set<string>() };
    this.#lists.set(list, state);
    // The same list on every page, such as the sort order, is given once.
    const text = JSON.stringify(entries);
    if (text === state.last) return list;
    state.last = text;

    const added = entries.filter((entry) => {
      if (overlaps && !isFresh && !idOf(entry)) return false;
      // Values that stand one for each row, and records with no key, may rightly be equal.
      const mayRecur = isFields(entry) ? !keyOf(entry) && !overlaps : entries.length === length;
      return (mayRecur && !idOf(entry)) || !state.known.has(labelOf(entry));
    });
    for (const entry of added) {
      list.push(entry);
      state.known.add(labelOf(entry));
      if (isFields(entry) && (idOf(entry) ?? keyOf(entry))) this.#count(entry);
    }
    return list;
  }

  #count(record: Fields): void {
    this.records++;
    this.bytes += Buffer.byteLength(JSON.stringify(record));
  }
}
