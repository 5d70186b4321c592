// Which writes update a record, and what becomes of the fields that they leave out.
import { words } from "../../../base/case.js";
import { chineseFor, hasUse, type Use } from "../../../base/lexicon/lexicon.js";
import { memoize } from "../../../base/lazy.js";
import { isFormType } from "../../../wire/media-type.js";
import type { Api, ApiOperation } from "../../api/api.js";
import { type Inference, inferred } from "../inference.js";
import { idWords, segments } from "../words/words.js";

const [UPDATES, SAVES, CREATES, ACTS, SETTINGS] = (
  ["update", "save", "create", "action", "singleton"] as const
).map((use) => chineseFor(`edit.${use}`));
const CHINESE = {
  updates: new RegExp(`^${UPDATES}|^(?!.*(?:查询|列表|分页|历史|日志|申请|检查)).*${UPDATES}`),
  onlyUpdates: new RegExp(`^${UPDATES}|^(?!批量).*(?:${UPDATES}|${SAVES})$`),
  saves: new RegExp(`${SAVES}|${CREATES}[或/和]${UPDATES}`),
  creates: new RegExp(`^${CREATES}(?![或/和])`),
  mayCreate: new RegExp(`${CREATES}`),
  // 支付配置 names a record.
  acts: new RegExp(`${ACTS}(?!.*(?:${SETTINGS}|规则|信息)$)`),
};

const SAYS_SELECTIVE = [
  /\b(?:not (?:provided|given|specified|supplied|included|passed|sent)|omit\w*|left out|unspecified)\b[^.]{0,60}\b(?:unchanged|untouched|not (?:be )?(?:changed|modified|updated)|(?<!not |not be )(?:kept|preserved|retained))/i,
  /\bonly (?:the )?(?:(?:provided|given|specified|supplied) (?:fields|properties|attributes)|(?:fields|properties|attributes) (?:that are )?(?:provided|given|specified|supplied))\b[^.]{0,30}\b(?:updated|changed|modified)/i,
  /^partial(?:ly)? updates?\b|^(?:部分|局部)(?:更新|修改)|[只仅](?:更新|修改)(?:传入|非空)|(?:不传|未传).{0,12}(?:不修改|不更新|不变)/i,
];
const SAYS_REPLACING =
  /^(?:replace|overwrite)s?\b|\b(?:replace|overwrite)s the (?:whole|entire|full|stored|existing)\b|\bfull(?:y)? (?:replace|update)|全量(?:更新|修改|覆盖|替换)|整体(?:替换|覆盖)/i;

/** What an update does with the record. */
export interface Update {
  /** Whether it empties the fields that are left out. */
  replaces: Inference;
  /** It creates a record when it is given no id. */
  isUpsert?: boolean;
}

/**
 * Undefined for a write that is no update, such as a POST that creates or an action that happens to
 * be a PUT. `isReadBack` says that a read of the same subject gives the fields that it takes.
 */
export function updateOf(api: Api, write: ApiOperation, isReadBack: boolean): Update | undefined {
  const { method, update, summary = "" } = write;
  if (!["PUT", "PATCH", "POST"].includes(method)) return undefined;
  const saysReplacing = textsOf(write).some((text) => SAYS_REPLACING.test(text));
  const saves = names(write, "edit.save") || CHINESE.saves.test(summary);
  const updates = names(write, "edit.update") || CHINESE.updates.test(summary);
  const isSaid = method !== "POST" || saysReplacing || updates;
  const isAtRecord = write.path.endsWith("}");
  const mayStore = saves || update !== undefined || (isReadBack && isAtRecord);
  if (!isSaid && (!mayStore || saysCreating(write))) return undefined;
  const isUpsert = isSaid ? method === "POST" && saves && saysUpsert(write) : saves || !isAtRecord;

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
  return (
    /^[a-z]+/i
      .exec(textsOf(write)[0] ?? "")?.[0]
      .toLowerCase()
      .replace(/(?<!s)s$/, "") ?? ""
  );
}

/** Whether its name, its path or its summary has one of these as its verb. */
function names(write: ApiOperation, use: Use): boolean {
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

function saysUpsert(write: ApiOperation): boolean {
  const { summary = "" } = write;
  const named = [...idWords(write), ...endingOf(write), ...words(summary)];
  return named.includes("or") || CHINESE.mayCreate.test(summary);
}

function saysCreating(write: ApiOperation): boolean {
  const verb = leadingWord(write) || idWords(write)[0];
  return hasUse(verb, "edit.create") || CHINESE.creates.test(write.summary ?? "");
}

function isAction(write: ApiOperation): boolean {
  const { summary = "" } = write;
  const ending = endingOf(write);
  const [first = ""] = ending;
  const isSetter =
    ending.length === 1 || hasUse(first, "edit.update") || /^(?:change|set)$/.test(first);
  if (isSetter && hasUse(ending.at(-1), "edit.oneSetting")) return true;
  if (ending.some((word) => word === "batch" || word === "bulk")) return true;
  // "Update a release" and `release_update` show that the path ends in a noun.
  if (names(write, "edit.update") || CHINESE.onlyUpdates.test(summary))
    return summary.startsWith("批量");
  const verbs = [first, leadingWord(write) || idWords(write)[0]];
  return verbs.some((word) => hasUse(word, "edit.action")) || CHINESE.acts.test(summary);
}

function saysSelective(write: ApiOperation): boolean {
  const texts = textsOf(write);
  // A PUT's description often explains the PATCH beside it.
  if (write.method !== "PATCH" && texts.some((text) => /\bPATCH\b/.test(text))) return false;
  return texts.some((text) => SAYS_SELECTIVE.some((pattern) => pattern.test(text)));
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
