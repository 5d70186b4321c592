import { decodeHTMLStrict } from "entities/decode";
import { wordSet } from "./case.js";

/** Any other name in angle brackets is a placeholder or a type, as in `<id>` and `List<User>`. */
const INLINE = wordSet(
  "a abbr b big center code del em font i img ins kbd mark s samp small span strike strong sub sup td th tt u var",
);
const BLOCKS = wordSet(
  "blockquote br caption dd details div dl dt h1 h2 h3 h4 h5 h6 hr li ol p pre summary table tbody tfoot thead tr ul",
);
/** People leave out the end tags of these. */
const OFTEN_UNCLOSED = wordSet("br hr li p ul ol");

const MAY_HAVE_MARKUP = /[<@\r]|&#?\w+;|\]\(|data:/;
const CODE = /(```[^]*?```|`[^`\n]+`)/;
const UNSEEN = /<!--(?:(?!<!--)[^])*?-->|<(style|script)\b[^<>]*>[^<]*<\/\1>/gi;
const PICTURE = /!\[[^\]\n]{0,200}\]\([^()]*\)|\bdata:[\w/+.-]+;base64,[\w+/=]{64,}/g;
const ANCHOR = /<a\s[^<>]*?href=["']?(https?:[^\s"'<>]+)[^<>]*>([^<>]*)<\/a>/gi;
const LINK = /\[([^\]\n]{1,200})\]\(((?:https?:\/\/|#|\/)[^\s)[]*)\)/g;
const TAG = /<(\/?)([a-z][a-z\d]*)(\s[^<>]*|\/)?>/gi;
const JAVADOC_INLINE = /\{@(?:code|link|linkplain|literal)\s+#?([^{}]*)\}/g;
/** A line of its own, or the end of one. In the middle of a sentence, `@author` is a word. */
const BYLINE =
  /(?<=\n)[ \t*]{0,8}@(?:author|date)\b.*|(?<![\w@])@author\b[:： \t]{0,4}(?:by )?[^\s@]+(?: [A-Z]\w+){0,2}(?=[ \t]*(?:$|@))(?:[ \t]*@date\b.*)?|^@author\b[:： \t]{0,4}\S+/gim;

/**
 * A spec's description without what costs tokens and tells a model nothing: HTML, pictures, bylines
 * and the targets of links. Code in backticks stays as it is.
 */
export function plainText(text: string, { keepsLinks = false } = {}): string {
  if (!MAY_HAVE_MARKUP.test(text)) return text.trim();
  const closed = new Set(text.toLowerCase().match(/(?<=<\/)[a-z\d]+(?=\s*>)/g));
  const prose = (part: string): string =>
    decodeHTMLStrict(
      part
        .replace(UNSEEN, "")
        .replace(PICTURE, "")
        .replace(ANCHOR, (_all, url: string, label: string) => link(label, url, keepsLinks))
        .replace(LINK, (_all, label: string, url: string) => link(label, url, keepsLinks))
        .replace(TAG, (tag, end: string, name: string, rest?: string) =>
          inPlaceOf(tag, name, { isEnd: end !== "", hasRest: rest !== undefined }, closed),
        )
        .replace(JAVADOC_INLINE, "$1")
        .replace(BYLINE, ""),
    ).replace(/\u00a0+/g, " ");
  return text
    .replace(/\r\n?/g, "\n")
    .split(CODE)
    .map((part, index) => (index % 2 === 1 ? part : prose(part)))
    .join("")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

function link(label: string, url: string, keepsTarget: boolean): string {
  return keepsTarget && url.startsWith("http") && label !== url ? `${label} (${url})` : label;
}

function inPlaceOf(
  tag: string,
  given: string,
  { isEnd, hasRest }: { isEnd: boolean; hasRest: boolean },
  closed: ReadonlySet<string>,
): string {
  const name = given.toLowerCase();
  if (!INLINE.has(name) && !BLOCKS.has(name)) return tag;
  // Alone, `<table>` or `<code>` is a placeholder, and `<P>` a type's parameter.
  const isLeftOpen = OFTEN_UNCLOSED.has(name) && given !== "P";
  if (!closed.has(name) && !isLeftOpen && !(hasRest && /[=/]/.test(tag))) return tag;
  if (name === "li") return isEnd ? "" : "\n- ";
  if (name === "td" || name === "th") return isEnd ? " | " : "";
  if (name === "tr") return isEnd ? "" : "\n| ";
  if (name === "sup") return isEnd ? "" : "^";
  // What is struck out no longer holds, so it must not read as the rest does.
  if (["del", "s", "strike"].includes(name)) return "~~";
  return BLOCKS.has(name) ? "\n" : "";
}
