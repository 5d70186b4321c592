// Which writes update a record, and what becomes of the fields that they leave out.
import { words } from "../../../base/case.js";
import { chineseFor, hasUse, type WordUse } from "../../../base/lexicon/lexicon.js";
import { memoize } from "../../../base/lazy.js";
import { singular } from "../../../base/singular.js";
import { isFormType } from "../../../wire/media-type.js";
import type { Api, ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas } from "../../api/schema/schema.js";
import { type Inference, inferred } from "../inference.js";
import { idWords, segments } from "../words/words.js";
import {
  fieldSlots,
  idField,
  isSingleton,
  keyParameter,
  type KeyedOperation,
  subjectOf,
} from "./keys.js";
import type { FoundRead } from "./reads.js";

const [UPDATES, SAVES, CREATES, ACTS, SETTINGS] = (
  ["update", "save", "create", "action", "singleton"] as const
).map((use) => chineseFor(`edit.${use}`));
const CHINESE = {
  updates: new RegExp(`^${UPDATES}|^(?!.*(?:查询|列表|分页|历史|日志|申请|检查)).*${UPDATES}`),
  onlyUpdates: new RegExp(`^${UPDATES}|^${SAVES}|^(?!批量).*(?:${UPDATES}|${SAVES})$`),
  saves: new RegExp(`${SAVES}|${CREATES}[或/和]${UPDATES}`),
  creates: new RegExp(`^${CREATES}(?![或/和])`),
  mayCreate: new RegExp(`${CREATES}[或/和、]|[或/和、则]${CREATES}`),
  // 支付配置 names a record.
  acts: new RegExp(`${ACTS}(?!.*(?:${SETTINGS}|规则|信息)$)`),
};

const LEFT_OUT = String.raw`\b(?:not (?:provided|given|specified|supplied|included|passed|sent)|omit\w*|left out|unspecified)\b[^.]{0,60}`;
const SAYS_SELECTIVE = [
  new RegExp(
    `${LEFT_OUT}\\b(?:unchanged|untouched|not (?:be )?(?:changed|modified|updated)|(?<!not |not be )(?:kept|preserved|retained))`,
    "i",
  ),
  /\bonly (?:the )?(?:(?:provided|given|specified|supplied) (?:fields|properties|attributes)|(?:fields|properties|attributes) (?:that are )?(?:provided|given|specified|supplied))\b[^.]{0,30}\b(?:updated|changed|modified)/i,
  /^partial(?:ly)? updates?\b|^(?:部分|局部)(?:更新|修改)|[只仅](?:更新|修改)(?:传入|非空)|(?:不传|未传).{0,12}(?:不修改|不更新|不变)/i,
];
const SAYS_REPLACING = [
  /^(?:replace|overwrite)s?\b|\bfull(?:y)? (?:replace|update)/i,
  /\b(?:replac|overwrit)(?:es?|ing) (?:the (?:whole|entire|full|stored|existing)|all (?:its |the )?(?:fields|properties))\b/i,
  /\b(?:(?:whole|entire|stored|existing) \w+|all (?:fields|properties)) (?:is|are|will be) (?:replaced|overwritten)/i,
  new RegExp(`${LEFT_OUT}(?<!not |not be )\\b(?:cleared|emptied|erased|reset|set to null)`, "i"),
  /(?:全量|整体|整条)(?:更新|修改|覆盖|替换|保存)|^(?:覆盖|替换)|覆盖(?:保存|原有)|(?:不传|未传).{0,12}(?<!不|不会|不会被)(?:清空|置空)/,
];

/** What an update does with the record. */
export interface Update {
  /** Whether it empties the fields that are left out. */
  replaces: Inference;
  /** It creates a record when it is given no id. */
  isUpsert?: boolean;
}

export function takesRecord(write: KeyedOperation, schemas: NamedSchemas): boolean {
  const { body } = write.source;
  const kind = body ? resolve(body.schema, schemas).kind : "";
  return fieldSlots(write).length > 0 || ["object", "any", "union"].includes(kind);
}

