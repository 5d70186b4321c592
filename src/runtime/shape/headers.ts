import type { Masker } from "../base/masking.js";

/** A header's name has a prefix that a field's lacks, so `x-member-id-card` is masked as `idCard` is. */
export function maskHeaders(
  headers: Record<string, string>,
  masker: Masker,
): Record<string, string> {
  const entries = Object.entries(headers);
  const underEachEnding = entries.map(([name, value]) =>
    name.split("-").map((_, index, words) => ({ [words.slice(index).join("-")]: value })),
  );
  const masked = masker.mask(underEachEnding);
  return Object.fromEntries(
    entries.map(([name, value], index) => {
      const unnamed = masker.mask(value);
      const forms = masked[index]?.flatMap((field) => Object.values(field));
      return [name, forms?.find((form) => form !== unnamed) ?? unnamed];
    }),
  );
}
