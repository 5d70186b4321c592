import { type Fields, isFields } from "../../../base/fields.js";
import type { FreshPage } from "./follow.js";
import { withArgument as withValue } from "./steps.js";

/** A reply's body with another list in the place of its own. */
export function withItems({ reply, at = [] }: FreshPage, items: unknown[]): unknown {
  const body = reply.kind === "json" ? reply.value : undefined;
  return at.length === 0 ? items : withValue(isFields(body) ? body : {}, at, items);
}

/** Joins pages into one of the same shape. Its other fields are the last page's, so no cursor is stale. */
export class JoinedPages {
  readonly items: unknown[] = [];
  /** Other lists of records, such as JSON:API's `included`, by name and then by their JSON. */
  readonly #beside = new Map<string, Map<string, unknown>>();
  #last: FreshPage | undefined;

  add(page: FreshPage): void {
    for (const item of page.fresh) this.items.push(item);
    // The page past the end may have lost the total, and says nothing new unless it ends a cursor.
    const endsCursor = this.#last?.cursor ?? this.#last?.url;
    if (!this.#last || page.fresh.length > 0 || endsCursor !== undefined) this.#last = page;

    const body = page.reply.kind === "json" ? page.reply.value : undefined;
    for (const [name, list] of Object.entries(isFields(body) ? body : {})) {
      if (name === page.at?.[0] || /^_?links?$/.test(name) || !Array.isArray(list)) continue;
      const records = this.#beside.get(name) ?? new Map<string, unknown>();
      for (const record of list.filter(isFields)) records.set(JSON.stringify(record), record);
      if (records.size > 0) this.#beside.set(name, records);
    }
  }

  /** Undefined when the reply had no list. */
  value(): unknown {
    if (!this.#last?.at) return undefined;
    const joined = withItems(this.#last, this.items);
    if (!isFields(joined)) return joined;
    const beside = [...this.#beside].map(([name, records]) => [name, [...records.values()]]);
    return { ...joined, ...(Object.fromEntries(beside) as Fields) };
  }
}
