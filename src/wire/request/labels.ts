import { charsetOf, isDefaultCharset } from "../charset.js";
import { isXmlType } from "../media-type.js";

export interface LabelledText {
  /** Its `charset`, if it has one, is what the text must be encoded in. */
  mediaType: string;
  text: string;
}

const DECLARATION = /^\s*<\?xml\s[^>]*?(?:\sencoding\s*=\s*["']([\w-]+)["'][^>]*)?\?>/;

/** The label's charset, unless it is UTF-8. */
export function otherCharsetOf(mediaType: string): string | undefined {
  const charset = charsetOf(mediaType);
  return /^utf-?8$/i.test(charset ?? "utf-8") ? undefined : charset;
}

/**
 * Settles the charset of a text. Frameworks write Latin-1 or ASCII into a spec by default, so
 * `content` that does not fit them goes in UTF-8, and says so.
 */
export function labelled(declared: string, text: string, content = text): LabelledText {
  const own = isXmlType(declared) ? DECLARATION.exec(text) : undefined;
  const stated = charsetOf(declared) ?? own?.[1];
  const beyond = /ascii/i.test(stated ?? "") ? /\P{ASCII}/u : /[^\0-\xff]/;
  const charset = stated && isDefaultCharset(stated) && beyond.test(content) ? "utf-8" : stated;
  const isUtf8 = /^utf-?8$/i.test(charset ?? "utf-8");
  const keepsLabel = isUtf8
    ? otherCharsetOf(declared) === undefined
    : charsetOf(declared) === charset;
  const mediaType = keepsLabel ? declared : withCharset(declared, charset ?? "utf-8");

  // An XML parser may go by the declaration alone, so that must agree with the label.
  const agrees = own?.[1] === undefined ? isUtf8 : own[1].toLowerCase() === charset?.toLowerCase();
  if (!isXmlType(declared) || agrees) return { mediaType, text };
  const declaration = `<?xml version="1.0" encoding="${charset}"?>`;
  return { mediaType, text: declaration + text.slice(own?.[0].length) };
}

/** As `labelled`. Servlet containers read text that names no charset as ISO-8859-1, so it names one. */
export function labelledText(declared: string, text: string): LabelledText {
  const result = labelled(declared, text);
  if (!/\P{ASCII}/u.test(text) || charsetOf(result.mediaType) !== undefined) return result;
  return { ...result, mediaType: withCharset(result.mediaType, "utf-8") };
}

export function withCharset(mediaType: string, charset: string): string {
  return charsetOf(mediaType) === undefined
    ? `${mediaType}; charset=${charset}`
    : mediaType.replace(/charset\s*=[^;]*/i, `charset=${charset}`);
}
