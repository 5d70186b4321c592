import { createHash } from "node:crypto";
import type { ApiOperation } from "../../api/api.js";
import { kebabCase } from "../../../base/case.js";
import { sortedBy } from "../../../base/order.js";
import { namingPath, segments, segmentWords } from "../words/words.js";

/** Windows keeps these names for devices, whatever the extension. */
export function portableStem(stem: string): string {
  return /^(con|prn|aux|nul|com\d|lpt\d)$/i.test(stem) ? `${stem}-api` : stem;
}

/** The tag an operation is filed under. Without one, the first meaningful segment of its path is used. */
export function groupTag(operation: ApiOperation): string {
  return operation.tags[0] ?? segmentWords(namingPath(operation))[0]?.join("-") ?? "general";
}

/**
 * The file stem of each tag. A tag that is not written in Latin letters takes the start that its
 * paths share. Where two tags want one stem, a digest of the later tag keeps them apart.
 */
export function groupFiles(
  tags: Iterable<string>,
  operations: readonly ApiOperation[],
): Map<string, string> {
  const files = new Map<string, string>();
  const taken = new Set<string>();
  for (const tag of sortedBy(
    new Set(tags),
    (each) => `${Number(kebabCase(each) !== each)}${each}`,
  )) {
    const isLatin = !/[^\p{Script=Latin}\P{L}]/u.test(tag);
    const words =
      (isLatin && kebabCase(tag)) ||
      sharedStart(operations.filter((each) => groupTag(each) === tag)) ||
      kebabCase(tag);
    const stem = portableStem(words.slice(0, 60).replace(/-$/, "") || "tools");
    const file = taken.has(stem)
      ? `${stem}-${createHash("sha256").update(tag).digest("hex").slice(0, 6)}`
      : stem;
    taken.add(file);
    files.set(tag, file);
  }
  return files;
}

function sharedStart(operations: ApiOperation[]): string {
  const [first = [], ...others] = operations.map((operation) =>
    segments(operation).map((segment) => segment.join("-")),
  );
  const end = first.findIndex((segment, index) => others.some((other) => other[index] !== segment));
  return first.slice(0, end === -1 ? undefined : Math.max(end, 1)).join("-");
}
