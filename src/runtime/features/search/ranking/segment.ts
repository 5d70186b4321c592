import { isKnown } from "./thesaurus.js";
import { wordsInAnyScript } from "../../../../base/case.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";
import { stem } from "./words.js";

const LONGEST_CHINESE = 5;
const LONGEST_PHRASE = 4;

let segmenter: Intl.Segmenter | undefined;

/** The words of a text, English in the singular and Chinese cut apart. */
export function segment(text: string): string[] {
  return wordsInAnyScript(text).flatMap((word) =>
    isChinese(word) ? cutChinese(word) : stem(word),
  );
}

/** Joins the words of each phrase that the vocabulary has, such as `sign in`. */
export function joinPhrases(words: string[]): string[] {
  const joined: string[] = [];
  for (let start = 0; start < words.length;) {
    const length = longestKnown(words, start, LONGEST_PHRASE, " ") ?? 1;
    joined.push(words.slice(start, start + length).join(" "));
    start += length;
  }
  return joined;
}

/** The vocabulary goes first, because the general dictionary cuts trade words such as 下单 in two. */
function cutChinese(run: string): string[] {
  const characters = Array.from(run);
  const words: string[] = [];
  let unknown = "";
  for (let start = 0; start < characters.length;) {
    const length = longestKnown(characters, start, LONGEST_CHINESE, "");
    if (length === undefined) {
      unknown += characters[start++];
      continue;
    }
    words.push(...byDictionary(unknown), characters.slice(start, start + length).join(""));
    unknown = "";
    start += length;
  }
  return [...words, ...byDictionary(unknown)];
}

function byDictionary(text: string): string[] {
  if (text.length < 2) return text ? [text] : [];
  segmenter ??= new Intl.Segmenter("zh", { granularity: "word" });
  return Array.from(segmenter.segment(text), (part) => part.segment);
}

function longestKnown(
  parts: string[],
  start: number,
  most: number,
  joint: string,
): number | undefined {
  for (let length = Math.min(most, parts.length - start); length > 1; length--)
    if (isKnown(parts.slice(start, start + length).join(joint))) return length;
  return undefined;
}
