import { isObject, type JsonObject } from "../../base/json.js";
import { ToolError } from "../../base/errors.js";
import type { JsonSchema, ToolDefinition } from "../../contract/catalog.js";
import type { Fallback, Notes } from "../../contract/notes.js";
import { parseJson } from "../../wire/long-numbers.js";
import { namesPosition } from "../../wire/private-names.js";
import { pagingRoleOf } from "../../wire/paging-fields.js";
import type { Part } from "../base/content.js";
import type { Logger } from "../base/logger.js";
import type { CallMasking, Masker } from "../base/masking.js";
import { FALLBACK_NOTE, type Outcome, asObject, readableOf } from "./outcome.js";
import { withoutEmbeddedFiles } from "./embedded-files.js";
import { type Disk, type FileLink, cutToFit, saveIfLarge } from "./oversize.js";
import { select } from "./select.js";

export interface Shaping {
  definition: ToolDefinition;
  /** The call came through an executor, which takes `select` and advertises no output. */
  isExecuted?: boolean;
  select?: string[];
  /** The result goes whole to a script. */
  uncut?: boolean;
  /** The result is one of several, which are cut together. */
  isItem?: boolean;
  /** A script has seen only masked data, so its own result is only cut, as a filter's is. */
  isScript?: boolean;
  /** Gives the features their turn. */
  refine: (result: Masked) => Promise<Masked>;
  /** Whether the caller has `call_read_tool`, to read on from a cut. */
  canFilter: () => Promise<boolean>;
  /** In place of the limit in characters. */
  maxBytes?: number;
  masking: CallMasking;
  log: Logger;
  /** Absent without `MCP_FILES_DIR`. */
  disk?: Disk;
}

/** A result that has been masked, and not yet cut. */
export interface Masked {
  parts: Part[];
  notes: Notes;
  /** For each part, the filter that gives its value, by which a cut result can be read on. */
  sources: (string | undefined)[];
}

/** A tool's result as the model may see it. */
export interface Shaped {
  parts: Part[];
  notes: Notes;
  fallback?: Fallback;
  /** To the files that were saved. */
  links?: FileLink[];
  /** What the caller was told that the result would match. */
  outputSchema?: JsonSchema;
}

const MAX_NAMED = 6;
const FILES_NOTE =
  "Files held as base64 were left out. A read's filter that names one field gives its text, and `| @base64d` decodes it.";

/**
 * The stage that every tool's result passes, in this order: masking, the manifest's `select`, the
 * caller's `select`, saving large binaries, the features, and cutting to size. Nothing that a
 * caller controls comes before masking.
 */
export async function shapeResult(outcome: Outcome, shaping: Shaping): Promise<Shaped> {
  const { definition, masking, log, disk, maxBytes } = shaping;
  const { headers = {}, fallback } = outcome;
  const { name } = definition;
  if (shaping.isScript) {
    const { parts, notes = {} } = outcome;
    const repeat = definition.annotations.readOnlyHint
      ? "Return less."
      : `Its writes were made${notes._writes ? " as far as _writes says" : ""}, so do not repeat it.`;
    const cutting = {
      name,
      advice: () => `The script ran to its end. ${repeat}`,
      maxBytes,
      disk,
      log,
    };
    return {
      parts: await cutToFit(parts, notes, { ...cutting, sources: async () => undefined }),
      notes,
    };
  }
  const own: Notes = {};
  const kept: Part[] = [];
  for (const masked of await maskOutcome(outcome, masking)) {
    const { part, miss } = selectForCaller(masked, shaping.select);
    if (miss) own._select = miss;
    kept.push(await saveIfLarge(part, name, disk, maxBytes));
  }
  if (outcome.notes) Object.assign(own, await masking.maskReply(outcome.notes));
  const { parts, notes, sources } = await shaping.refine({
    parts: kept,
    notes: own,
    sources: sourcesOf(kept),
  });
  if (Object.keys(headers).length > 0)
    notes._headers = maskHeaders(headers, masking.masker("result"));
  if (fallback) notes._fallback = { note: FALLBACK_NOTE, ...fallback };
  if (shaping.uncut) return { parts, notes, fallback };
  for (const [index, part] of parts.entries()) {
    const saver = masking.refusesBinary ? undefined : disk;
    const value = part.kind === "json" && (await withoutEmbeddedFiles(part.value, name, saver));
    if (!value) continue;
    parts[index] = { kind: "json", value };
    notes._files = disk
      ? FILES_NOTE
      : `${FILES_NOTE} With MCP_FILES_DIR set, they would be saved there.`;
  }
  if (shaping.isItem) return { parts, notes, fallback };
  return {
    parts: await cutToFit(parts, notes, {
      name,
      advice: (canReadOn) => advice(shaping, canReadOn),
      sources: async () =>
        definition.annotations.readOnlyHint && (await shaping.canFilter()) ? sources : undefined,
      maxBytes,
      disk,
      log,
    }),
    notes,
    fallback,
    outputSchema: shaping.isExecuted ? undefined : definition.outputSchema,
  };
}