/** As `updateOf`, once the write's slots and its read are known. */
export function updateWith(api: Api, write: KeyedOperation, read?: FoundRead): Update | undefined {
  const { source } = write;
  const isReadBack = read?.fields && subjectOf(read.source).join() === subjectOf(source).join();
  const update = updateOf(api, source, isReadBack);
  // What is saved with no id, and is not the only one of its kind, is a new record.
  const isNamed = keyParameter(write) ?? idField(write) ?? read?.keys.size;
  const isNew = update?.isUpsert && !isNamed && !isSingleton(source);
  if (isNew && !says(source, SAYS_REPLACING)) return undefined;
  // A body with a branch and a message makes a commit, whose other fields are options and are not stored.
  const has = (name: RegExp): boolean => write.slots.some((it) => name.test(it.wireName ?? ""));
  return [/^branch$/, /^(?:commit_)?message$/, /^content$/].every(has) ? undefined : update;
}

/**
 * Undefined for a write that is no update, such as a POST that creates or an action that happens to
 * be a PUT. `isReadBack` says that a read of the same subject gives the fields that it takes.
 */
export function updateOf(api: Api, write: ApiOperation, isReadBack = false): Update | undefined {
  const { method, update, summary = "" } = write;
  if (!["PUT", "PATCH", "POST"].includes(method)) return undefined;
  const saysReplacing = says(write, SAYS_REPLACING);
  const saves = names(write, "edit.save") || CHINESE.saves.test(summary);
  const updates = names(write, "edit.update") || CHINESE.updates.test(summary);
  const isSaid = method !== "POST" || saysReplacing || updates;
  const isAtRecord = write.path.endsWith("}");
  const mayStore = saves || update !== undefined || (isReadBack && isAtRecord);
  if (!isSaid && (!mayStore || saysCreating(write))) return undefined;
  const mayCreate = (saves && !updates) || saysUpsert(write, saves) || (!isSaid && !isAtRecord);
  const isUpsert = method === "POST" && mayCreate;

  if (update) {
    const answer = update.kind === "replacing" ? "yes" : "no";
    const verb = answer === "yes" ? "stores every field" : "skips what is left out";
    return { replaces: inferred(answer, "source", `${update.subject} ${verb}`), isUpsert };
  }
  // The query of a PUT holds options, unless something shows that it holds the record.
  const takesOptions = !write.body && !updates && !isAtRecord;
  if (!(isReadBack && method === "PUT") && (takesOptions || isAction(write))) return undefined;
  if (saysSelective(write))
    return { replaces: inferred("no", "words", "it says that it keeps what is left out") };
  if (saysReplacing)
    return { replaces: inferred("yes", "words", "it says that it replaces"), isUpsert };
  if (method === "PATCH") return { replaces: inferred("no", "spec", "it is a PATCH") };
  if (method === "PUT") return { replaces: inferred("yes", "spec", "it is a PUT") };
  if (postsForm(write) && selectiveFormApis(api).has(write.api))
    return {
      replaces: inferred("no", "words", "this API says that its forms keep what is left out"),
    };
  return { replaces: inferred("unknown", "words", "it is a POST that updates"), isUpsert };
}

/** The summary and the description, without markup. */
const textsOf = memoize(({ summary, description }: ApiOperation): string[] =>
  [summary, description].flatMap((text) => text?.replaceAll(/(?:<[^>]*>|\s)+/g, " ").trim() || []),
);

/** The words of the path's last segment, unless that is a parameter. */
function endingOf(write: ApiOperation): string[] {
  return /\}\/?$/.test(write.path) ? [] : (segments(write).at(-1) ?? []);
}

function leadingWord(write: ApiOperation): string {
  const [word = ""] = /^[a-z]+/i.exec(textsOf(write)[0] ?? "") ?? [];
  return word.toLowerCase().replace(/(?<!s)s$/, "");
}

