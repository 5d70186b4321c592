import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import type { FileChange } from "./changes.js";
import type { Content } from "./disk.js";
import { LOCK, isSnapshot } from "./paths.js";

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MOST_EDITS = 4000;

/** A unified diff. It leaves out the lock and the snapshot, which repeat the rest at length. */
export function diffOf(changes: FileChange[]): string {
  return changes
    .filter(
      ({ path, edited, converted }) => edited || (!converted && path !== LOCK && !isSnapshot(path)),
    )
    .map(({ path, before, after }) => {
      const from = before === undefined ? "/dev/null" : `a/${path}`;
      const to = after === undefined ? "/dev/null" : `b/${path}`;
      return patch(from, to, text(before), text(after));
    })
    .join("");
}

function patch(from: string, to: string, before: string, after: string): string {
  const options = { context: 3, maxEditLength: MOST_EDITS, headerOptions: FILE_HEADERS_ONLY };
  const shortest =
    before && after && createTwoFilesPatch(from, to, before, after, undefined, undefined, options);
  if (shortest) return shortest;
  const [olds, nexts] = [linesOf(before), linesOf(after)];
  const span = (lines: string[]): string => `${Math.min(lines.length, 1)},${lines.length}`;
  const body = [...olds.map((line) => `-${line}\n`), ...nexts.map((line) => `+${line}\n`)].join("");
  return `--- ${from}\n+++ ${to}\n@@ -${span(olds)} +${span(nexts)} @@\n${body}`;
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function text(content: Content = ""): string {
  return Buffer.from(content).toString().replaceAll("\r\n", "\n");
}
