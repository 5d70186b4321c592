// Joins the results of a call's items into one. However much is cut, each item keeps its place and its outcome.
import type { JsonObject } from "../../../base/json.js";
import type { Notes } from "../../../contract/notes.js";
import type { Part } from "../../base/content.js";
import type { Failure } from "../../core/failure.js";
import type { Invoked } from "../../core/invoke.js";
import { withNotes } from "../../shape/outcome.js";
import { type FileLink, MAX_INLINE_BYTES, MAX_RESULT_CHARACTERS } from "../../shape/oversize.js";
import { inputOf, type Shaped } from "../../shape/shape.js";
import { shrink } from "../../shape/shrink.js";

export interface Item {
  value: JsonObject;
  notes: Notes;
  failure?: Failure;
  isCut?: boolean;
  files: Extract<Part, { kind: "binary" }>[];
  links?: FileLink[];
}

/** For all but the items: the note on cuts, and `notRun`. */
const RESERVED = 400;

const measureBy =
  (maxBytes: number | undefined) =>
  (text: string): number =>
    maxBytes === undefined ? text.length : Buffer.byteLength(text);

/** Keeps no more of an item than a result could hold. */
export function toBatchItem(invoked: Invoked<Shaped>, maxBytes: number | undefined): Item {
  if (invoked.status === "pending") throw new Error("An item cannot wait for the user.");
  if (invoked.status === "failed")
    return { value: {}, notes: {}, files: [], failure: invoked.failure };
  const { parts, notes, links } = invoked.value;
  const files = parts.filter((part) => part.kind === "binary");
  const whole = {
    ...(files.length < parts.length && inputOf(parts)),
    ...(files.length > 0 && {
      attached: files.map((it) => ({ mediaType: it.mediaType, bytes: it.bytes.length })),
    }),
  };
  const { value, cuts } = shrink(whole, maxBytes ?? MAX_RESULT_CHARACTERS, measureBy(maxBytes));
  return { value, notes, files, links, isCut: cuts.length > 0 };
}

/** `notRun` is given for writes. */
export function joinItems(
  items: Item[],
  notRun: number | undefined,
  maxBytes: number | undefined,
): Shaped {
  const measure = measureBy(maxBytes);
  const sizeOf = (value: unknown): number => measure(JSON.stringify(value)) + ",".length;
  let fileRoom = MAX_INLINE_BYTES;
  const files = items.flatMap((item) => {
    const fits = (fileRoom -= item.files.reduce((sum, it) => sum + it.bytes.length, 0)) >= 0;
    item.isCut ||= !fits && item.files.length > 0;
    return fits ? item.files : [];
  });

  const results = items.map(shown);
  let room = (maxBytes ?? MAX_RESULT_CHARACTERS) - RESERVED;
  const last = items.at(-1);
  const hasStopped = notRun !== undefined && (last?.failure ?? last?.notes._fallback) !== undefined;
  // Short items stay whole, and long ones share the rest. The failure that stopped the writes has first claim.
  const rank = (index: number): number =>
    hasStopped && items[index] === last ? 0 : sizeOf(results[index]);
  const order = items
    .map((_, index) => [index, rank(index)] as const)
    .sort(([, a], [, b]) => a - b);
  for (const [place, [index, size]] of order.entries()) {
    const share = Math.floor(
      size === 0 && items.length > 1 ? room / 3 : room / (items.length - place),
    );
    if (sizeOf(results[index]) > share) {
      items[index]!.isCut = true;
      results[index] = cut(items[index]!, share - 1, measure);
    }
    room -= sizeOf(results[index]);
  }

  const made = items.length - Number(hasStopped);
  const _truncated = items.some(({ isCut }) => isCut) && {
    message: "Incomplete: the items that have `_cut`, or are empty, were cut to fit.",
    hint:
      notRun === undefined
        ? "Pass select or filter, or fewer items."
        : `The first ${made} succeeded, so do not repeat them: read the rest with a read-only tool.`,
  };
  return {
    parts: [{ kind: "json", value: { results, ...(hasStopped && { notRun }) } }, ...files],
    notes: _truncated ? { _truncated } : {},
    links: items.flatMap(({ links = [] }) => links),
  };
}

function shown({ value, notes, failure, isCut }: Item): JsonObject {
  if (failure) return { error: failure };
  return withNotes(isCut ? { ...value, _cut: true } : value, notes);
}

/** Notes may say that a write did not take, so they go before the data. */
function cut(item: Item, share: number, measure: (text: string) => number): JsonObject {
  const room = share - '{"error":{},"_cut":true}'.length;
  const within = <Value>(value: Value, limit: number): Value => shrink(value, limit, measure).value;
  if (item.failure) {
    const { code, error, hint } = item.failure;
    return { error: room > 0 ? { code, ...within({ error, hint }, room - code.length - 10) } : {} };
  }
  if (room < 0) return {};
  const { _headers, ...doubts } = item.notes;
  const notes = within(doubts, room);
  return shown({
    ...item,
    notes,
    value: within(item.value, room - measure(JSON.stringify(notes))),
  });
}
