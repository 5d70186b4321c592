// Reads an operation's summary, id and path as a verb with an object. "Add a comment to a payment"
// and 给付款添加备注 both add a comment, although each names a payment.

import type { ApiOperation } from "../../api/api.js";
import { wordsInAnyScript } from "../../../base/case.js";
import { memoize, memoizeByText } from "../../../base/lazy.js";
import {
  chineseFor,
  hasUse,
  isChinese,
  type WordUse,
  usesUnder,
  wordsFor,
} from "../../../base/lexicon/lexicon.js";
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
  /** The words of the verb and the object, without what follows a preposition. */
  words: string[];
  /** The text that it was read from. */
  said: string;
}

// prettier-ignore
const VERBS: WordUse[] = [
  "act.query", "act.look", "act.edit", "act.make", "act.carryOut", "act.move", "act.other",
  "act.delete", "act.clear", "act.pay", "act.end", "act.cancel", "act.grant", "act.switch",
  "act.assign", "act.renew", "act.receive",
];
/** Words that are as often nouns: 登录日志 and "refund reason" do nothing. */
const VERBS_BY_PLACE: WordUse[] = ["act.payOrPayment", "act.session"];
// prettier-ignore
const DEEDS: WordUse[] = [
  "act.delete", "act.pay", "act.payOrPayment", "act.end", "act.cancel", "act.grant", "act.switch",
  "act.renew",
];
export const ACT_USES = usesUnder("act");
const ACT_WORDS = new Set(wordsFor(...ACT_USES));
const VERB_WORDS = new Set(wordsFor(...VERBS));
const CHINESE_WORD = new RegExp(`(${chineseFor(...ACT_USES)})`);
const VERB_OF_DEED = new Map(wordsFor("act.deed").map((it) => it.split(":") as [string, string]));
/** A remark in brackets, and the 删除前 of 删除前校验, do not say what is done. */
const REMARK = /[(（][^()（）]*[)）]|\p{Script=Han}{2}前(?=校验|检查|确认|预览)/gu;
const BEFORE_VERB =
  /^(?:this (?:\w+ )?(?:endpoint|api|method|operation|call) )?(?:will )?(?:permanently )?/i;

/** What an operation's own words say that it does. Each may be wrong, so all of them are given. */
export const actsOf = memoize((operation: ApiOperation): Act[] => {
  const spoken = spokenActs(operation);
  const inPath = actsInPath(operation, spoken.find(({ verb }) => verb)?.verb);
  return [...spoken, ...inPath.map((act) => withPhrase(asSaidIn(spoken, act)))];
});

const spokenActs = memoize((operation: ApiOperation): Act[] => {
  const { summary, description = "", operationId = "", method } = operation;
  const id = idWords(operation);
  // An id such as PostChargesCharge only spells out the route.
  const named = id[0] === method.toLowerCase() && !isVerb(id[0]) ? [] : id;
  const prose = actsInProse(summary ?? firstSentence(description));
  const inId = actsIn(joinPhrases(named), operationId);
  return [...prose, ...inId.map((act) => asSaidIn(prose, act))].map(withPhrase);
});

/**
 * An id or a path may shorten the summary by the word that shows it to be harmless, as `createKey`
 * does "Create a sort key". The summary's act then stands for it.
 */
function asSaidIn(fuller: Act[], act: Act): Act {
  const explains = ({ verb, noun, context }: Act): boolean =>
    hasUse(verb, "act.look") ||
    (!hasUse(act.verb, "act.delete") &&
      !hasUse(noun, "act.part") &&
      (hasUse(noun, "act.aside", "act.work") || hasUse(context.at(-1), "act.notCredential")));
  const repeats = ({ words }: Act): boolean =>
    act.words.length > 0 && act.words.every((word) => words.includes(word));
  const same = fuller.find((each) => repeats(each) && explains(each));
  return same ? { ...same, context: [...act.context, ...same.context] } : act;
}

export function firstSentence(text: string): string {
  return text.split(/[.。\n]/, 1)[0] ?? "";
}

export function actsInProse(text: string): Act[] {
  const [first = "", ...rest] = tokensOf(text.replace(BEFORE_VERB, "").replace(REMARK, " "));
  // "Deletes a claim" has a verb, and "Payments of a claim" has none.
  const isThirdPerson = isVerb(singular(first)) || hasUse(rest[0], "act.determiner");
  return actsIn([isThirdPerson ? singular(first) : first, ...rest], text);
}

export function actsInName(name: string): Act[] {
  return actsIn(tokensOf(name), name);
}

/** English words as they are written, and Chinese cut at the words that the lexicon knows. */
export const tokensOf = memoizeByText((text): readonly string[] => {
  const tokens = wordsInAnyScript(text).flatMap((word) =>
    isChinese(word) ? word.split(CHINESE_WORD).filter(Boolean) : word,
  );
  return joinPhrases(tokens);
});

