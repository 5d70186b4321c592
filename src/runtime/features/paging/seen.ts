import { type Fields, isFields } from "../../../base/fields.js";
import { innerRecord, isIdName, isKeyName } from "../../../wire/paging-fields.js";

/** What a row is known by. Undefined when it has no such field. */
type Label = (row: unknown) => string | undefined;

/** Why the rows that were kept may not be each row once. */
export type Doubt =
  /** A row came back out of its place, so another may have taken its turn. */
  | "moved"
  /** Rows that have no id came twice, and may be one row or two. */
  | "recurred"
  /** A page begins as the one before it ends, and nothing tells whether those are the same rows. */
  | "overlapped";

/** Relay, FHIR and Kubernetes keep a row's id one level down. */
function recordOf(row: unknown): Fields {
  if (!isFields(row)) return {};
  const inner = [innerRecord(row), row.metadata].find(isFields);
  return inner && !Object.keys(row).some(isIdName) ? { ...inner, ...row } : row;
}

export const idOf: Label = (row) => {
  const record = recordOf(row);
  const name = Object.keys(record).find((key) => isIdName(key) && record[key] != null);
  // Records of different kinds may share an id.
  return name && JSON.stringify([record[name], record.type, record.resourceType, record._index]);
};

export const keyOf: Label = (row) => {
  const keys = Object.entries(recordOf(row)).filter(([name]) => isKeyName(name));
  return keys.length > 0 ? JSON.stringify(keys) : undefined;
};

const textOf = (row: unknown): string => JSON.stringify(row);

const areDistinct = (labels: (string | undefined)[]): boolean =>
  !labels.includes(undefined) && new Set(labels).size === labels.length;

/**
 * Tells the rows of a page that earlier pages did not have. A row is known by its id, or else by
 * its other keys, or else by all of it. Each of these is trusted only while no page has it twice.
 * Rows without an id may rightly be equal, so they are dropped only where pages overlap.
 */
export class SeenRows {
  count = 0;
  /** The size of the rows as JSON. */
  bytes = 0;
  readonly doubts = new Set<Doubt>();

  #labels = [idOf, keyOf, textOf];
  readonly #known = new Set<string | undefined>();
  /** The last rows, as many as the longest page had. */
  #tail: unknown[] = [];
  #first: string | undefined;

  /**
   * `expected` says how the page may repeat earlier rows: `all` of it may, as page 1 after page 0,
   * or its `start` may, as after a page that had lost rows.
   */
  add(rows: unknown[], expected?: "all" | "start"): unknown[] {
    if (rows.length === 0) return rows;
    while (this.#labels[0] && !areDistinct(rows.map(this.#labels[0]))) this.#labels.shift();
    const fresh = this.#labels[0] === idOf ? this.#byId(rows) : this.#byPlace(rows, expected);
    this.#tail = [...this.#tail, ...fresh].slice(-Math.max(this.#tail.length, rows.length));
    this.count += fresh.length;
    for (const row of fresh) this.bytes += Buffer.byteLength(textOf(row));
    return fresh;
  }

  #byId(rows: unknown[]): unknown[] {
    const fresh = rows.filter((row) => this.#known.size < this.#known.add(idOf(row)).size);
    const isLeading = fresh.length === 0 || fresh[0] === rows.at(-fresh.length);
    if (!isLeading) this.doubts.add("moved");
    return fresh;
  }

  #byPlace(rows: unknown[], expected: "all" | "start" | undefined): unknown[] {
    const page = rows.map(this.#labels[0] ?? textOf).join();
    // MyBatis-Plus can answer a page past the end with the first one.
    if (page === this.#first) return [];
    this.#first ??= page;
    const fresh = rows.slice(this.#repeated(rows, expected));
    if (this.#labels[0] !== keyOf) this.doubts.delete("recurred");
    else if (fresh.filter((row) => this.#known.size === this.#known.add(textOf(row)).size).length)
      this.doubts.add("recurred");
    return fresh;
  }

  /** How many rows at the start of a page have been read before. */
  #repeated(rows: unknown[], expected: "all" | "start" | undefined): number {
    const [label] = this.#labels;
    const { length, start } = this.#overlap(rows, label ?? textOf);
    if (length === 0) return expected ? this.#repeatedButChanged(rows) : 0;
    const isAtEnd = start + length === this.#tail.length;
    const isWhole = length === rows.length;
    if (isWhole && start === 0 && (expected === "all" || isAtEnd)) return length;
    if (label && (length > 1 || (isAtEnd && isWhole && !expected))) return length;
    if (label === keyOf && isAtEnd && (expected || textOf(rows[0]) === textOf(this.#tail[start])))
      return length;
    if (expected) this.doubts.add("overlapped");
    return 0;
  }

  /** Rows that have no steady key may still differ between reads, and then one column shows them. */
  #repeatedButChanged(rows: unknown[]): number {
    const names = Object.keys(recordOf(rows[0]));
    const keys = this.#labels[0] === keyOf ? names.filter(isKeyName) : names;
    for (const name of keys) {
      const label: Label = (row) => textOf(recordOf(row)[name]);
      const { length } = this.#overlap(rows, label);
      if (length === 0 || !areDistinct(rows.map(label))) continue;
      // A column that numbers the rows of each page is the same on every page.
      const [first, last] = [rows[0], rows.at(-1)].map((row) => Number(recordOf(row)[name]));
      const mayBePlace = first! <= 1 && last! - first! === rows.length - 1;
      if (length === 1) this.doubts.add("overlapped");
      else if (mayBePlace || length < rows.length) this.doubts.add("moved");
      if (length > 1) return length;
    }
    return 0;
  }

  /** Where a page's first rows stand among the last rows, if they match until either runs out. */
  #overlap(rows: unknown[], label: Label): { start: number; length: number } {
    const [earlier, later] = [this.#tail.map(label), rows.map(label)];
    const start = earlier.findIndex(
      (first, from) =>
        first === later[0] &&
        later.every((each, at) => from + at >= earlier.length || earlier[from + at] === each),
    );
    return { start, length: start < 0 ? 0 : Math.min(later.length, earlier.length - start) };
  }
}
