// The patterns in mcp.yaml find an ID number that is written correctly. OCR also splits one,
// wraps it and misreads it, so here any long run of digits is hidden unless it is something else.

/** An ID number has 15 or 18 digits. This leaves room for several to be lost. */
const LONG = 10;

/** A digit, or what OCR takes one for. */
const DIGIT = /[\p{Nd}OoQDIil|ZzSsBbgq〇]/gu;

const WORD = String.raw`[A-Za-z]*\p{Nd}[A-Za-z\p{Nd}]*|\b[OoQDIlZSB]+\b`;

/** Two stray characters of any kind, or a smudge that was read as punctuation or strokes. */
const GAP = String.raw`\s*(?:(?:\S\s*){0,2}?|(?:[\p{P}\p{S}一口]\s*){3,6})`;

const RUN = new RegExp(String.raw`(?:${WORD})(?:${GAP}(?:${WORD}))*(?: ?[Xx]\b)?`, "gu");

const OTHER_NUMBERS = [
  /(?:19|20)\d\d[-/.年]\d\d?[-/.月]\d\d?/, // a date
  /\d\d?:\d\d(?::\d\d)?/, // a time
  /1\d\d ?\d{4} ?\d{4}/, // a mobile number
  /PA\d{4}-\d{6}/, // a policy
  /\d{1,6}\.\d{1,2}/, // an amount or a measurement
];
const OTHER_NUMBER = new RegExp(
  String.raw`(?<!\w)(?:${OTHER_NUMBERS.map(({ source }) => source).join("|")})(?!\w)`,
  "g",
);

const LABEL = String.raw`(?:身 ?份 ?[证号]|证 ?件)[ 号码]*|\bID(?: card)?(?: No| number)?\b`;

/** Whatever follows the label, however badly it was read, as far as the next Chinese word. */
const LABELLED = new RegExp(
  String.raw`((?:${LABEL})[ .:：]*)([^\s:：\p{sc=Han}](?:(?!\p{sc=Han}{2}).)*)`,
  "gu",
);

/** Hides what may be an ID number, and keeps the line breaks. In doubt, it hides. */
export function hideIdNumbers(text: string): string {
  return text
    .replace(RUN, (run) => (mayBeIdNumber(run) ? run.replace(/.+/g, "[redacted]") : run))
    .replace(LABELLED, (field, label: string, value: string) =>
      countDigits(value.replaceAll("[redacted]", "")) > 0 ? `${label}[redacted]` : field,
    );
}

function mayBeIdNumber(run: string): boolean {
  // A birth date or a mobile number can also be read into an ID number, so what is left counts.
  return countDigits(run) >= LONG && countDigits(run.replace(OTHER_NUMBER, "")) > 3;
}

function countDigits(text: string): number {
  return text.match(DIGIT)?.length ?? 0;
}
