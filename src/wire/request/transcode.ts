import { charsetName, type Charsets } from "../charset.js";
import { ToolError } from "../../base/errors.js";

/** A body's or a part's text in a charset other than UTF-8. No character is lost or replaced. */
export function transcode(
  { kind, text }: { kind: "json" | "form" | "text"; text: string },
  label: string,
  charsets: Charsets,
): Uint8Array {
  const charset = charsetName(label);
  if (!charsets.encodingExists(charset)) {
    if (!/\P{ASCII}/u.test(kind === "form" ? decodeURIComponent(text) : text))
      return new TextEncoder().encode(text);
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `This request is sent in ${label}, in which this server can write only ASCII.`,
    );
  }
  const fits = (piece: string): boolean =>
    charsets.decode(charsets.encode(piece, charset), charset) === piece;
  const encode = (piece: string): Uint8Array => {
    if (fits(piece)) return charsets.encode(piece, charset);
    const lacking = Array.from(piece).find((character) => !fits(character));
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `This request is sent in ${label}, which has no character "${lacking}".`,
    );
  };

  if (kind === "form") {
    const escapes = text.replace(/(?:%[89A-F][\dA-F])+/g, (run) =>
      Array.from(encode(decodeURIComponent(run)), (byte) => `%${hex(byte, 2)}`).join(""),
    );
    return new TextEncoder().encode(escapes);
  }
  if (kind === "text" || fits(text)) return encode(text);
  // JSON can spell any character in ASCII.
  return encode(text.replace(/[\x80-\uffff]/g, (unit) => `\\u${hex(unit.charCodeAt(0), 4)}`));
}

function hex(code: number, digits: number): string {
  return code.toString(16).toUpperCase().padStart(digits, "0");
}
