import type { NameRules } from "../../../contract/field-names.js";
import { endsInMaskedName } from "./pairs.js";
import type { Span } from "./spans.js";

const LONG_NUMBER = /\d{6}[\w-]*/g;
const MAX_PREFIX_LENGTH = 16;
const MAX_LABEL_LENGTH = 160;
const MAX_LINKS = 3;
/** Punctuation and inline markup. A line break counts only beside a tag: in CSV it starts a record. */
const GAP =
  /(?:[ \t\u3000"'`“‘「【（([*#/:：]|&nbsp;|<\/?(?:d[td]|span|label|div|p|b|strong|name|key|value)\b[^<>]*>(?:\r?\n\t*(?= *<))?)+$/i;
const LINK = /(?: (?:is|was|number|no\.?)|[为是码])$/i;

/** A long number that follows a masked name with no `:` or `=`, as in `no one has idCard 1101…`. */
export function labelledSpans(text: string, rules: NameRules): Span[] {
  const spans: Span[] = [];
  LONG_NUMBER.lastIndex = 0;
  for (let match = LONG_NUMBER.exec(text); match; match = LONG_NUMBER.exec(text)) {
    let start = match.index;
    // A passport or policy number starts with letters.
    while (match.index - start < MAX_PREFIX_LENGTH && /[\w+-]/.test(text.charAt(start - 1)))
      start--;
    const before = text.slice(Math.max(start - MAX_LABEL_LENGTH, 0), start);
    if (isLabel(before, rules)) spans.push({ start, end: LONG_NUMBER.lastIndex });
  }
  return spans;
}

function isLabel(before: string, rules: NameRules): boolean {
  let label = before;
  for (let links = 0; label !== "" && links <= MAX_LINKS; links++) {
    label = label.replace(GAP, "");
    if (/\p{L}/u.test(label.slice(-1)) && endsInMaskedName(label, rules)) return true;
    if (!LINK.test(label)) return false;
    label = label.replace(LINK, "");
  }
  return false;
}
