// Why the user must agree to a call, by what its operation says that it does.

import type { ApiOperation } from "../../api/api.js";
import { hasUse, type WordUse } from "../../../base/lexicon/lexicon.js";
import { clip } from "../../../base/line.js";
import type { Hazard } from "../../../contract/catalog.js";
import type { Evidence } from "../inference.js";
import { type Act, actsInProse, actsOf, deedOf, firstSentence } from "./acts.js";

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
    /\b(?:action|operation|change|this) is (?:permanent|final|destructive)\b|\bdata (?:\w+ ){0,4}will be (?:lost|erased|deleted|overwritten)/,
    /\b(?:permanently|forever) (?:delet|remov|eras|destroy|clos|disabl|lost)|\boverwrites (?:\w+ ){0,2}data\b/,
    /\bresets? (?:\w+ ){0,2}data(?:base)?\b|\bfactory reset|恢复出厂|数据[将会]+(?:丢失|被覆盖)/,
    /(?:不可|不能|无法|不支持)(?:再)?(?:被)?(?:恢复|撤销|撤消|撤回|还原|回退|回滚|找回)|不可逆|永久(?:删除|失效)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "i",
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
  return hazardInWords(acts, `${summary}\n${description}`);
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
  if (verb === undefined || hasUse(verb, "act.query", "act.look", "act.trial")) return undefined;
  // "Tag a payment" and "Email the admin" change neither.
  if (verb !== "record" && hasUse(verb, "act.aside") && !hasUse(verb, "act.edit")) return undefined;
  if (hasUse(verb, "act.delete")) return "deletes";
  if (hasUse(verb, "act.clear")) return hasUse(noun, "act.transient") ? undefined : "deletes";
  if (hasUse(verb, "act.end")) return "final";
  if (changesAccess(act)) return "access";
  if (movesMoney(act)) return "pays";
  return hasUse(verb, "act.cancel") && hasUse(noun, "act.commitment") ? "final" : undefined;
}

function movesMoney({ verb = "", noun = "", context }: Act): boolean {
  const mayBeWork = /^(?:transfer|withdraw|capture|checkout)$/.test(verb) || noun === "transfer";
  const isOfMoney = noun !== "transfer" && hasUse(noun, "act.payment", "act.sum");
  if (mayBeWork && !isOfMoney && [noun, context.at(-1)].some((it) => hasUse(it, "act.work")))
    return false;
  if (hasUse(verb, "act.pay", "act.payOrPayment")) return !hasUse(noun, "act.aside");
  if (hasUse(noun, "act.sum")) return hasUse(verb, "act.move");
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
  if (hasUse(noun, "act.place")) return has("act.group");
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
