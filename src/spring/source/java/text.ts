import { decodeHTMLStrict } from "entities/decode";
import type { Javadoc } from "../syntax.js";

const LITERAL_OR_COMMENT =
  /("""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|\/\/.*|\/\*[\s\S]*?\*\//g;

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f", s: " " };

/** Keeps line breaks, so that a line number still means the same. */
export function withoutComments(code: string): string {
  return code.replace(
    LITERAL_OR_COMMENT,
    (match, literal?: string) => literal ?? match.replace(/[^\n]+/g, " "),
  );
}

/** The value of a string literal, a text block or a character literal. */
export function unquote(literal: string): string {
  const text = literal.startsWith('"""') ? dedent(literal.slice(3, -3)) : literal.slice(1, -1);
  return text.replace(
    /\\(?:u+([\da-fA-F]{4})|([0-3]?[0-7]{1,2})|([\s\S]))/g,
    (_, hex?: string, octal?: string, other: string = "") => {
      if (hex) return String.fromCharCode(parseInt(hex, 16));
      if (octal) return String.fromCharCode(parseInt(octal, 8));
      return other === "\n" ? "" : (ESCAPES[other] ?? other);
    },
  );
}

function dedent(block: string): string {
  const lines = block.split(/\r?\n/).slice(1);
  const counted = lines.filter((line, index) => line.trim() !== "" || index === lines.length - 1);
  const indent = Math.min(...counted.map((line) => line.length - line.trimStart().length));
  return lines.map((line) => line.slice(indent).trimEnd()).join("\n");
}

export function parseJavadoc(comment: string): Javadoc {
  const body = comment
    .slice(3, -2)
    .replace(/\*+$/, "")
    .replace(/^[ \t]*\*+ ?/gm, "");
  const [text = "", ...blocks] = `\n${body}`.split(/\n\s*@(?=[A-Za-z])/);
  const links = Array.from(
    body.matchAll(/@(?:link(?:plain)?|see)\s+([\w.]+)/g),
    ([, name = ""]) => name,
  );
  const doc: Javadoc = { text: plainText(text), params: new Map(), links, deprecated: false };
  for (const block of blocks) {
    const [, tag = "", rest = ""] = /^(\w+)[:：]?\s*([\s\S]*)/.exec(block) ?? [];
    if (tag === "param") {
      const [, name = "", about = ""] = /^(\S*)\s*([\s\S]*)/.exec(rest) ?? [];
      doc.params.set(name, plainText(about));
    } else if (tag === "return") doc.returns = plainText(rest);
    else if (tag === "deprecated") doc.deprecated = true;
    // Not a standard tag, but many IDE templates put the whole text under it.
    else if (tag.toLowerCase() === "description") doc.text ||= plainText(rest);
  }
  return doc;
}

function plainText(html: string): string {
  return html
    .replace(/\{@inheritDoc\}/g, "")
    .replace(/<(?:p|br|li)\s*\/?>/gi, "\n")
    .replace(/<\/?(?:p|a|b|i|em|strong|code|pre|tt|ul|ol|li|h\d)(?:\s[^>]*)?>/g, "")
    .replace(/\{@\w+\s+#?((?:[^{}]|\{[^{}]*\})*)\}/g, "$1")
    .replace(/&#?\w+;/g, (entity) => decodeHTMLStrict(entity))
    .replace(/[ \t\r\xa0]+/g, " ")
    .replace(/ ?\n ?/g, "\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
