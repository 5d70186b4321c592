// Reads an operation's summary, id and path as a verb with an object. "Add a comment to a payment"
// and 给付款添加备注 both add a comment, although each names a payment.

import type { ApiOperation } from "../../api/api.js";
import { wordsInAnyScript } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { chineseFor, hasUse, isChinese, type Use } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import { isSafeMethod } from "../../../wire/apis.js";
import { idWords, namingPath } from "../words/words.js";

/** Its nouns are in the singular. */
export interface Act {
  verb?: string;
  /** The last word of the object, which says what kind of thing it is. */
  noun?: string;
  /** The words around them, with the one nearest to `noun` last. */
  context: string[];
  /** The text that it was read from. */
  said: string;
}

// prettier-ignore
const VERBS: Use[] = [
  "act.query", "act.look", "act.edit", "act.make", "act.other", "act.delete", "act.clear",
  "act.pay", "act.end", "act.cancel", "act.grant", "act.switch", "act.assign", "act.renew",
  "act.receive",
];
/** Words that are as often nouns: 登录日志 and "refund reason" do nothing. */
const VERBS_BY_PLACE: Use[] = ["act.payOrPayment", "act.session"];
// prettier-ignore
const CHINESE_WORD = new RegExp(`(${chineseFor(
  ...VERBS, ...VERBS_BY_PLACE, "act.payment", "act.commitment", "act.credential",
  "act.notCredential", "act.access", "act.role", "act.account", "act.group", "act.aside",
  "act.callback", "act.notice", "act.payer", "act.filler", "act.clause", "act.owner",
)})`);
/** A remark in brackets, and the 删除前 of 删除前校验, do not say what is done. */
const REMARK = /[(（][^()（）]*[)）]|\p{Script=Han}{2}前(?=校验|检查|确认|预览)/gu;

/** What an operation's own words say that it does. Each may be wrong, so all of them are given. */
export const actsOf = memoize((operation: ApiOperation): Act[] => {
  const spoken = spokenActs(operation);
  return [...spoken, ...actsInPath(operation, spoken.find(({ verb }) => verb)?.verb)];
});

const spokenActs = memoize((operation: ApiOperation): Act[] => {
  const { summary, description = "", operationId = "", method } = operation;
  const id = idWords(operation);
  // An id such as PostChargesCharge only spells out the route.
  const named = id[0] === method.toLowerCase() && !isVerb(id[0]) ? [] : id;
  return [
    ...actsInProse(summary ?? description.split(/[.。\n]/, 1)[0] ?? ""),
    ...actsIn(joinParticles(named), operationId),
  ];
});

export function actsInProse(text: string): Act[] {
  const [first = "", ...rest] = tokensOf(text.replace(REMARK, " "));
  // "Deletes a claim" has a verb, and "Payments of a claim" has none.
  const isThirdPerson = isVerb(singular(first)) || hasUse(rest[0], "act.determiner");
  return actsIn([isThirdPerson ? singular(first) : first, ...rest], text);
}

export function actsInName(name: string): Act[] {
  return actsIn(tokensOf(name), name);
}

/** English words as they are written, and Chinese cut at the words that the lexicon knows. */
export function tokensOf(text: string): string[] {
  const tokens = wordsInAnyScript(text).flatMap((word) =>
    isChinese(word) ? word.split(CHINESE_WORD).filter(Boolean) : word,
  );
  return joinParticles(tokens);
}

/** `top up` and `log out` are one word each. */
function joinParticles(words: string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const whole = `${joined.at(-1) ?? ""}${word}`;
    const isOne = joined.length > 0 && hasUse(whole, ...VERBS, ...VERBS_BY_PLACE, "act.callback");
    if (isOne && !isChinese(word)) joined[joined.length - 1] = whole;
    else joined.push(word);
  }
  return joined;
}

const isVerb = (word: string | undefined): boolean => hasUse(word, ...VERBS);

function actsIn(words: string[], said: string): Act[] {
  const clauses: string[][] = [[]];
  for (const [index, word] of words.entries()) {
    const startsAnother =
      hasUse(word, "act.clause") && hasUse(words[index + 1], ...VERBS, ...VERBS_BY_PLACE);
    if (startsAnother) clauses.push([]);
    else clauses.at(-1)?.push(word);
  }
  return clauses.filter((clause) => clause.length > 0).map((clause) => actOf(clause, said));
}

function actOf(words: string[], said: string): Act {
  const cut = words.findIndex((word, index) => index > 0 && hasUse(word, "act.preposition"));
  const main = (cut === -1 ? words : words.slice(0, cut)).filter(
    (word) => !hasUse(singular(word), "act.filler") && !/^v?\d+$/.test(word),
  );
  const at = verbIndex(main);
  const [before, after] = [main.slice(0, Math.max(at, 0)), main.slice(at + 1)];
  // The object comes first in `userDelete` and 赔款打款.
  const nouns = [...before, ...after].filter((word) => !hasUse(word, "act.determiner"));
  const context = [...(cut === -1 ? [] : words.slice(cut + 1)), ...nouns].map(singular);
  return { verb: main[at], noun: nouns.length > 0 ? context.pop() : undefined, context, said };
}

