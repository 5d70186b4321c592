const WORD = "([A-Za-z][A-Za-z-]{1,19})";
const KNOWN = "(Bearer|Token|JWT|Api-?Key|SSWS|Bot|Key)";
const OPEN = "[\"'`“‘「]";
const CLOSE = "[\"'`”’」]";
/** What stands for the key in an example, after any name such as PagerDuty's `token=`. */
const BLANK = String.raw`(\w+=)?(?:[<{[$]|&lt;|your[_-]|xxx|\w*\d\w{4})`;

const WAYS_TO_SAY = [
  String.raw`Authorization: ?${WORD} ${BLANK}`,
  String.raw`(?:^|${OPEN}|[:：,，] ?)${KNOWN} ${BLANK}`,
  String.raw`\b(Bearer)(?: ?\+? ?[<{[]| scheme| ?prefix| ?前缀| followed by)`,
  String.raw`${OPEN}${WORD} ?${CLOSE},? ?(?:followed by a space|\[space\]|and a space)`,
  String.raw`(?:prefix|prepend|precede|前缀|加上|带有).{0,24}?(?:${OPEN}|(?=Bearer))${KNOWN}\b(?!-)`,
  String.raw`${OPEN}${KNOWN} ?${CLOSE} ?(?:prefix|前缀)`,
].map((source) => new RegExp(source, "gi"));
const DENIAL = /\b(?:no|not|without|omit|never)\b|n't|不|无需|无须|勿/i;

/**
 * What a scheme's description says goes before a key, such as `Token `. A wrong prefix would spoil a
 * key that works, so there is none where the text names several, or denies one.
 */
export function describedPrefix(description: string, header: string): string | undefined {
  // Another header's description may be telling of an alternative.
  if (!/authorization/i.test(header) && /authorization\b/i.test(description)) return undefined;
  const sentences = description.slice(0, 2000).split(/\.\s|[。\n]/);
  const found = sentences.flatMap((sentence) =>
    WAYS_TO_SAY.flatMap((pattern) => [...sentence.matchAll(pattern)]).map(([, word, name = ""]) =>
      DENIAL.test(sentence) ? "" : `${word} ${name}`,
    ),
  );
  const isAgreed = found.every((each) => each.toLowerCase() === found[0]?.toLowerCase());
  return (isAgreed && found[0]) || undefined;
}
