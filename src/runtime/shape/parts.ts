import type {
  BlobResourceContents,
  ContentBlock,
  TextResourceContents,
} from "@modelcontextprotocol/server";
import type { Call } from "../core/call.js";
import { readableOf } from "./outcome.js";
import type { Part } from "../base/content.js";
import { ToolError } from "../../contract/errors.js";

/** Clients drop a stdio connection whose message passes 10 MiB, and base64 adds a third. */
const MAX_MESSAGE_BYTES = 7 * 1024 * 1024;

/** Every part passes through here on its way to the model. */
export function maskParts(call: Call, parts: Part[]): Part[] {
  const masker = call.masker("result");
  const { redacts, refusesBinary } = call.services.masking;
  if (redacts) for (const part of parts) call.observe(readableOf(part));
  return parts.map((part) => {
    if (part.kind === "json") return { kind: "json", value: masker.mask(part.value) };
    const uri = part.uri && masker.maskUri(part.uri);
    if (part.kind === "text") return { ...part, uri, text: masker.mask(part.text) };
    if (!refusesBinary) return { ...part, uri, filename: masker.mask(part.filename) };
    throw new ToolError(
      "FORBIDDEN",
      `The call succeeded, but its reply (${part.mediaType}) is withheld: binary content cannot be checked for the fields in redact.everywhere.`,
      { hint: "Do not repeat the call. The operator can set redact.allowBinary in mcp.yaml." },
    );
  });
}

export function textOf(part: Exclude<Part, { kind: "binary" }>): string {
  return part.kind === "text" ? part.text : JSON.stringify(part.value);
}

export function resourceContents(
  part: Part,
  fallbackUri: string,
): TextResourceContents | BlobResourceContents {
  const size = part.kind === "binary" ? part.bytes.length : Buffer.byteLength(textOf(part));
  if (size > MAX_MESSAGE_BYTES) {
    throw new ToolError(
      "TOO_LARGE",
      `The content is ${size} bytes, and a message holds ${MAX_MESSAGE_BYTES}.`,
      {
        hint: "Serve it through a tool, which can save it in MCP_FILES_DIR.",
      },
    );
  }
  if (part.kind === "json")
    return { uri: fallbackUri, mimeType: "application/json", text: textOf(part) };
  const uri = part.uri ?? fallbackUri;
  if (part.kind === "text")
    return { uri, mimeType: part.mediaType ?? "text/plain", text: part.text };
  return { uri, mimeType: part.mediaType, blob: Buffer.from(part.bytes).toString("base64") };
}

/** The kind of block that shows a binary to the model, where there is one. */
export function mediaKind(mediaType: string): "image" | "audio" | undefined {
  if (mediaType.startsWith("image/")) return "image";
  return mediaType.startsWith("audio/") ? "audio" : undefined;
}

export function contentBlock(call: Call, part: Part): ContentBlock {
  if (part.kind === "json" || (part.kind === "text" && !part.uri)) {
    return { type: "text", text: textOf(part) };
  }
  const name = (part.kind === "binary" && part.filename) || call.capability;
  const resource = resourceContents(part, `attachment:///${encodeURIComponent(name)}`);
  const type = part.uri ? undefined : mediaKind(part.mediaType ?? "");
  if (!type || !("blob" in resource)) return { type: "resource", resource };
  return { type, data: resource.blob, mimeType: part.mediaType ?? "" };
}