/** `top up` and `bank account` are one word each. */
function joinPhrases(words: string[]): string[] {
  const joined: string[] = [];
  for (const word of words) {
    const phrase = phraseOf(joined.at(-1), word);
    if (phrase) joined[joined.length - 1] = phrase;
    else joined.push(word);
  }
  return joined;
}

function phraseOf(first: string | undefined, second = ""): string | undefined {
  if (first === undefined || second === "" || isChinese(second)) return undefined;
  return [first + second, `${first} ${singular(second)}`].find((it) => ACT_WORDS.has(it));
}

/** The two words of an object may stand apart, as in `/buckets/{id}/policy`. */
function withPhrase(act: Act): Act {
  const noun = phraseOf(act.context.at(-1), act.noun);
  return noun ? { ...act, noun, context: act.context.slice(0, -1) } : act;
}

const isVerb = (word = ""): boolean => VERB_WORDS.has(word);
const isFiller = (word: string): boolean =>
  hasUse(singular(word), "act.filler") || /^v?\d+$/.test(word);

function actsIn(words: readonly string[], said: string): Act[] {
  const clauses: string[][] = [[]];
  for (const [index, word] of words.entries()) {
    const startsAnother =
      hasUse(word, "act.clause") && hasUse(words[index + 1], ...VERBS, ...VERBS_BY_PLACE);
    if (startsAnother) clauses.push([]);
    else clauses.at(-1)?.push(word);
  }
  return clauses.filter((clause) => clause.length > 0).map((clause) => actOf(clause, said));
}

function actOf(clause: readonly string[], said: string): Act {
  // The object of "all of a user's tokens" is still to come.
  const cut = clause.findIndex(
    (word, index) =>
      index > 0 && hasUse(word, "act.preposition") && !hasUse(clause[index - 1], "act.determiner"),
  );
  const [head, tail] = cut === -1 ? [clause, []] : [clause.slice(0, cut), clause.slice(cut + 1)];
  const main = head.filter((word, index) => (index === 0 && isVerb(word)) || !isFiller(word));
  // "Allows an admin to delete a user" deletes.
  const leadsOn = clause[cut] === "to" && !main.some(isVerb) && hasUse(tail[0], ...DEEDS);
  if (leadsOn && !hasUse(main.at(-1), "act.aside")) return actOf(tail, said);
  const at = verbIndex(main);
  // The object comes first in `userDelete` and 赔款打款. The last word of 提交退款申请 is no object.
  const nouns = main
    .filter((word, index) => index !== at && !hasUse(word, "act.determiner"))
    .filter((word) => !isChinese(word) || !hasUse(word, "act.carryOut"))
    .map(singular);
  const context = [...tail.map(singular), ...nouns.slice(0, -1)];
  const words = [...nouns, singular(main[at] ?? "")].filter(Boolean);
  return { verb: main[at], noun: nouns.at(-1), context, words, said };
}

function verbIndex(words: string[]): number {
  const isByPlace = (word: string | undefined): boolean => hasUse(word, ...VERBS_BY_PLACE);
  // Whatever stands before "a" or "the" is a verb, although the lexicon may not have it.
  if (hasUse(words[1], "act.determiner") && (isByPlace(words[0]) || !isVerb(words[2]))) return 0;
  // So is whatever stands before "money" or "funds".
  if (/^(?:money|funds)$/.test(words[1] ?? "") && words.length === 2) return 0;
  if (/^(?:评论|备注)$/.test(words[0] ?? "") && !words.some(isVerb)) return 0;
  // The verb may come last, after an object that could be a verb too: 授权记录查询.
  const last = words.at(-1) ?? "";
  const endsInLook = isChinese(last) && hasUse(last, "act.query", "act.look");
  const isTried = hasUse(singular(last), "act.trial") && hasUse(words.at(-2), ...DEEDS);
  if ((endsInLook || isTried) && !hasUse(words[0], "act.delete")) return words.length - 1;
  const plain = words.findIndex(isVerb);
  if (plain !== -1) return plain;
  if (hasUse(singular(last), "act.aside", "act.callback")) return -1;
  const index = words.findIndex(isByPlace);
  return index === 0 || index === words.length - 1 || isChinese(words[index] ?? "") ? index : -1;
}