function verbIndex(words: string[]): number {
  const isByPlace = (word: string | undefined): boolean => hasUse(word, ...VERBS_BY_PLACE);
  // Whatever stands before "a" or "the" is a verb, although the lexicon may not have it.
  if (hasUse(words[1], "act.determiner") && (isByPlace(words[0]) || !isVerb(words[2]))) return 0;
  if (/^(?:评论|备注)$/.test(words[0] ?? "") && !words.some(isVerb)) return 0;
  // Chinese often puts the verb last, after an object that could be a verb too: 授权记录查询.
  const last = words.at(-1) ?? "";
  if (isChinese(last) && hasUse(last, "act.query", "act.look") && !hasUse(words[0], "act.delete"))
    return words.length - 1;
  const plain = words.findIndex(isVerb);
  if (plain !== -1) return plain;
  if (hasUse(singular(last), "act.aside", "act.callback")) return -1;
  const index = words.findIndex(isByPlace);
  return index === 0 || index === words.length - 1 || isChinese(words[index] ?? "") ? index : -1;
}

/** Where the path has no verb, it takes the one that was `spoken`, or else the method's. */
function actsInPath(operation: ApiOperation, spoken: string | undefined): Act[] {
  const path = namingPath(operation);
  const segments = path
    .split("/")
    .map((part) => tokensOf(part.replace(/\{[^}]*\}|\.\w+$/g, " ")))
    .filter((words) => words.length > 0);
  const earlier = segments
    .slice(0, -1)
    .flat()
    .map(singular)
    .filter((word) => !hasUse(word, "act.filler"));
  const own = actOf(segments.at(-1) ?? [], path);
  // `refund` names a record under "Update a refund", and in `/refund-policies`.
  const namesRecord =
    hasUse(spoken, "act.edit", "act.query", "act.look") || (own.noun && isVerb(spoken));
  const isNoun =
    own.verb === undefined || (namesRecord && hasUse(own.verb, "act.payOrPayment", "act.clear"));
  const byShape = path.endsWith("}") ? "update" : operation.method === "POST" ? "create" : "set";
  const byMethod = isSafeMethod(operation.method) ? undefined : byShape;
  const verb = isNoun ? (spoken ?? byMethod) : own.verb;
  const noun = own.noun ?? (isNoun ? own.verb : earlier.pop());
  // The verb of `/users/delete/{id}/force` is not in the last segment.
  const deleting = segments
    .slice(0, -1)
    .filter((words) => words.length === 1 && hasUse(words[0], "act.delete"));
  return [
    { verb, noun, context: [...earlier, ...own.context], said: path },
    ...deleting.map((words) => actOf(words, path)),
  ];
}

/** Whether another system calls it to report an event, as a bank does after a payment. */
export function isCallback(operation: ApiOperation): boolean {
  if (operation.method !== "GET" && operation.method !== "POST") return false;
  const acts = actsOf(operation);
  const spoken = spokenActs(operation);
  const ending = tokensOf(namingPath(operation).replace(/\{[^}]*\}/g, "")).slice(-2);
  // "Create a callback" and `/callback/list` manage callbacks.
  const manages = (verb: string | undefined): boolean =>
    hasUse(verb, "act.query", "act.look", "act.edit", "act.make", "act.delete");
  if (spoken.some(({ verb }) => manages(verb)) || manages(ending.at(-1))) return false;
  const isSaid = ({ verb, noun }: Act): boolean =>
    hasUse(noun, "act.callback") || (hasUse(verb, "act.receive") && hasUse(noun, "act.notice"));
  if (spoken.some(isSaid)) return true;

  // So does `/callback/config`, and "Notify the payer" sends a message.
  const isAside =
    hasUse(singular(ending.at(-1) ?? ""), "act.aside") && !hasUse(ending.at(-1), "act.notice");
  if (isAside || /^notify (?:an?|the) /i.test(operation.summary ?? "")) return false;
  const isOfPayment = acts
    .flatMap(({ verb, noun, context }) => [verb, noun, ...context])
    .some((word) => hasUse(word, "act.pay", "act.payOrPayment", "act.payment", "act.payer"));
  return ending.some(
    (word) => hasUse(word, "act.callback") || (isOfPayment && hasUse(word, "act.notice")),
  );
}

/** Whether it signs its caller in or out, or renews their session. The server does that itself. */
export function managesSession(operation: ApiOperation): boolean {
  const { method, summary = "" } = operation;
  const acts = actsOf(operation);
  const path = namingPath(operation);
  // Signing someone else out is an administrator's task, and `sign-in` may be attendance or 签到.
  const isOther = isChinese(summary) && !/登[录陆入出]|退出|注销|认证|令牌|token/i.test(summary);
  if (isOther || /\{[^}]*id\}|force|attendance/i.test(path) || /强制|check.?in/i.test(summary))
    return false;
  if (/\/(?:oauth2?|auth|connect|openid-connect)\/(?:access_)?token\/?$/i.test(path)) return true;
  if (method === "DELETE" && /\/(?:auth\/)?(?:session|sessions\/current)\/?$/.test(path))
    return true;
  if (spokenActs(operation).some(({ verb }) => hasUse(verb, "act.query", "act.look", "act.edit")))
    return false;
  return acts.some(
    ({ verb, noun = "", context }) =>
      hasUse(verb, "act.session") ||
      (/^(?:refresh|renew|刷新)$/.test(verb ?? "") &&
        (/^(?:token|session|auth|jwt|令牌|会话)$/.test(noun) || context.at(-1) === "auth")),
  );
}
