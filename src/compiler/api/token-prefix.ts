const WORD = "([A-Za-z][A-Za-z-]{1,19})";
const OPEN = "[\"'`“‘「]";
const CLOSE = "[\"'`”’」]";
/** What stands for the token in an example: `<key>`, `{token}`, `$TOKEN`, `YOUR_KEY`, `xxx` or a sample. */
const BLANK = String.raw`(?:[<{[$]|&lt;|YOUR|[xX]{3}|\w*\d\w{4}|\w*(?:[tT]oken|TOKEN|[kK]ey|KEY)\b${CLOSE})`;
const KNOWN = "(Bearer|Token|JWT|Api-?Key)";

/** Each finds the word, and then perhaps a name such as PagerDuty's `token=`. */
const WAYS_TO_SAY = [
  new RegExp(String.raw`(?:[Aa]uthorization: ?|(?<!\w)${OPEN})${WORD} (\w+=)?${BLANK}`, "g"),
  new RegExp(String.raw`\b(Bearer|Token|JWT) ()[<{[]`, "g"),
  new RegExp(`${OPEN}${WORD} ?${CLOSE},? ?(?:followed by a space|\\[space\\]|and a space)`, "gi"),
  new RegExp(`(?:prefix|prepend|precede|前缀|加上|带有).{0,24}?(?:${OPEN}|(?=Bearer))${KNOWN}\\b(?!-)`, "gi"),
  new RegExp(String.raw`\b${KNOWN} ?${CLOSE}? ?(?:prefix|前缀)`, "gi"),
  /\b(Bearer) scheme/gi,
];
const DENIAL = /\b(?:no|not|without|omit|never)\b|n't|不|无需|无须|勿/i;

/**
 * What a scheme's description says goes before a key, such as `Token `. A wrong prefix would spoil a
 * key that works, so there is none where the text names several, or denies one.
 */
export function describedPrefix(description: string, header: string): string | undefined {
  // Another header's description may be telling of an alternative.
  if (!/authorization/i.test(header) && /authorization\b(?! header using)/i.test(description)) return undefined;
  const sentences = description.slice(0, 2000).split(/\.\s|[。\n]/);
  const found = sentences.flatMap((sentence) =>
    WAYS_TO_SAY.flatMap((pattern) => [...sentence.matchAll(pattern)]).map(([, word, name = ""]) =>
      DENIAL.test(sentence) ? "" : `${word} ${name}`,
    ),
  );
  const isAgreed = found.every((each) => each.toLowerCase() === found[0]?.toLowerCase());
  return (isAgreed && found[0]) || undefined;
}