/** The first two steps, which resources and prompts pass as well. */
export async function maskOutcome(outcome: Outcome, masking: CallMasking): Promise<Part[]> {
  masking.observeParts(outcome.parts);
  const parts: Part[] = [];
  for (const part of outcome.parts) parts.push(await maskPart(part, outcome.select, masking));
  return parts;
}

async function maskPart(part: Part, paths: Outcome["select"], masking: CallMasking): Promise<Part> {
  if (part.kind === "json") {
    // Masking comes first, because `select` may drop the label that tells what to mask.
    const value = await masking.maskReply(part.value);
    return { kind: "json", value: paths?.length ? select(value, paths).value : value };
  }
  const masker = masking.masker("result");
  const uri = part.uri && masker.maskUri(part.uri);
  if (part.kind === "text") return { ...part, uri, text: await masking.maskReply(part.text) };
  if (!masking.refusesBinary) return { ...part, uri, filename: masker.mask(part.filename) };
  throw new ToolError(
    "FORBIDDEN",
    `The call succeeded, but its reply (${part.mediaType}) is withheld: binary content cannot be checked for the fields in redact.everywhere.`,
    {
      hint: "Do not repeat the call. The operator can set allowBinary on this entry in mcp.yaml.",
    },
  );
}

/** `miss` names the paths that matched nothing, beside the fields that there are. */
function selectForCaller(part: Part, paths?: string[]): { part: Part; miss?: JsonObject } {
  // Asking for fields of a text shows that the caller wants it read as JSON.
  const parsed = part.kind === "text" && paths?.length ? parseJson(part.text) : undefined;
  if (parsed && typeof parsed === "object")
    return selectForCaller({ kind: "json", value: parsed }, paths);
  if (part.kind !== "json" || !paths?.length) return { part };
  // The model has seen an array as `result`, and may name it so.
  const isWrapped = !isObject(part.value) && paths.every((path) => /^result\b/.test(path));
  const { value, unmatched } = select(isWrapped ? asObject(part.value) : part.value, paths);
  const [sample] = [part.value].flat();
  const fields = isObject(sample) ? Object.keys(sample).slice(0, 100) : [];
  return {
    part: { kind: "json", value },
    miss: unmatched.length > 0 ? { unmatched, fields } : undefined,
  };
}

/** What a filter is given: the result as the model would see it uncut. Several parts make a list. */
export function inputOf(parts: Part[]): JsonObject {
  const readable = parts.filter((part) => part.kind !== "binary");
  const [only, another] = readable;
  if (!only) {
    throw new ToolError("INVALID_ARGUMENTS", "The reply is a file, which a filter cannot read.", {
      hint: "For a spreadsheet or CSV, pass rows: true. Otherwise leave out `filter`.",
      usage: {},
    });
  }
  if (another) return { result: readable.map(readableOf) };
  return only.kind === "text" ? { text: only.text } : asObject(only.value);
}

/** The filter that picks each part's value out of that input. */
function sourcesOf(parts: Part[]): (string | undefined)[] {
  const readable = parts.filter(({ kind }) => kind !== "binary");
  let index = 0;
  return parts.map((part) => {
    if (part.kind === "binary") return undefined;
    if (readable.length > 1) return `.result[${index++}]`;
    if (part.kind === "text") return ".text";
    return isObject(part.value) ? "" : ".result";
  });
}

function advice({ definition, isExecuted }: Shaping, canReadOn: boolean): string {
  if (canReadOn) {
    const how = isExecuted ? "repeat this call" : "make this call through call_read_tool";
    return `To get the rest, ${how} with \`next\` as its filter. Or write a filter that gives only what you need.`;
  }
  if (!definition.annotations.readOnlyHint) {
    return "The call succeeded, so do not repeat it: read the rest with a read-only tool.";
  }
  const names = Object.keys(definition.inputSchema.properties ?? {});
  const paging = names.filter(pagingRoleOf).slice(0, MAX_NAMED);
  const way =
    paging.length > 0
      ? `ask for this page again in smaller pages (${paging.join(", ")}), as the next page would skip what was cut`
      : "narrow the request with its arguments, or use a more specific tool";
  return `To get the rest, ${way}.${isExecuted ? " Or pass select, to keep only the fields you need." : ""}`;
}

/** A header's name has a prefix that a field's lacks, so `x-member-id-card` is masked as `idCard` is. */
export function maskHeaders(
  headers: Record<string, string>,
  masker: Masker,
): Record<string, string> {
  // These lead to the next page, although their names or parameters may end in `token`.
  const isPaging = (name: string): boolean => name === "link" || namesPosition(name);
  const entries = Object.entries(headers);
  const underEachEnding = entries.map(([name, value]) =>
    (isPaging(name) ? [] : name.split("-")).map((_, index, words) => ({
      [words.slice(index).join("-")]: value,
    })),
  );
  const masked = masker.mask(underEachEnding);
  return Object.fromEntries(
    entries.map(([name, value], index) => {
      if (isPaging(name)) return [name, masker.mask({ next: value }).next];
      const unnamed = masker.mask(value);
      const forms = masked[index]?.flatMap((field) => Object.values(field));
      return [name, forms?.find((form) => form !== unnamed) ?? unnamed];
    }),
  );
}
