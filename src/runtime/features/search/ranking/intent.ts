import { ACTIONS, entriesFor, isStopWord } from "./thesaurus.js";
import { isChinese } from "../../../../base/lexicon/lexicon.js";

export type Action = (typeof ACTIONS)[number];

const verbs = new Map<string, Action[]>();
for (const action of ACTIONS)
  for (const verb of entriesFor(`search.${action}`, `search.other.${action}`))
    verbs.set(verb, [...(verbs.get(verb) ?? []), action]);

const plainVerbs = entriesFor(...ACTIONS.map((action) => `search.${action}` as const));
const questions = entriesFor("search.question");
const commands = entriesFor("search.command");
const openers = entriesFor("search.opener");
const determiners = entriesFor("search.determiner");

const OTHER_WRITE = 0.6;
const WRONG_WAY = 0.45;
const UNASKED_DELETE = 0.45;
const UNASKED_WRITE = 0.85;

export function isPlainVerb(word: string): boolean {
  return plainVerbs.has(word);
}

export function actionsOfVerb(word: string): Action[] {
  return verbs.get(word) ?? [];
}

/** What a query wants done. Empty when it does not say. */
export function intentOf(words: string[]): Action[] {
  const start = words.findIndex((word) => !openers.has(word));
  const [first = "", second = ""] = words.slice(start);
  if (questions.has(first)) return ["read"];
  if (words.some(isChinese)) return chineseIntent(words);
  if (verbs.has(first)) return actionsOfVerb(first);
  if (isStopWord(first) || !determiners.has(second)) return actionsOfVerb(words.at(-1) ?? "");
  return first.startsWith("un") ? ["delete", "update"] : ["create", "update"];
}

/** The object or the reason often comes first, as in 把订单取消, so a verb counts wherever it stands. */
function chineseIntent(words: string[]): Action[] {
  const [first = []] = words.map(actionsOfVerb);
  if (first.length > 0 && isPlainVerb(words[0] ?? "")) return first;
  if (words.some((word) => isChinese(word) && questions.has(word))) return ["read"];
  const said = words.flatMap(actionsOfVerb);
  const changes = said.filter((action) => action !== "read");
  const isCommand = words.some((word) => commands.has(word));
  // 看 and 查 are parts of so many phrases that a change outranks them.
  if (changes.length > 0) return [...new Set(words.some(isReadingVerb) ? said : changes)];
  return said.length === 0 && isCommand ? ["create", "update"] : said.slice(0, 1);
}

function isReadingVerb(word: string): boolean {
  return word.length > 1 && actionsOfVerb(word).includes("read");
}

/** How well a tool that does `done` suits a query that wants `wanted`, from 0 to 1. */
export function fitOf(wanted: Action[], done: Action[]): number {
  const reads = done.includes("read");
  if (wanted.some((action) => done.includes(action))) return 1;
  if (done.length === 1 && done[0] === "delete") return UNASKED_DELETE;
  if (wanted.length === 0) return reads ? 1 : UNASKED_WRITE;
  return reads || wanted.includes("read") ? WRONG_WAY : OTHER_WRITE;
}
