import { fail } from "../diagnostics/diagnostic.js";

type Encoder = (text: string) => Buffer | undefined;

const BOM = "\uFEFF";
const ENCODERS: Encoder[] = [
  (text) => Buffer.from(text, "utf8"),
  (text) => Buffer.from(text, "utf16le"),
  (text) => Buffer.from(text, "utf16le").swap16(),
  encodeGbk,
];

/**
 * Encodes an edited manifest as the original was: in whichever way turns the original's text back
 * into exactly its bytes.
 */
export function encodeLike(original: { bytes: Uint8Array; text: string }, edited: string): Buffer {
  const bare = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);
  for (const encode of ENCODERS) {
    for (const mark of ["", BOM]) {
      if (!encode(mark + bare(original.text))?.equals(original.bytes)) continue;
      const bytes = encode(mark + bare(edited));
      if (bytes) return bytes;
    }
  }
  return fail({
    code: "manifest-encoding",
    message: "The manifest cannot be edited in its present encoding without losing characters.",
    fix: "Save it as UTF-8, then run the command again.",
    location: { file: "mcp.yaml" },
  });
}

/** Node decodes GBK but cannot encode it, so the table is read out of the decoder. */
function encodeGbk(text: string): Buffer | undefined {
  const decoder = new TextDecoder("gb18030");
  const table = new Map<string, number[]>();
  for (let byte = 0; byte < 0x80; byte++) table.set(String.fromCharCode(byte), [byte]);
  for (let lead = 0x81; lead <= 0xfe; lead++) {
    for (let trail = 0x40; trail <= 0xfe; trail++) {
      const character = decoder.decode(Uint8Array.of(lead, trail));
      if (!table.has(character)) table.set(character, [lead, trail]);
    }
  }
  const bytes: number[] = [];
  for (const character of text) {
    const encoded = table.get(character);
    if (!encoded) return undefined;
    bytes.push(...encoded);
  }
  return Buffer.from(bytes);
}
