import { imageTypeOf } from "../../wire/image-type.js";

/** One piece of a result, before it is masked and shaped for the protocol. */
export type Part =
  | { kind: "json"; value: unknown }
  | { kind: "text"; text: string; mediaType?: string; uri?: string }
  | {
      kind: "binary";
      bytes: Uint8Array;
      mediaType: string;
      filename?: string;
      charset?: string;
      uri?: string;
    };

/** What a handler returns for anything but JSON. Return an array to send several. */
export class Content {
  readonly part: Part;

  constructor(part: Part) {
    this.part = part;
  }
}

/** Bytes, or their base64. */
export type Bytes = Uint8Array | string;

function toBytes(data: Bytes): Uint8Array {
  return typeof data === "string" ? Buffer.from(data, "base64") : data;
}

export function text(value: string, mimeType?: string): Content {
  return new Content({ kind: "text", text: value, mediaType: mimeType });
}

export function image(data: Bytes, mimeType = "image/png"): Content {
  return binary(data, mimeType);
}

export function audio(data: Bytes, mimeType = "audio/wav"): Content {
  return binary(data, mimeType);
}

/** Any other file, such as a PDF. A large one is saved under `filename` in `MCP_FILES_DIR`. */
export function binary(data: Bytes, mimeType: string, filename?: string): Content {
  const bytes = toBytes(data);
  return new Content({
    kind: "binary",
    bytes,
    mediaType: imageTypeOf(bytes) ?? mimeType,
    filename,
  });
}

/** A document with a URI of its own, embedded in the result. */
export function resource(
  document: { uri: string; mimeType?: string } & ({ text: string } | { blob: Bytes }),
): Content {
  const { uri, mimeType } = document;
  if ("text" in document) {
    return new Content({ kind: "text", text: document.text, mediaType: mimeType, uri });
  }
  const mediaType = mimeType ?? "application/octet-stream";
  return new Content({ kind: "binary", bytes: toBytes(document.blob), mediaType, uri });
}
