import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import type { Call } from "../core/call.js";
import { FALLBACK_NOTE, type Outcome, readableOf } from "./outcome.js";
import type { ToolDefinition } from "../../contract/catalog.js";
import type { Part } from "../base/content.js";
import { conform } from "../mcp/conform.js";
import { MAX_RESULT_CHARACTERS, cutToFit, saveIfLarge, withNote } from "./oversize.js";
import { contentBlock, maskParts, textOf } from "./parts.js";
import { select } from "./select.js";

type JsonObject = Record<string, unknown>;
type Notes = [key: string, note: unknown][];

export interface Shaping {
  definition: ToolDefinition;
  /** Set for a call through an executor, which takes `select` and advertises no output. */
  executor?: { select?: string[] };
}

const PAGING_ARGUMENT = /page|limit|offset|size|cursor|^\$?(?:top|skip|count|max\w*|start|after)$/i;
const MAX_NAMED = 6;
/** With less room than this each, parts are cut as one list: their notes would outgrow them. */
const MIN_PART_CHARACTERS = 5000;

const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const asObject = (value: unknown): JsonObject => (isObject(value) ? value : { result: value });

const addNotes = (object: JsonObject, notes: Notes): JsonObject =>
  notes.reduce((result, [key, note]) => withNote(result, key, note), object);

/** Masks, trims and cuts what a tool produced. */
export async function toolResult(
  call: Call,
  outcome: Outcome,
  shaping: Shaping,
): Promise<CallToolResult> {
  const { headers = {}, fallback } = outcome;
  const notes: Notes = [];
  const parts: Part[] = [];
  for (const part of maskParts(call, outcome.parts)) {
    parts.push(await saveIfLarge(call, trim(part, shaping.executor?.select, notes)));
  }
  if (Object.keys(headers).length > 0)
    notes.push(["_headers", call.masker("result").mask(headers)]);
  if (fallback) notes.push(["_fallback", { note: FALLBACK_NOTE, ...fallback }]);

  const schema = shaping.executor ? undefined : shaping.definition.outputSchema;
  const meta = fallback && { _meta: { "mcpkiln/fallback": fallback } };
  const room = MAX_RESULT_CHARACTERS - (notes.length > 0 ? JSON.stringify(notes).length : 0);
  const fitted = await fit(call, parts, room, shaping);

  const [only] = fitted;
  if (only?.kind === "json" && fitted.length === 1) {
    const object = addNotes(asObject(only.value), notes);
    const structuredContent = schema ? await conform(object, schema) : object;
    return {
      content: [{ type: "text", text: JSON.stringify(structuredContent) }],
      structuredContent,
      ...meta,
    };
  }

  const content = fitted.map((part) =>
    contentBlock(call, part.kind === "json" ? { kind: "json", value: asObject(part.value) } : part),
  );
  if (notes.length > 0) {
    const block: ContentBlock = { type: "text", text: JSON.stringify(addNotes({}, notes)) };
    if (fallback) content.unshift(block);
    else content.push(block);
  }
  if (!schema) return { content, ...meta };
  return {
    content,
    structuredContent: await conform(addNotes(structure(fitted), notes), schema),
    ...meta,
  };
}

/** With an `outputSchema`, clients demand structured content, and some then show nothing else. */
function structure(parts: Part[]): JsonObject {
  const json = parts.find((part) => part.kind === "json");
  const texts = parts.flatMap((part) => (part.kind === "text" ? part.text : []));
  const object = json ? asObject(json.value) : {};
  return texts.length > 0 ? withNote(object, "_text", texts.join("\n")) : object;
}

function trim(part: Part, paths: string[] | undefined, notes: Notes): Part {
  if (part.kind !== "json" || !paths?.length) return part;
  // The model has seen an array as `result`, and may name it so.
  const isWrapped = !isObject(part.value) && paths.every((path) => /^result\b/.test(path));
  const { value, unmatched } = select(isWrapped ? asObject(part.value) : part.value, paths);
  if (unmatched.length > 0) {
    const [sample] = [part.value].flat();
    const fields = isObject(sample) ? Object.keys(sample).slice(0, 100) : [];
    notes.push(["_select", { unmatched, fields }]);
  }
  return { kind: "json", value };
}

/** Short parts stay whole, and the long ones share the rest of the room. */
async function fit(call: Call, parts: Part[], room: number, shaping: Shaping): Promise<Part[]> {
  const texts = parts.map((part) => (part.kind === "binary" ? "" : textOf(part)));
  const sizes = parts.map((part, index) => {
    const wrapping = part.kind === "json" && !isObject(part.value) ? '{"result":}'.length : 0;
    return (texts[index]?.length ?? 0) + wrapping;
  });
  if (sizes.reduce((sum, size) => sum + size, 0) <= room) return parts;

  const short = sizes.filter((size) => size <= room / parts.length);
  const limit = Math.floor(
    (room - short.reduce((sum, size) => sum + size, 0)) / (parts.length - short.length),
  );
  if (limit < MIN_PART_CHARACTERS && parts.filter(({ kind }) => kind !== "binary").length > 1) {
    const binaries = parts.filter(({ kind }) => kind === "binary");
    const value = parts.filter(({ kind }) => kind !== "binary").map(readableOf);
    return fit(call, [{ kind: "json", value }, ...binaries], room, shaping);
  }
  return Promise.all(
    parts.map(async (part, index) => {
      if (part.kind === "binary" || (sizes[index] ?? 0) <= limit) return part;
      const object =
        part.kind === "json" ? asObject(part.value) : { uri: part.uri, text: part.text };
      const mediaType =
        part.kind === "json" ? "application/json" : (part.mediaType ?? "text/plain");
      const whole = { text: texts[index] ?? "", mediaType };
      return {
        kind: "json",
        value: await cutToFit(call, object, { limit, advice: advice(shaping), whole }),
      };
    }),
  );
}

function advice({ definition, executor }: Shaping): string {
  if (!definition.annotations.readOnlyHint) {
    return "The call succeeded, so do not repeat it: read the rest with a read-only tool.";
  }
  const names = Object.keys(definition.inputSchema.properties ?? {});
  const paging = names.filter((name) => PAGING_ARGUMENT.test(name)).slice(0, MAX_NAMED);
  const way =
    paging.length > 0
      ? `ask for this page again in smaller pages (${paging.join(", ")}), as the next page would skip what was cut`
      : "narrow the request with its arguments, or use a more specific tool";
  return `To get the rest, ${way}.${executor ? " Or pass select, to keep only the fields you need." : ""}`;
}
