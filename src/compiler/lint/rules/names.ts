import { words } from "../../../base/case.js";
import { chineseFor, hasUse, wordsFor } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import type { Server } from "../../plan/server.js";
import { about, type RawFinding } from "../finding.js";

const GENERIC_CHINESE = new RegExp(chineseFor("lint.generic"), "g");

function isGenericWord(word: string): boolean {
  return hasUse(word.replace(/\d+$/, ""), "lint.generic") || /^[a-z]?\d*$/.test(word);
}

/** The English words of a text that name a subject, in the singular. */
export function subjectWords(text: string): string[] {
  return words(text)
    .filter((word) => !isGenericWord(word))
    .map(singular);
}

/** The letters of a text in scripts other than Latin. */
export function otherLetters(text: string): string {
  return text.replace(/[\p{Script=Latin}\P{L}]+/gu, "");
}

/** The same, less the Chinese words that name no subject. */
export function otherSubject(text: string): string {
  return otherLetters(text.replace(GENERIC_CHINESE, ""));
}

const SAME_VERBS = new Map(
  (["get", "create", "update", "delete"] as const).flatMap((verb) =>
    wordsFor(`lint.${verb}`).map((word) => [word, verb] as const),
  ),
);

/** Words that are ignored when names are compared. */
const PADDING = /^(?:a|an|the|info|data|details?|\d*)$/;

/** A counter, as in `get_user_2` or `create_order1`, and not the digits of `v2`, `sha256` or `oauth2`. */
const COUNTER = /(?:_|(?<=[a-z]{4})(?<!oauth|http|pkcs))\d$/;

export function* checkNames({ tools }: Server): Iterable<RawFinding> {
  const owners = new Map<string, string>();
  for (const tool of tools) {
    const parts = tool.name.split("_");
    const keys = similarityKeys(tool.name);
    const rival = keys.map((key) => owners.get(key)).find(Boolean);
    for (const key of keys) if (!owners.has(key)) owners.set(key, tool.name);

    if (parts.every(isGenericWord)) {
      yield about(tool, {
        code: "meaningless-name",
        message: "is a name that does not say what the tool acts on.",
        fix: "Rename it to a verb and a noun, such as cancel_order.",
      });
    } else if (rival !== undefined) {
      yield about(tool, {
        code: "confusable-name",
        message: `is easily confused with ${rival}.`,
        fix: "Put what differs in the names, such as get_order_by_id and list_orders, or keep only one.",
      });
    } else if (COUNTER.test(tool.name)) {
      yield about(tool, {
        code: "meaningless-name",
        message: "is a name that ends in a number, which tells a model nothing.",
        fix: "Replace the number with the word that sets this tool apart.",
      });
    }
  }
}

/** Two names that share one of these differ only in a synonym, a plural, word order or a number. */
function similarityKeys(name: string): string[] {
  const parts = name
    .replace(COUNTER, "")
    .split("_")
    .filter((word) => !PADDING.test(word));
  const verbs = parts.flatMap((word) => SAME_VERBS.get(word) ?? []);
  const others = parts.filter((word) => !SAME_VERBS.has(word));
  return [`${verbs.join("")}:${others.join("")}`, parts.map(singular).join("")];
}
