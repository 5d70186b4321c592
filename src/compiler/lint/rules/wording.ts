import { words } from "../../../base/case.js";
import { chineseFor, hasUse, wordsFor } from "../../../base/lexicon/lexicon.js";
import { oneLine } from "../../../base/line.js";
import { singular } from "../../../base/singular.js";
import type { Server, ToolPlan } from "../../plan/server.js";
import { about, type RawFinding } from "../finding.js";

const GENERIC_CHINESE = new RegExp(chineseFor("lint.generic"), "g");

function isGenericWord(word: string): boolean {
  return hasUse(word.replace(/\d+$/, ""), "lint.generic") || /^[a-z]?\d*$/.test(word);
}

/** The English words of a text that name a subject, in the singular. */
function subjectWords(text: string): string[] {
  return words(text)
    .filter((word) => !isGenericWord(word))
    .map(singular);
}

/** The letters of a text in scripts other than Latin. */
function otherLetters(text: string): string {
  return text.replace(/[\p{Script=Latin}\P{L}]+/gu, "");
}

/** The same, less the Chinese words that name no subject. */
function otherSubject(text: string): string {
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

/** No description longer than this is called vague. */
const LONGEST_VAGUE = 80;
const FEW_WORDS = 4;
const GENERATED_NOTES =
  /\n\n(?:The body requires: |Give only the fields to change|Deprecated\.|Requires: ).*$/;
const PLACEHOLDER = /^\W*(?:TODO|TBD|FIXME|[Ll]orem ipsum)\b/;
const UNDESCRIBED = { code: "missing-description", message: "has no description." };
const FIX = "Write a `description` that says what it does, when to use it and what it returns.";

export function* checkDescriptions(server: Server): Iterable<RawFinding> {
  const owners = new Map<string, string>();
  for (const tool of server.tools) {
    const text = ownText(tool);
    const flaw = flawOf(text, tool.name);
    const quoted = `"${oneLine(text).slice(0, LONGEST_VAGUE)}"`;
    const say = (code: string, message: string, more = {}): RawFinding =>
      about(tool, { at: ["description"], code, message, fix: FIX, ...more });
    if (text === "") yield say(UNDESCRIBED.code, UNDESCRIBED.message);
    else if (flaw === "vague")
      yield say("vague-description", `has a vague description: ${quoted}.`);
    else if (flaw === "thin") {
      const message = `has a description that adds little to its name: ${quoted}.`;
      yield say("thin-description", message, { severity: "info" });
    } else if (owners.has(text)) {
      const fix = "Say in each `description` when to choose it over the other, or remove one.";
      yield say("duplicate-description", `has the same description as ${owners.get(text)}.`, {
        fix,
      });
    } else owners.set(text, tool.name);
  }

  for (const section of ["resources", "prompts"] as const) {
    for (const entry of server[section]) {
      if (entry.description && entry.description !== entry.operation?.source.route) continue;
      const fix = "Write a `description`: people choose resources and prompts by it.";
      yield about(entry, { ...UNDESCRIBED, fix }, section);
    }
  }
}

/** What an author wrote, without what the generator adds or falls back on. */
function ownText({ name, listing, operation }: ToolPlan): string {
  const { description, title } = listing.definition;
  const source = operation?.source;
  if (!source) {
    const isFallback = description === title && words(title).join("_") === name;
    return isFallback ? "" : description;
  }
  const said = description.replace(GENERATED_NOTES, "");
  return said === source.route ? "" : said;
}

function flawOf(text: string, name: string): "vague" | "thin" | undefined {
  if (PLACEHOLDER.test(text)) return "vague";
  if (text.length > LONGEST_VAGUE) return undefined;
  const subject = subjectWords(text);
  // A Chinese word is about two characters: 查询用户 says as little as "Get user".
  const letters = otherLetters(text).length;
  const length = letters > 0 ? letters / 2 + words(text).length : text.split(/\s+/).length;
  const otherWords = otherSubject(text).length / 2;
  if (subject.length + otherWords === 0 || length <= 2) return "vague";
  const named = new Set(subjectWords(name));
  const addsNothing = otherWords <= 1 && subject.every((word) => named.has(word));
  return addsNothing && length <= FEW_WORDS ? "thin" : undefined;
}
