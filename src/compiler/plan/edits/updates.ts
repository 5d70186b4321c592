// Which writes update a record, and what becomes of the fields that they leave out.
import { words } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { isFormType } from "../../../wire/media-type.js";
import type { Api, ApiOperation } from "../../api/api.js";
import { type Inference, inferred } from "../inference.js";
import { idWords, segments } from "../words/words.js";

const set = (list: string): ReadonlySet<string> => new Set(list.split(" "));

export const UPDATE_VERBS = set("update edit modify replace overwrite amend");
export const SAVE_VERBS = set("save upsert");

/** Verbs by which a PUT does something to a record, and does not store one. */
const ACTION_VERBS = set(
  "accept ack acknowledge activate add apply approve archive assign attach audit ban batch bind block bulk " +
    "cancel clear clone close complete confirm convert copy deactivate decline delete deploy detach disable " +
    "dismiss enable execute finish follow freeze grant invite join leave like lock mark merge move pause pay " +
    "payout pin publish rebase recall refresh refund regenerate reject release remove rename renew reopen " +
    "resend reset resolve restart restore resume retry revoke rollback rotate run send settle share ship " +
    "star start stop submit suspend sync terminate toggle transfer trigger unarchive unbind unblock unfreeze " +
    "unlock unpublish upload verify void withdraw",
);
const CHINESE_ACTION =
  /批量|审核|审批|发布|撤回|撤销|取消|作废|启用|禁用|停用|发送|同步|刷新|执行|绑定|解绑|重置|提交|合并|打款|支付|退款|冻结|解冻|确认|驳回|关闭|移动|转移|已读|终止/;

/** `changeStatus` sets one thing, although it often takes the whole entity as its body. */
const ONE_SETTING =
  /^(?:(?:update|change|set|edit|modify) (?:\w+ )?)?(?:status|state|password|passwd|pwd|pass|sort|avatar)$/;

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
 * be a PUT. `isReadBack` says that a GET of the same path gives the fields that it takes.
 */
export function updateOf(api: Api, write: ApiOperation, isReadBack: boolean): Update | undefined {
  const { method, update } = write;
  if (!["PUT", "PATCH", "POST"].includes(method)) return undefined;
  const saysReplacing = textsOf(write).some((text) => SAYS_REPLACING.test(text));
  const saves = names(write, SAVE_VERBS, /保存|(?:新增|添加|创建)(?:或|\/|和)(?:修改|更新|编辑)/);
  const updates = names(write, UPDATE_VERBS, /修改|更新|编辑/);
  const isSaid = method !== "POST" || saysReplacing || updates;
  const mayStore = saves || update !== undefined || (isReadBack && write.path.endsWith("}"));
  if (!isSaid && (!mayStore || saysCreating(write))) return undefined;
  const isUpsert = !isSaid || (method === "POST" && saves && saysUpsert(write));

  if (update) {
    const answer = update.kind === "replacing" ? "yes" : "no";
    const verb = answer === "yes" ? "stores every field" : "skips what is left out";
    return { replaces: inferred(answer, "source", `${update.subject} ${verb}`), isUpsert };
  }
  if (!(isReadBack && method === "PUT") && isAction(write)) return undefined;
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
function names(write: ApiOperation, verbs: ReadonlySet<string>, chinese: RegExp): boolean {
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
  const isView =
    /查询|列表|分页|历史|日志|申请|检查/.test(summary) && !/^(?:修改|更新|编辑)/.test(summary);
  return said.some((word) => verbs.has(word ?? "")) || (chinese.test(summary) && !isView);
}

function saysUpsert(write: ApiOperation): boolean {
  const named = [...idWords(write), ...endingOf(write), ...words(write.summary ?? "")];
  return named.includes("or") || /新增|添加|创建/.test(write.summary ?? "");
}

function saysCreating(write: ApiOperation): boolean {
  return (
    /^(?:create|add|insert|register)$/.test(leadingWord(write) || (idWords(write)[0] ?? "")) ||
    /^(?:新增|添加|创建)(?![或/和])/.test(write.summary ?? "")
  );
}

function isAction(write: ApiOperation): boolean {
  const ending = endingOf(write);
  if (ONE_SETTING.test(ending.join(" "))) return true;
  if (ending.some((word) => word === "batch" || word === "bulk")) return true;
  const summary = write.summary ?? "";
  // A summary such as "Update a release" shows that the path ends in a noun.
  if (UPDATE_VERBS.has(leadingWord(write)) || /^(?:\w+ or update|修改|更新|编辑)/i.test(summary))
    return false;
  const isUpdate = [idWords(write)[0], ending.at(-1)].some((word) => UPDATE_VERBS.has(word ?? ""));
  if (isUpdate || /(?:修改|更新|编辑)$/.test(summary)) return summary.startsWith("批量");
  const verbs = [ending[0], leadingWord(write) || idWords(write)[0]];
  return verbs.some((word) => ACTION_VERBS.has(word ?? "")) || CHINESE_ACTION.test(summary);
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
    ?.some((word) => UPDATE_VERBS.has(word) || SAVE_VERBS.has(word));
  return write.method === "POST" && isFormType(write.body?.mediaType ?? "") && !hasVerb;
}

/** An API that documents the habit for some of its forms seldom repeats that for each. */
const selectiveFormApis = memoize(
  ({ operations }: Api) =>
    new Set(
      operations.filter((each) => postsForm(each) && saysSelective(each)).map(({ api }) => api),
    ),
);
