// Why the user must agree to a call, by what its operation says that it does.

import { isSafeMethod } from "../../../wire/apis.js";
import type { ApiOperation } from "../../api/api.js";
import { hasUse, type WordUse, isChinese } from "../../../base/lexicon/lexicon.js";
import { clip } from "../../../base/line.js";
import type { Hazard } from "../../../contract/catalog.js";
import type { Evidence } from "../inference.js";
import { type Act, actsInProse, actsOf, deedOf, firstSentence, ACT_USES } from "./acts.js";

export interface FoundHazard {
  hazard: Hazard;
  evidence: Evidence;
}

/** The ways of saying that something cannot be undone. */
const SAYS_FINAL = new RegExp(
  [
    /\b(?:can(?:not|['’]t| ?not| never)|could not|may not) be (?:\w+ or )?(?:undone|reversed|reverted|recovered|restored|rolled back|reopened|recalled|taken back)/,
    /(?<!not )\birr(?:eversibl|evocabl|ecoverabl|etrievabl)[ey]|\b(?:not|non|un)[- ]?(?:reversible|recoverable|undoable)/,
    /\b(?:no|no way to|can(?:not|['’]t)|not possible to|impossible to) (?:undo|go(?:ing)? back|revert|reverse)/,
    /\b(?:action|operation|change|this) is (?:permanent|final|destructive)\b/,
    /\bdata (?:\w+ ){0,4}(?:will be|is|are) (?:lost|erased|wiped|deleted|overwritten)|\b(?:this|it) (?:will )?(?:wipe|erase|destroy)s? /,
    /\b(?:permanently|forever) (?:delet|remov|eras|destroy|clos|disabl|lost)|\b(?:overwrit(?:es|ing)|replacing) (?:\w+ ){0,2}data\b/,
    /\bresets? (?:\w+ ){0,2}data(?:base)?\b|\bfactory reset|恢复出厂|数据[将会]+(?:丢失|被(?:覆盖|清|删))|[将会](?:清空|清除|覆盖)\p{sc=Han}{0,6}数据/u,
    /(?:不可|不能|无法|不支持)(?:再)?(?:被)?(?:恢复|撤销|撤消|撤回|还原|回退|回滚|找回)|不可逆|永久(?:删除|失效)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "iu",
);

export function hazardOf(operation: ApiOperation): FoundHazard | undefined {
  const { method, summary = "", description = "", curation } = operation;
  if (method === "DELETE") return found("deletes", "spec", "it is a DELETE");
  if (curation?.settings.destructive === true)
    return found("final", "spec", "its hints call it destructive");
  // Below a summary, a description that opens with a verb often says more: "Wipes the disk".
  const opening = /^[A-Z][a-z]+s (?:an?|the|all) /.test(description)
    ? firstSentence(description)
    : "";
  const acts = [...actsOf(operation), ...actsInProse(opening).slice(0, 1)];
  const isWrite = !isSafeMethod(method) && !acts.some(({ verb }) => onlyLooks(verb));
  return hazardInWords(isWrite ? acts.map(withUnknownVerb) : acts, `${summary}\n${description}`);
}

const onlyLooks = (verb: string | undefined): boolean =>
  hasUse(verb, "act.query", "act.look", "act.trial");

/** Where no verb is known, the word that the lexicon lacks is the verb: 回收权限 and 资金调拨. */
function withUnknownVerb(act: Act): Act {
  const [first = "", second = "", third] = act.words;
  if (act.verb !== undefined || third !== undefined) return act;
  const isUnknown = (word: string): boolean => word.length > 1 && !hasUse(word, ...ACT_USES);
  if (isUnknown(first)) return { ...act, verb: first, context: [] };
  return isChinese(second) && isUnknown(second)
    ? { ...act, verb: second, noun: first, context: [] }
    : act;
}

export function hazardInWords(acts: Act[], text: string): FoundHazard | undefined {
  for (const act of acts) {
    const hazard = hazardOfAct(act);
    if (hazard) return found(hazard, "words", `it says "${clip(act.said, 80)}"`);
  }
  const warning = SAYS_FINAL.exec(text)?.[0];
  return warning === undefined ? undefined : found("final", "words", `it says "${warning}"`);
}

export function found(hazard: Hazard, from: Evidence["from"], reason: string): FoundHazard {
  return { hazard, evidence: { from, reason } };
}

export function hazardOfAct(given: Act): Hazard | undefined {
  const act = deedOf(given) ?? given;
  const { verb, noun } = act;
  if (verb === undefined || onlyLooks(verb)) return undefined;
  // "Tag a payment" and "Email the admin" change neither.
  if (verb !== "record" && hasUse(verb, "act.aside") && !hasUse(verb, "act.edit")) return undefined;
  if (hasUse(verb, "act.delete")) return "deletes";
  if (hasUse(verb, "act.clear")) return hasUse(noun, "act.transient") ? undefined : "deletes";
  if (hasUse(verb, "act.end") || (hasUse(verb, "act.wipe") && hasUse(noun, "act.machine")))
    return "final";
  if (changesAccess(act)) return "access";
  if (movesMoney(act)) return "pays";
  return hasUse(verb, "act.cancel") && hasUse(noun, "act.commitment") ? "final" : undefined;
}

function movesMoney({ verb = "", noun = "", context }: Act): boolean {
  const mayBeWork = /^(?:transfer|withdraw|capture|checkout)$/.test(verb) || noun === "transfer";
  const isOfMoney = noun !== "transfer" && hasUse(noun, "act.payment", "act.sum");
  if (mayBeWork && !isOfMoney && [noun, context.at(-1)].some((it) => hasUse(it, "act.work")))
    return false;
  if (hasUse(verb, "act.pay", "act.payOrPayment", "act.payAsVerb"))
    return !hasUse(noun, "act.aside");
  if (hasUse(noun, "act.sum") || /(?<![条存])款$/.test(noun)) return hasUse(verb, "act.move");
  // Whatever is done to a payment moves money, unless it is known not to.
  const isHarmless = hasUse(verb, "act.edit", "act.other", "act.assign", "act.receive");
  const isPayment = hasUse(noun, "act.pay", "act.payOrPayment", "act.payment");
  return isPayment && (!isHarmless || /^(?:balance|余额)$/.test(noun));
}

function changesAccess({ verb, noun, context }: Act): boolean {
  const has = (use: WordUse): boolean => context.some((word) => hasUse(word, use));
  const before = context.at(-1);
  // "Create an invite link" gives access, and "Share a note" does not.
  if (noun === "link" && (hasUse(verb, "act.grant") || hasUse(before, "act.grant"))) return true;
  if (hasUse(verb, "act.grant"))
    return (
      !hasUse(noun, "act.aside", "act.occasion") &&
      !(/^(?:invite|邀请)$/.test(verb ?? "") && has("act.occasion"))
    );
  if (verb === "rename") return false;
  if (verb === "make" && (noun === "public" || noun === "private")) return true;
  if (hasUse(noun, "act.access")) return true;
  if (hasUse(noun, "act.destination")) return !hasUse(verb, "act.pay", "act.payOrPayment");
  // Many services have all their routes under `/admin`.
  if (hasUse(noun, "act.part"))
    return (
      hasUse(before, "act.role") ||
      context.some((it) => hasUse(it, "act.access") && !it.startsWith("admin"))
    );
  if (hasUse(noun, "act.owner")) return hasUse(verb, "act.handOver", "act.assign");
  if (hasUse(noun, "act.place") || noun === "visibility") return has("act.group");
  if (noun === "session") return /^(?:kill|invalidate|expire)$/.test(verb ?? "");
  if (hasUse(noun, "act.credential")) return !hasUse(before, "act.notCredential");
  if (hasUse(noun, "act.renewable")) return hasUse(verb, "act.renew");
  if (verb === "transfer" && hasUse(noun, "act.group")) return true;
  if (hasUse(verb, "act.switch"))
    return hasUse(noun ?? before, "act.account", "act.role", "act.switchable");
  if (hasUse(noun, "act.role")) return hasUse(verb, "act.assign") || has("act.account");
  if (hasUse(noun, "act.roleContent"))
    return hasUse(before, "act.role") || (noun === "scope" && has("act.login"));
  if (/^(?:status|state|状态)$/.test(noun ?? ""))
    return hasUse(before, "act.login", "act.role") || (has("act.account") && has("act.switch"));
  return hasUse(noun, "act.account") && has("act.group") && !hasUse(verb, "act.edit");
}
