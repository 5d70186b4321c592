import { fail } from "../../diagnostics/diagnostic.js";
import { loadIconv } from "../../input/decode.js";

const BOM = "\uFEFF";
/** GBK and not GB18030, whose four-byte characters an editor that saves GBK could not read. */
const ENCODINGS = ["utf-8", "utf-16le", "utf-16be", "gbk", "windows-1252"];

/**
 * Encodes an edited manifest as the original was: in whichever way turns the original's text back
 * into exactly its bytes.
 */
export function encodeLike(original: { bytes: Uint8Array; text: string }, edited: string): Buffer {
  const bare = (text: string): string => (text.startsWith(BOM) ? text.slice(1) : text);
  for (const encoding of ENCODINGS) {
    for (const mark of ["", BOM]) {
      if (!encode(mark + bare(original.text), encoding)?.equals(original.bytes)) continue;
      const bytes = encode(mark + bare(edited), encoding);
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

/** Undefined if the encoding lacks a character, which `iconv-lite` would write as `?`. */
function encode(text: string, encoding: string): Buffer | undefined {
  if (encoding === "utf-8") return Buffer.from(text);
  const bytes = loadIconv().encode(text, encoding);
  return loadIconv().decode(bytes, encoding, { stripBOM: false }) === text ? bytes : undefined;
}
