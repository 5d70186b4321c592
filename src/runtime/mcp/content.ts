import type {
  BlobResourceContents,
  ContentBlock,
  TextResourceContents,
} from "@modelcontextprotocol/server";
import { ToolError } from "../../base/errors.js";
import { isJsonType } from "../../wire/media-type.js";
import type { Part } from "../base/content.js";
import type { Document } from "../core/capabilities/resources.js";
import { playableKind, partText } from "../shape/outcome.js";

type Contents = TextResourceContents | BlobResourceContents;

/** Clients drop a stdio connection whose message passes 10 MiB, and base64 adds a third. */
const MAX_MESSAGE_BYTES = 7 * 1024 * 1024;

function resourceContents(part: Part, defaultUri: string): Contents {
  const size = part.kind === "binary" ? part.bytes.length : Buffer.byteLength(partText(part));
  if (size > MAX_MESSAGE_BYTES) {
    const message = `The content is ${size} bytes, and a message holds ${MAX_MESSAGE_BYTES}.`;
    throw new ToolError("TOO_LARGE", message, {
      hint: "Serve it through a tool, which can save it in MCP_FILES_DIR.",
    });
  }
  if (part.kind === "json")
    return { uri: defaultUri, mimeType: "application/json", text: partText(part) };
  const uri = part.uri ?? defaultUri;
  if (part.kind === "text")
    return { uri, mimeType: part.mediaType ?? "text/plain", text: part.text };
  return { uri, mimeType: part.mediaType, blob: Buffer.from(part.bytes).toString("base64") };
}

/** A saved file. It is linked only over HTTP, which has no limit on a message. */
export function fileContents(uri: string, bytes: Uint8Array, mimeType: string): Contents {
  const buffer = Buffer.from(bytes);
  const text = mimeType.startsWith("text/") || isJsonType(mimeType) ? buffer.toString() : undefined;
  return text !== undefined && buffer.equals(Buffer.from(text))
    ? { uri, mimeType, text }
    : { uri, mimeType, blob: buffer.toString("base64") };
}

export function documentContents({ uri, parts, fallback }: Document): Contents[] {
  const meta = fallback && { _meta: { "mcpkiln/fallback": fallback } };
  return parts.map((part) => ({ ...resourceContents(part, uri), ...meta }));
}

/** `name` names a binary that has no file name. */
export function contentBlock(part: Part, name: string): ContentBlock {
  if (part.kind === "json" || (part.kind === "text" && !part.uri)) {
    return { type: "text", text: partText(part) };
  }
  const filename = (part.kind === "binary" && part.filename) || name;
  const resource = resourceContents(part, `attachment:///${encodeURIComponent(filename)}`);
  const type = part.uri ? undefined : playableKind(part.mediaType ?? "");
  if (!type || !("blob" in resource)) return { type: "resource", resource };
  return { type, data: resource.blob, mimeType: part.mediaType ?? "" };
}