/** Whether its name, its path or its summary has one of these as its verb. */
function names(write: ApiOperation, use: WordUse): boolean {
  const [id, last] = [idWords(write), segments(write).at(-1) ?? []];
  // `POST /updates/{id}` and `createUpdate` name a record, while `userUpdate` and `addOrEdit` name a deed.
  const trailing = [id, last].map((name) =>
    name.at(-2) === "or" || !/^(?:create|add|post|get|check|list|new)$/.test(name[0] ?? "")
      ? name.at(-1)
      : undefined,
  );
  const summary = write.summary ?? "";
  const paired = /^\w+ or (\w+?)s?\b/i.exec(summary)?.[1]?.toLowerCase();
  const said = [id[0], last[0], ...trailing, leadingWord(write), paired];
  return said.some((word) => hasUse(word, use));
}

function saysUpsert(write: ApiOperation, saves: boolean): boolean {
  const { summary = "" } = write;
  const named = [...idWords(write), ...endingOf(write), ...words(summary)];
  const mayCreate = saves || named.some((word) => hasUse(singular(word), "edit.create"));
  return (mayCreate && named.includes("or")) || CHINESE.mayCreate.test(summary);
}

function saysCreating(write: ApiOperation): boolean {
  const verb = leadingWord(write) || idWords(write)[0];
  return hasUse(verb, "edit.create") || CHINESE.creates.test(write.summary ?? "");
}

function isAction(write: ApiOperation): boolean {
  const { summary = "" } = write;
  const ending = endingOf(write);
  const [first = ""] = ending;
  const isSetter = ending.length === 1 || hasUse(first, "edit.update", "edit.set");
  if (isSetter && hasUse(ending.at(-1), "edit.oneSetting")) return true;
  if (ending.some((word) => word === "batch" || word === "bulk")) return true;
  // "Update a release" and `release_update` show that the path ends in a noun.
  if (names(write, "edit.update") || CHINESE.onlyUpdates.test(summary))
    return summary.startsWith("批量");
  // `/share-settings` names a record.
  if (ending.length > 1 && hasUse(singular(ending.at(-1) ?? ""), "edit.singleton", "edit.part"))
    return false;
  const verbs = [first, leadingWord(write) || idWords(write)[0]];
  // Before an id only a plain verb is one: `/orders/approve/{id}` acts, and `/orders/refund/{id}` may not.
  const isPlain = isActionVerb(segments(write).at(-1)?.join(" "));
  // "Escalate a ticket" shows that `/escalate` is a verb, although the lexicon may lack it.
  const isSpoken = new RegExp(`^${first}s? (?:an?|the|this) `, "i").test(summary);
  return (
    isPlain ||
    (isSpoken && !hasUse(first, "edit.save", "edit.set")) ||
    verbs.some((word) => isActionVerb(word) || hasUse(word, "edit.actionOrRecord")) ||
    CHINESE.acts.test(summary)
  );
}

/** `reassign` and `unfollow` are known by their stems. */
function isActionVerb(word = ""): boolean {
  const stem = /^(?:re|un)(.+)/.exec(word)?.[1];
  return hasUse(word, "edit.action") || hasUse(stem, "edit.action", "edit.actionOrRecord");
}

function says(write: ApiOperation, patterns: RegExp[]): boolean {
  return textsOf(write).some((text) => patterns.some((pattern) => pattern.test(text)));
}

function saysSelective(write: ApiOperation): boolean {
  // A PUT's description often explains the PATCH beside it.
  return (write.method === "PATCH" || !says(write, [/\bPATCH\b/])) && says(write, SAYS_SELECTIVE);
}

/** Whether it posts a form to the record's own address, as Stripe's updates do. */
function postsForm(write: ApiOperation): boolean {
  const hasVerb = segments(write)
    .at(-1)
    ?.some((word) => hasUse(word, "edit.update", "edit.save"));
  return write.method === "POST" && isFormType(write.body?.mediaType ?? "") && !hasVerb;
}

/** An API that documents the habit for some of its forms seldom repeats that for each. */
const selectiveFormApis = memoize(
  ({ operations }: Api) =>
    new Set(
      operations.filter((each) => postsForm(each) && saysSelective(each)).map(({ api }) => api),
    ),
);
