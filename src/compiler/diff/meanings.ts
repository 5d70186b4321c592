import type { Schema } from "../api/schema/schema.js";

/** What each code stands for, by the code as text. */
export type Meanings = Record<string, string>;

/** A number, or a few capitals and digits such as `Y` or `A01`. Longer names explain themselves. */
const CODE = String.raw`-?\d{1,6}|[A-Z]\d{0,3}|[A-Z]{2}\d?`;
/** `1: Active`, `"A" = Active`, `1 - Active`, `1(Active)`, or in Chinese `1、正常` and `1正常`. */
const ENTRY = new RegExp(
  String.raw`(?<![\w.-])["'\x60]?(${CODE})["'\x60]?\s*(?:(?:=>|->|[-–—=:：、(（]|\.\s)\s*(?=[^\s\d])|(?=\p{Script=Han}))`,
  "gu",
);

/**
 * The meanings of a field's codes, from its enum's labels or from a legend in its description, such
 * as `状态（0正常 1停用）`. One code alone is no legend.
 */
export function meaningsOf(schema: Schema): Meanings | undefined {
  if (schema.kind === "enum" && schema.labels) return Object.fromEntries(schema.labels);
  const text = [schema.title, schema.description].join("\n");
  const entries = [...text.matchAll(ENTRY)];
  const meanings = entries.map(({ 0: head, 1: code = "", index }, position) => {
    const rest = text.slice(index + head.length, entries[position + 1]?.index);
    return [
      code,
      rest
        .split(/[\n;；,，。、|)）\]]|\.\s/, 1)
        .join()
        .replace(/[\s.*/-]+$/, ""),
    ];
  });
  return new Set(meanings.map(([, label]) => label)).size > 1
    ? Object.fromEntries(meanings)
    : undefined;
}

/** The codes that now stand for something else. A name such as `ACTIVE` counts only if it took another's label. */
export function changedMeanings(before: Meanings = {}, after: Meanings = {}): string[] {
  const plain = (label: string): string => label.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const taken = new Set(Object.values(before).map(plain));
  return Object.entries(before).flatMap(([code, old]) => {
    const next = Object.hasOwn(after, code) ? after[code] : undefined;
    if (next === undefined || plain(next) === plain(old)) return [];
    const isOpaque = !/[a-z]{3}/i.test(code);
    return isOpaque || taken.has(plain(next)) ? `${code} now means ${next}, not ${old}` : [];
  });
}
