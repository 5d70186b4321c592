import {
  type CallToolResult,
  type ContentBlock,
  fromJsonSchema,
} from "@modelcontextprotocol/server";
import type { JsonObject } from "../../base/json.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import { memoize } from "../../base/lazy.js";
import type { Part } from "../base/content.js";
import type { CallState } from "../core/call.js";
import type { ResultEncoder } from "../core/invoke.js";
import { asObject, withNotes } from "../shape/outcome.js";
import type { FileLink } from "../shape/oversize.js";
import type { Shaped } from "../shape/shape.js";
import { contentBlock } from "./content.js";

const FIRST_REVISION_WITH_LINKS = "2025-06-18";

export const TOOL_RESULT: ResultEncoder<Shaped, CallToolResult> = {
  async encode(shaped, call) {
    const result = await toolResult(shaped, call);
    if (shaped.links?.length) result.content.push(...linkBlocks(shaped.links, call));
    return result;
  },
  logged: (result) => result.structuredContent ?? result.content,
};

/** Older clients refuse a result with such a block. They still find the link's `uri` in the JSON. */
function linkBlocks(links: FileLink[], { identity }: CallState): ContentBlock[] {
  if ((identity.header?.("mcp-protocol-version") ?? "") < FIRST_REVISION_WITH_LINKS) return [];
  return links.map(({ uri, name, mediaType, size, expiresAt }) => ({
    type: "resource_link",
    uri,
    name,
    mimeType: mediaType,
    size,
    description: `It can be read until ${expiresAt}.`,
  }));
}

async function toolResult(shaped: Shaped, { capability }: CallState): Promise<CallToolResult> {
  const { parts, notes, fallback, outputSchema } = shaped;
  const meta = fallback && { _meta: { "mcpkiln/fallback": fallback } };

  const [only] = parts;
  if (only?.kind === "json" && parts.length === 1) {
    const object = withNotes(asObject(only.value), notes);
    const structuredContent = outputSchema ? await conform(object, outputSchema) : object;
    const text = JSON.stringify(structuredContent);
    return { content: [{ type: "text", text }], structuredContent, ...meta };
  }

  const content = parts.map((part) =>
    contentBlock(
      part.kind === "json" ? { ...part, value: asObject(part.value) } : part,
      capability,
    ),
  );
  if (Object.keys(notes).length > 0) {
    const block: ContentBlock = { type: "text", text: JSON.stringify(notes) };
    if (fallback) content.unshift(block);
    else content.push(block);
  }
  if (!outputSchema) return { content, ...meta };
  const structuredContent = await conform(withNotes(structure(parts), notes), outputSchema);
  return { content, structuredContent, ...meta };
}

/** With an `outputSchema`, clients demand structured content, and some then show nothing else. */
function structure(parts: Part[]): JsonObject {
  const json = parts.find((part) => part.kind === "json");
  const texts = parts.flatMap((part) => (part.kind === "text" ? part.text : []));
  const object = json ? asObject(json.value) : {};
  return texts.length > 0 ? withNotes(object, { _text: texts.join("\n") }) : object;
}

const validatorOf = memoize((schema: JsonSchema) => fromJsonSchema(schema)["~standard"]);

/**
 * Clients throw away a result that breaks the tool's `outputSchema`, though the work was done.
 * Such a value is moved whole under a key that the schema does not describe.
 */
async function conform(object: JsonObject, schema: JsonSchema): Promise<JsonObject> {
  const { validate } = validatorOf(schema);
  const { issues } = await validate(object);
  if (!issues) return object;
  const moved = { _note: "The reply does not match this tool's outputSchema.", _reply: object };
  if (!(await validate(moved)).issues) return moved;
  throw new ToolError(
    "INTERNAL",
    `The tool ran, but its result does not match its outputSchema: ${issues[0]?.message}`,
    {
      hint: "Do not repeat a call that changes data. The handler or its declared output needs correcting.",
      details: { result: object },
    },
  );
}
