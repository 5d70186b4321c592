import { fail } from "../diagnostics/diagnostic.js";

export interface DecodedText {
  /** Without any byte order mark. */
  text: string;
  /** The WHATWG name, such as `utf-8`, `utf-16le`, `gb18030` or `windows-1252`. */
  encoding: string;
}

const MARKS = [
  { encoding: "utf-8", bytes: [0xef, 0xbb, 0xbf] },
  { encoding: "utf-16le", bytes: [0xff, 0xfe] },
  { encoding: "utf-16be", bytes: [0xfe, 0xff] },
];
const SAMPLE_BYTES = 1024;

/**
 * Reads bytes as text, or throws a `KilnError` that names the encoding as the cause. `charset` is
 * what a server declared. Servers often declare Latin-1 by default, so the bytes outrank it.
 */
export function decodeText(bytes: Uint8Array, name: string, charset?: string): DecodedText {
  const marked = MARKS.find((mark) => mark.bytes.every((byte, index) => bytes[index] === byte));
  const unicode = marked?.encoding ?? unmarkedUtf16(bytes);
  const decoded = unicode ? attempt(bytes, unicode) : decodeUnmarked(bytes, charset);
  if (!decoded) return refuse(bytes, name, unicode);
  if (decoded.text.slice(0, SAMPLE_BYTES).includes("\0")) {
    fail({
      code: "not-text",
      message: "This is binary data or UTF-32, not text that can be read.",
      fix: "Save it as UTF-8 text.",
      location: { file: name },
    });
  }
  return decoded;
}

function decodeUnmarked(bytes: Uint8Array, charset?: string): DecodedText | undefined {
  const utf8 = attempt(bytes, "utf-8");
  if (utf8) return utf8;
  const declared = charset === undefined ? undefined : attempt(bytes, charset);
  if (declared && declared.encoding !== "windows-1252") return declared;
  if (isDamagedUtf8(bytes)) return undefined;

  const raw = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  const chinese = looksLikeGbk(raw) ? attempt(bytes, "gb18030") : undefined;
  const western = looksWestern(raw) ? attempt(bytes, "windows-1252") : undefined;
  return chinese && western ? declared : (chinese ?? western);
}

function attempt(bytes: Uint8Array, label: string): DecodedText | undefined {
  try {
    const decoder = new TextDecoder(label, { fatal: true });
    // Node's one-shot path reads windows-1252 as Latin-1, which loses the euro sign and quotes.
    const stream = decoder.encoding === "windows-1252";
    return { text: decoder.decode(bytes, { stream }), encoding: decoder.encoding };
  } catch {
    return undefined;
  }
}

/** JSON, YAML and Java are mostly ASCII, so in UTF-16 every other byte tends to be zero. */
function unmarkedUtf16(bytes: Uint8Array): string | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const zeros = (parity: number): number =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (Math.max(even, odd) <= sample.length / 16) return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

/** UTF-8 with a cut or pasted piece: reading it any other way would garble the sound part. */
function isDamagedUtf8(bytes: Uint8Array): boolean {
  const text = new TextDecoder().decode(bytes);
  return count(text, /[^\p{ASCII}\ufffd]/gu) >= 2 * count(text, /\ufffd/g);
}

/** Most byte pairs are valid GBK, so ask whether they are the characters that people write. */
function looksLikeGbk(raw: string): boolean {
  let [total, common, lateAlphabet] = [0, 0, 0];
  for (const [character] of raw.matchAll(/[\x81-\xfe](?:\d[\x81-\xfe]\d|[^])/g)) {
    total++;
    if (/^[\xa1-\xa3\xb0-\xd7][\xa1-\xfe]/.test(character)) common++;
    if (/^[\xc9-\xd7]/.test(character)) lateAlphabet++;
  }
  // EUC-KR fills the same rows as common Chinese, but stops where pinyin reaches "r".
  const korean = total >= 12 && lateAlphabet === 0;
  return common >= 0.7 * total && !korean;
}

/** Western text has its accents singly, or a few together inside a word. */
function looksWestern(raw: string): boolean {
  if (/[\x81-\x83\x8d\x8f\x90\x9d]/.test(raw)) return false;
  for (const { 0: run, index } of raw.matchAll(/[\x80-\xff]{2,}/g)) {
    const neighbours = raw.charAt(index - 1) + raw.charAt(index + run.length);
    const inWord = run.length <= 3 && /[a-z]/i.test(neighbours);
    if (!inWord && !/^.?\xa0+.?$/.test(run)) return false;
  }
  return true;
}

function count(text: string, pattern: RegExp): number {
  let matches = 0;
  while (pattern.test(text)) matches++;
  return matches;
}

function refuse(bytes: Uint8Array, name: string, unicode = "utf-8"): never {
  const text = new TextDecoder(unicode).decode(bytes);
  return fail({
    code: "unknown-encoding",
    message: `This is not valid ${unicode.toUpperCase()}, and its encoding (GBK, Latin-1, another, or a mix) cannot be told for certain.`,
    fix: "Save it as UTF-8. For GBK: iconv -f GB18030 -t UTF-8",
    location: { file: name, line: count(text.slice(0, text.indexOf("\ufffd")), /\n/g) + 1 },
  });
}
