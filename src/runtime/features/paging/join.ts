import { type Fields, isFields, own } from "../../../base/fields.js";
import {
  type ReplyField,
  isCount,
  isPositionName,
  isTotal,
  isWrapperName,
  pathOf,
} from "../../../wire/paging-fields.js";
import type { ReplyContent } from "../../upstream/types.js";
import type { Page } from "./page.js";
import { idOf, keyOf } from "./seen.js";
import { withValue } from "./steps.js";

/** A reply's body with another list in the place of its own. */
export function withItems(
  reply: ReplyContent,
  at: string[] | undefined,
  items: unknown[],
): unknown {
  const body = reply.kind === "json" ? reply.value : undefined;
  if (!at) return body;
  return at.length === 0 ? items : withValue(isFields(body) ? body : {}, at, items);
}

/** A key from a reply may be `__proto__`, which assignment would not store. */
function put(fields: Fields, key: string, value: unknown): void {
  Object.defineProperty(fields, key, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}

const labelOf = (entry: unknown): string => idOf(entry) ?? JSON.stringify(entry);

/** How one page is taken in. */
interface Taking {
  /** The length of its main list. */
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

  readonly #body: Fields = {};
  readonly #lists = new Map<unknown[], { known: Set<string>; last?: string }>();
  /** The fields that have held the length of every page, and so count that page alone. */
  #lengths: ReplyField[] | undefined;

  add({ reply, at, items, about }: Page, fresh: number): void {
    const { length } = items;
    const isFresh = fresh > 0;
    if (reply.kind === "json" && isFields(reply.value))
      this.#merge(this.#body, reply.value, at, { length, isFresh, overlaps: fresh < length });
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
    return withItems({ kind: "json", value }, at, items);
  }

  /** `at` leads to the main list from here. It is empty in other wrappers, and absent in data. */
  #merge(into: Fields, from: Fields, at: string[] | undefined, taking: Taking, isTop = true): void {
    const path = at ?? (isTop ? [] : undefined);
    const isPosition = (key: string): boolean => {
      const holdsRecords = [own(from, key), own(into, key)].some(
        (it) => Array.isArray(it) && it.some(idOf),
      );
      return path !== undefined && key !== path[0] && isPositionName(key) && !holdsRecords;
    };
    for (const key of Object.keys(path ? into : {}))
      if (isPosition(key) && !Object.hasOwn(from, key)) delete into[key];

    for (const [key, value] of Object.entries(from)) {
      const old = own(into, key);
      const isOnPath = key === path?.[0];
      if (isOnPath && path.length === 1) put(into, key, []);
      else if (isPosition(key)) put(into, key, value);
      else if (Array.isArray(value)) put(into, key, this.#append(old, value, taking));
      else if (isFields(value) && (isOnPath || !idOf(value))) {
        const inner = isOnPath ? path.slice(1) : path && isWrapperName(key) ? [] : undefined;
        const joined = isFields(old) ? old : {};
        put(into, key, joined);
        this.#merge(joined, value, inner, taking, false);
      } else if (old === undefined) {
        put(into, key, value);
        if (isFields(value)) this.#count(value);
      } else if (taking.isFresh && (value !== null || typeof old !== "object"))
        put(into, key, value);
    }
  }

  #append(old: unknown, entries: unknown[], { length, isFresh, overlaps }: Taking): unknown[] {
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
