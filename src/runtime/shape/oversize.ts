import { isObject, type JsonObject } from "../../base/json.js";
import { ToolError } from "../../base/errors.js";
import type { Notes } from "../../contract/notes.js";
import type { Part } from "../base/content.js";
import type { Logger } from "../base/logger.js";
import { asObject, playableKind, readableOf, partText, withNotes } from "./outcome.js";
import { filterForRest, type Cut, shrink } from "./shrink.js";

export const MAX_RESULT_CHARACTERS = 30_000;
/** The share of a part that is first set aside for the note on its cuts. */
const NOTE_SHARE = 0.1;
/** With less room than this each, parts are cut as one list, since their notes would outgrow them. */
const MIN_PART_CHARACTERS = 5000;
const MAX_LISTED_CUTS = 8;
const MAX_PATH_LENGTH = 100;
export const MAX_INLINE_BYTES = 1024 * 1024;

/** How a caller who cannot open the server's disk reads a saved file. */
export interface FileLink {
  uri: string;
  name: string;
  mediaType: string;
  size: number;
  expiresAt: string;
}

/** Saves a new file in `MCP_FILES_DIR`, and says where it is. */
export type Disk = (
  name: string,
  mediaType: string,
  content: Uint8Array | string,
) => Promise<{ path: string; uri?: string; expiresAt?: string }>;

interface Cutting {
  /** The tool's name, which a saved file takes. */
  name: string;
  /** How the model can get what was cut. `canReadOn` says whether the note has a filter for it. */
  advice: (canReadOn: boolean) => string;
  /** The filter that gives each part's value. Absent when the caller cannot read on by filter. */
  sources?: () => Promise<(string | undefined)[] | undefined>;
  /** In place of the limit in characters. */
  maxBytes?: number;
  disk: Disk | undefined;
  log: Logger;
}

function measureOf({ maxBytes }: Cutting): (text: string) => number {
  return maxBytes === undefined ? (text) => text.length : (text) => Buffer.byteLength(text);
}

/** Makes masked parts fit a result beside its notes. Short ones stay whole, and long ones share the rest. */
export async function cutToFit(parts: Part[], notes: Notes, cutting: Cutting): Promise<Part[]> {
  const measure = measureOf(cutting);
  const noted = Object.keys(notes).length > 0 ? measure(JSON.stringify(notes)) : 0;
  const room = (cutting.maxBytes ?? MAX_RESULT_CHARACTERS) - noted;
  const texts = parts.map((part) => (part.kind === "binary" ? "" : partText(part)));
  const sizes = parts.map((part, index) => {
    const wrapping = part.kind === "json" && !isObject(part.value) ? '{"result":}'.length : 0;
    return measure(texts[index] ?? "") + wrapping;
  });
  if (sum(sizes) <= room) return parts;

  const short = sizes.filter((size) => size <= room / parts.length);
  const limit = Math.floor((room - sum(short)) / (parts.length - short.length));
  const readable = parts.filter(({ kind }) => kind !== "binary");
  if (limit < MIN_PART_CHARACTERS && readable.length > 1) {
    const binaries = parts.filter(({ kind }) => kind === "binary");
    const list: Part = { kind: "json", value: readable.map(readableOf) };
    const sources = async (): Promise<string[] | undefined> =>
      (await cutting.sources?.()) && [".result"];
    return cutToFit([list, ...binaries], notes, { ...cutting, sources });
  }
  const sources = await cutting.sources?.();
  return Promise.all(
    parts.map(async (part, index) =>
      part.kind === "binary" || (sizes[index] ?? 0) <= limit
        ? part
        : cutPart(part, texts[index] ?? "", limit, sources?.[index], cutting),
    ),
  );
}

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

/** Cuts one part down to `limit`, and says what was cut and how to get the rest. */
async function cutPart(
  part: Exclude<Part, { kind: "binary" }>,
  text: string,
  limit: number,
  source: string | undefined,
  cutting: Cutting,
): Promise<Part> {
  const { name, advice, maxBytes, disk, log } = cutting;
  const measure = measureOf(cutting);
  const object = part.kind === "json" ? asObject(part.value) : { uri: part.uri, text: part.text };
  const mediaType = part.kind === "json" ? "application/json" : (part.mediaType ?? "text/plain");
  // What fits is still worth sending when the whole cannot be saved.
  const file = await disk?.(name, mediaType, text).catch((err: unknown) =>
    log.warn({ err }, "A long result could not be saved in MCP_FILES_DIR"),
  );
  const whole = file
    ? "The whole of it is in `file`."
    : "With MCP_FILES_DIR set, the whole would be saved there.";
  const unit = maxBytes === undefined ? "characters" : "bytes";
  const message = `Incomplete: ${measure(text)} ${unit} were cut to fit ${maxBytes ?? MAX_RESULT_CHARACTERS}.`;
  const content = readableOf(part);
  const wrapper = part.kind === "text" ? "text" : "result";

  // The note's own size depends on the cuts.
  for (let budget = Math.floor(limit * (1 - NOTE_SHARE)); ;) {
    const { value, cuts } = shrink<JsonObject>(object, Math.max(budget, 0), measure);
    const shown = content === object ? value : value[wrapper];
    const next = source === undefined ? undefined : filterForRest(source, content, shown);
    const listed = cuts
      .slice(0, MAX_LISTED_CUTS)
      .map((cut): Cut => ({ ...cut, path: cut.path.slice(0, MAX_PATH_LENGTH) }));
    const _truncated = {
      message,
      cut: listed,
      moreCuts: cuts.length - listed.length || undefined,
      next,
      hint: `${advice(next !== undefined)} ${whole}`,
      file: file?.path,
      uri: file?.uri,
    };
    const noted = withNotes(value, { _truncated });
    const excess = measure(JSON.stringify(noted)) - limit;
    if (excess <= 0 || budget <= 0) return { kind: "json", value: noted };
    budget -= Math.max(excess, Math.ceil(limit * NOTE_SHARE));
  }
}

/** Replaces a binary that is too large to send with the path where it was saved. */
export async function saveIfLarge(
  part: Part,
  name: string,
  disk: Disk | undefined,
  maxBytes = Infinity,
): Promise<Part> {
  if (part.kind !== "binary") return part;
  const { bytes, mediaType, filename } = part;
  // Hosts show images and play audio. Other base64 only fills the model's context.
  const prefersDisk = disk !== undefined && !playableKind(mediaType);
  const usual = prefersDisk ? MAX_RESULT_CHARACTERS * 0.75 : MAX_INLINE_BYTES;
  if (bytes.length <= Math.min(usual, playableKind(mediaType) ? Infinity : maxBytes * 0.75))
    return part;

  const problem = `The call succeeded, but its reply (${mediaType}, ${bytes.length} bytes) is too large to send`;
  if (!disk) {
    throw new ToolError("TOO_LARGE", `${problem}, and MCP_FILES_DIR is not set.`, {
      hint: "The operator can set MCP_FILES_DIR to a folder for downloads.",
    });
  }
  const file = await disk(filename ?? name, mediaType, bytes).catch((cause: { code?: string }) => {
    throw new ToolError("TOO_LARGE", `${problem}, and could not be saved (${cause.code}).`, {
      hint: "The operator should check that MCP_FILES_DIR is a writable folder.",
      cause,
    });
  });
  return { kind: "json", value: { saved: true, ...file, mediaType, bytes: bytes.length } };
}
