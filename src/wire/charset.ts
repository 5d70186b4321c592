/**
 * The part of `iconv-lite` that we need. Callers pass it in, because it imports Node's
 * modules and large tables, which UTF-8 text should not wait for.
 */
export interface Charsets {
  decode(bytes: Uint8Array, charset: string): string;
  encode(text: string, charset: string): Uint8Array;
  encodingExists(charset: string): boolean;
}

export interface DecodedText {
  /** Without its byte order mark. Bytes that do not fit the charset become U+FFFD. */
  text: string;
  encoding: string;
  /** Neither a byte order mark nor a label named the encoding, and it is not UTF-8. */
  guessed: boolean;
}

const UTF8 = new TextDecoder("utf-8", { fatal: true });
const LATIN1_LABEL = /^(?:iso-?8859-1|latin-?1)$/i;
/** Servers write these by default, so they say little about the bytes. */
const DEFAULT_LABEL = /^(?:utf-?8|iso-?8859-1|latin-?1|(?:us-)?ascii)$/i;
/** Two high bytes, unless they are lower-case accented letters inside a word, as in "Größe". */
const CHINESE_PAIR = /(?:[\xa1-\xde]|(?<![a-zA-Z\xdf-\xff])[\xdf-\xfe])[\xa1-\xfe]/;

/** The `charset` parameter of a `Content-Type`. */
export function charsetOf(contentType: string): string | undefined {
  return /charset\s*=\s*["']?([\w-]+)/i.exec(contentType)?.[1];
}

/** A label as `iconv-lite` knows it. Java's own names are such as `x-windows-949` and `MS874`. */
export function charsetName(label: string): string {
  return label
    .toLowerCase()
    .replace(/^x-/, "")
    .replace(/^ms950.hkscs.*/, "big5-hkscs")
    .replace(/^ms(?:win-)?(?=\d)/, "cp");
}

export function isDefaultCharset(label: string | undefined): boolean {
  return label === undefined || DEFAULT_LABEL.test(label);
}

/** The text, if `decodeText` would read it as sound UTF-8. Try this first: it needs no tables. */
export function decodeUtf8(bytes: Uint8Array, label?: string): string | undefined {
  try {
    return isDefaultCharset(label) ? UTF8.decode(bytes) : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Decodes by the byte order mark, then by the label. Without a specific label, valid UTF-8 is
 * UTF-8. Other bytes are Latin-1 if labelled so, GBK if they read as Chinese, and else Western.
 */
export function decodeText(bytes: Uint8Array, charsets: Charsets, label?: string): DecodedText {
  const as = (encoding: string, guessed = false): DecodedText => ({
    text: charsets.decode(bytes, encoding),
    encoding,
    guessed,
  });
  const marked = byteOrderMark(bytes);
  if (marked !== undefined) return as(marked);
  if (label !== undefined && !isDefaultCharset(label)) {
    const name = charsetName(label);
    // Text that is labelled GB2312 or GBK often uses characters of their superset.
    if (/^(?:gbk|gb_?2312.*|euc.?cn|(?:cp|ms|windows-)936)$/.test(name)) return as("gb18030");
    return as(charsets.encodingExists(name) ? name : "utf-8");
  }
  if (decodeUtf8(bytes) !== undefined) return as("utf-8");
  // As in browsers: what is labelled Latin-1 often has the euro sign and quotes of its superset.
  if (LATIN1_LABEL.test(label ?? "")) return as("windows-1252");
  const chinese = CHINESE_PAIR.test(charsets.decode(bytes, "latin1")) && as("gb18030", true);
  if (chinese && !chinese.text.includes("\ufffd")) return chinese;
  return label === undefined ? as("windows-1252", true) : as("utf-8");
}

export function byteOrderMark(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return "utf-8";
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return undefined;
}