/** The act that another one carries out: "Schedule a key's deletion" deletes a key. */
export function deedOf(act: Act): Act | undefined {
  const { verb, noun = "", context } = act;
  const carriesOut = hasUse(verb, "act.carryOut", "act.receive") || verb === "schedule";
  if (!carriesOut && !hasUse(verb, "act.make")) return undefined;
  const deed = VERB_OF_DEED.get(noun) ?? noun;
  if (
    hasUse(deed, ...DEEDS) &&
    (carriesOut || deed !== noun || hasUse(deed, "act.end", "act.grant"))
  )
    return { ...act, verb: deed, noun: context.at(-1), context: context.slice(0, -1) };
  // In 申请注销账号 and `confirmDeleteUser` the deed has an object of its own.
  const inner = act.words.slice(0, -2).find((word) => hasUse(word, ...DEEDS));
  const isDone = carriesOut ? !hasUse(noun, "act.aside") : noun === "订单";
  return isDone && inner ? { ...act, verb: inner } : undefined;
}

/** Where the path has no verb, it takes the one that was `spoken`, or else the method's. */
function actsInPath(operation: ApiOperation, spoken: string | undefined): Act[] {
  const path = namingPath(operation);
  const segments = path
    .split("/")
    .map((part) => tokensOf(part.replace(/\{[^}]*\}|\.(?:json|xml|do|action|html?|php)$/g, " ")))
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
    { ...own, verb, noun, context: [...earlier, ...own.context] },
    ...deleting.map((words) => actOf(words, path)),
  ];
}

/** Whether another system calls it to report an event, as a bank does after a payment. */
export function isCallback(operation: ApiOperation): boolean {
  const { method, summary = "" } = operation;
  if (method !== "GET" && method !== "POST") return false;
  const spoken = spokenActs(operation);
  const ending = tokensOf(namingPath(operation).replace(/\{[^}]*\}/g, "")).slice(-2);
  // "Schedule a callback" and `/callback/list` manage callbacks.
  const manages = (verb: string | undefined): boolean =>
    hasUse(verb, "act.query", "act.look", "act.edit", "act.make", "act.move", "act.delete") ||
    /^(?:request|schedule|register|trigger|resend)$/.test(verb ?? "");
  if (spoken.some(({ verb }) => manages(verb)) || manages(ending.at(-1))) return false;
  const isSaid = ({ verb, noun }: Act): boolean =>
    hasUse(noun, "act.callback") ||
    (hasUse(verb, "act.receive") &&
      (hasUse(noun, "act.notice") || (noun === "event" && /hook/i.test(operation.path))));
  if (spoken.some(isSaid) || /^called (?:back )?by /i.test(summary)) return true;

  // So does `/callback/config`, and "Notify the payer" sends a message.
  const isAside =
    hasUse(singular(ending.at(-1) ?? ""), "act.aside") && !hasUse(ending.at(-1), "act.notice");
  if (isAside || /^notify (?:an?|the) /i.test(summary)) return false;
  if (/hooks?$/.test(ending[0] ?? "") && hasUse(ending[1], "act.payer")) return true;
  const isOfPayment = actsOf(operation)
    .flatMap(({ verb, noun, context }) => [verb, noun, ...context])
    .some((word) => hasUse(word, "act.pay", "act.payOrPayment", "act.payment", "act.payer"));
  return ending.some(
    (word) => hasUse(word, "act.callback") || (isOfPayment && hasUse(word, "act.notice")),
  );
}

const SESSION_ROUTE =
  /\/(?:oauth2?|auth|connect|openid-connect)\/(?:(?:access_)?token|revoke|jwt(?:\/create)?)\/?$|\/(?:saml2?|sso)\/acs$|\/session\/end$/i;
const OF_SESSION = /登[录陆入出]|退出|^(?:用户)?注销$|认证|令牌|token/i;
/** Signing someone else out is an administrator's task, and a visitor or a laptop is signed in too. */
const OF_ANOTHER =
  /强制|check.?in|^(?:sign.?(?:in|out)|authenticate) an? (?!user|admin|account|customer|client|member)/i;

/** Whether it signs its caller in or out, or renews their session. The server does that itself. */
export function managesSession(operation: ApiOperation): boolean {
  const { method, summary = "" } = operation;
  const path = namingPath(operation);
  if (OF_ANOTHER.test(summary) || (isChinese(summary) && !OF_SESSION.test(summary))) return false;
  if (/\{[^}]*(?:id|key)\}|force|attendance/i.test(path)) return false;
  if (SESSION_ROUTE.test(path)) return true;
  if (method === "DELETE" && /\/(?:session|sessions\/current)\/?$/.test(path)) return true;
  if (spokenActs(operation).some(({ verb }) => hasUse(verb, "act.query", "act.look", "act.edit")))
    return false;
  return actsOf(operation).some(
    ({ verb, noun = "", context }) =>
      hasUse(verb, "act.session") ||
      (/^(?:refresh|renew|刷新|续期)$/.test(verb ?? "") &&
        (/^(?:token|session|auth|jwt|令牌|会话)$/.test(noun) || context.at(-1) === "auth")),
  );
}
