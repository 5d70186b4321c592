import { isFields } from "../../../base/fields.js";

/** Tells the items of a page that earlier pages did not have. */
export class SeenItems {
  count = 0;
  /** The size of the items as JSON. */
  bytes = 0;
  /** Whether two items of one page were alike, so that a repeated page proves nothing. */
  hasTwins = false;

  readonly #pages = new Set<string>();
  readonly #records = new Set<string>();
  #previous: string[] = [];

  /** With `mayRepeat`, the page may be the one before over again, in another size. */
  add(items: unknown[], mayRepeat = false): unknown[] {
    const texts = items.map((item) => JSON.stringify(item));
    const page = texts.join();
    if (this.#pages.has(page)) return [];
    const shared = this.#previous.slice(0, mayRepeat ? texts.length : 0);
    const skipped = shared.every((text, index) => text === texts[index]) ? shared.length : 0;
    // A row without an id may rightly equal another. One with an id has only moved between pages.
    const isFresh = texts.map((text, index) => index >= skipped && !this.#records.has(text));

    this.#pages.add(page);
    this.#previous = texts;
    this.hasTwins ||= new Set(texts).size < texts.length;
    return items.filter((item, index) => {
      if (!isFresh[index]) return false;
      const text = texts[index] ?? "";
      if (isFields(item) && (item.id ?? item._id ?? item.uuid) != null) this.#records.add(text);
      this.count++;
      this.bytes += Buffer.byteLength(text);
      return true;
    });
  }
}
