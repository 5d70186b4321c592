import { ACTIONS } from "../../runtime/features/search/ranking/vocabulary/actions.js";
import { BUSINESS } from "../../runtime/features/search/ranking/vocabulary/business.js";
import { PLAIN_VERBS } from "../../runtime/features/search/ranking/vocabulary/grammar.js";
import { SOFTWARE } from "../../runtime/features/search/ranking/vocabulary/software.js";

const CHINESE = /\p{Script=Han}+/gu;

let english: Map<string, string> | undefined;

/** Each Chinese word of the search vocabulary, with the first English word of the same meaning. */
function readVocabulary(): Map<string, string> {
  const glossary = new Map([["列表", "list"]]);
  const lines = [
    ...Object.values(PLAIN_VERBS),
    ...[ACTIONS, SOFTWARE, BUSINESS].join("").split("\n"),
  ];
  // A line with an arrow only suggests.
  for (const line of lines.filter((each) => !each.includes(">"))) {
    const first = /^\s*([a-z ]+),/.exec(line)?.[1];
    for (const word of line.match(CHINESE) ?? [])
      if (first && !glossary.has(word)) glossary.set(word, first);
  }
  return glossary;
}

/** Puts English for each run of Chinese that is known in full. A part alone could mean the opposite. */
export function glossed(text: string): string {
  return text.replace(CHINESE, (run) => ` ${translate(run)?.join(" ") ?? run} `);
}

function translate(run: string): string[] | undefined {
  english ??= readVocabulary();
  const words: string[] = [];
  for (let rest = run; rest !== "";) {
    let length = rest.length;
    while (length > 0 && !english.has(rest.slice(0, length))) length--;
    if (length === 0) return undefined;
    words.push(english.get(rest.slice(0, length)) ?? "");
    rest = rest.slice(length);
  }
  return words;
}
