import type { NameRules } from "../../../contract/field-names.js";
import type { Span } from "./spans.js";

const OPENING_TAG = /<([\p{L}_][^\s<>/]*)(\s[^<>]*)?>/gu;
const NAMING_ATTRIBUTE = /\b(?:name|key|field|id)=["']([^"']*)["']/g;
const VALUE_ATTRIBUTE = /\b(?:value|content)=(["'])(.*?)\1/ds;

/** The content of `<idCard>`, and the content or value of `<field name="idCard">`. */
export function elementSpans(text: string, rules: NameRules): Span[] {
  if (!text.includes("<")) return [];
  const spans: Span[] = [];
  const unclosed = new Set<string>();
  for (const match of text.matchAll(OPENING_TAG)) {
    const [tag, name = "", attributes = ""] = match;
    if (match.index < (spans.at(-1)?.end ?? 0)) continue;
    const names = [name, ...[...attributes.matchAll(NAMING_ATTRIBUTE)].map(([, n = ""]) => n)];
    if (!names.some((each) => rules.matches(each))) continue;
    const value = VALUE_ATTRIBUTE.exec(tag)?.indices?.[2];
    if (value) spans.push({ start: match.index + value[0], end: match.index + value[1] });
    if (tag.endsWith("/>") || unclosed.has(name)) continue;
    const start = match.index + tag.length;
    const end = text.indexOf(`</${name}>`, start);
    if (end > start) spans.push({ start, end });
    else if (end < 0) unclosed.add(name);
  }
  return spans;
}
