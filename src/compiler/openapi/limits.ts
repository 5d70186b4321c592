import { getHeapStatistics } from "node:v8";
import { fail, type Location } from "../diagnostics/diagnostic.js";

const MEGABYTE = 1024 * 1024;

export const MAX_BYTES = 256 * MEGABYTE;
/** Later stages recurse, so this keeps them well inside the stack. */
export const MAX_SPEC_DEPTH = 256;
const MAX_VALUES = 10_000_000;
/** How much YAML aliases, or refs that are copied in, may add to a spec. */
export const MAX_EXPANSION_BYTES = 32 * MEGABYTE;
export const MAX_FILES = 10_000;

const HEAP_BYTES = getHeapStatistics().heap_size_limit;
/** Heap for one byte of text, and for one parsed value, at the worst. */
const HEAP_PER_BYTE = 3;
const HEAP_PER_VALUE = 256;

const REFUSALS = {
  "out-of-memory": {
    message: `The spec is too large for the ${Math.round(HEAP_BYTES / MEGABYTE)} MB of memory that Node may use.`,
    fix: "Allow more, as with NODE_OPTIONS=--max-old-space-size=4096, or export a part of the API.",
  },
  "too-large": {
    message: `The spec is larger than the limit of ${MAX_BYTES / MEGABYTE} MB.`,
    fix: "Check that this is the right file, or export only the part of the API that you need.",
  },
  "too-deep": {
    message: `The spec is nested more deeply than the limit of ${MAX_SPEC_DEPTH} levels.`,
    fix: "Move nested schemas to components, and refer to them with $ref.",
  },
  "too-many-values": {
    message: `The spec holds more than the limit of ${MAX_VALUES / 1e6} million values.`,
    fix: "Remove large examples, or export only the part of the API that you need.",
  },
  "too-many-files": {
    message: `The spec refers to more than the limit of ${MAX_FILES} files.`,
    fix: "Bundle it into one file first.",
  },
  "alias-expansion": {
    message: `The YAML aliases expand past the limit of ${MAX_EXPANSION_BYTES / MEGABYTE} MB.`,
    fix: "Share repeated parts with $ref instead of aliases.",
  },
  "ref-expansion": {
    message: `The refs that must be copied in expand past the limit of ${MAX_EXPANSION_BYTES / MEGABYTE} MB.`,
    fix: "Refer to whole schemas under components.",
  },
  "alias-cycle": {
    message: "A YAML alias refers to a node that contains it, so it would expand for ever.",
    fix: "Write recursion with $ref instead of an alias.",
  },
};

export function refuseSpec(code: keyof typeof REFUSALS, location: Location): never {
  return fail({ code, ...REFUSALS[code], location });
}

export function checkBytes(bytes: number, file: string): void {
  if (bytes > MAX_BYTES) refuseSpec("too-large", { file });
  if (bytes * HEAP_PER_BYTE > HEAP_BYTES) refuseSpec("out-of-memory", { file });
}

export function checkValues(values: number, file: string): void {
  if (values > MAX_VALUES) refuseSpec("too-many-values", { file });
  if (values * HEAP_PER_VALUE > HEAP_BYTES) refuseSpec("out-of-memory", { file });
}
