// Why the user must agree to a call: by what its operation says that it does, or by its arguments.

import type { ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { snakeCase } from "../../../base/case.js";
import { memoizeByText } from "../../../base/lazy.js";
import { hasUse, type Use, wordsFor } from "../../../base/lexicon/lexicon.js";
import { clip } from "../../../base/line.js";
import { singular } from "../../../base/singular.js";
import type { Hazard, Trigger } from "../../../contract/catalog.js";
import type { Evidence } from "../inference.js";
import type { BoundOperation } from "../server.js";
import { type Act, actsInName, actsInProse, actsOf, managesSession, tokensOf } from "./acts.js";

export interface FoundHazard {
  hazard: Hazard;
  evidence: Evidence;
}

const SAYS_FINAL =
  /\b(?:can(?:not|['’]t| ?not| never)|could not|may not) be (?:undone|reversed|reverted|recovered|restored|rolled back)|(?<!not )\birr(?:eversibl|evocabl|ecoverabl)[ey]|\b(?:not|non)[- ]?(?:reversible|recoverable)|\b(?:no|no way to|can(?:not|['’]t)) undo|\b(?:action|operation|change|this) is (?:permanent|final)\b|\bpermanently (?:delet|remov|eras|destroy|clos|disabl)|(?:不可|不能|无法)(?:再)?(?:被)?(?:恢复|撤销|撤回|还原|回退|回滚|找回)|不可逆|\bresets? (?:\w+ ){0,2}data(?:base)?\b|\bfactory reset|恢复出厂/i;
/** How far below an argument a choice is looked for. */
const MAX_DEPTH = 3;

export function hazardOf(operation: ApiOperation): FoundHazard | undefined {
  const { method, summary = "", description = "", curation } = operation;
  if (method === "DELETE") return found("deletes", "spec", "it is a DELETE");
  if (curation?.settings.destructive === true)
    return found("final", "spec", "its hints call it destructive");
  return hazardInWords(actsOf(operation), `${summary}\n${description}`);
}

/** The same for a tool that runs its own code, by what the manifest calls it. */
export function hazardOfHandler(name: string, description: string): FoundHazard | undefined {
  const opening = description.split(/[.。\n]/, 1)[0] ?? "";
  return hazardInWords([...actsInName(name), ...actsInProse(opening)], description);
}

export function hazardInWords(acts: Act[], text: string): FoundHazard | undefined {
  for (const act of acts) {
    const hazard = hazardOfAct(act);
    if (hazard) return found(hazard, "words", `it says "${clip(act.said, 80)}"`);
  }
  const warning = SAYS_FINAL.exec(text)?.[0];
  return warning === undefined ? undefined : found("final", "words", `it says "${warning}"`);
}

function found(hazard: Hazard, from: Evidence["from"], reason: string): FoundHazard {
  return { hazard, evidence: { from, reason } };
}

function hazardOfAct(act: Act): Hazard | undefined {
  const { verb, noun, context } = act;
  if (verb === undefined || hasUse(verb, "act.query", "act.look")) return undefined;
  // "Tag a payment" and "Email the admin" change neither.
  if (verb !== "record" && hasUse(verb, "act.aside") && !hasUse(verb, "act.edit")) return undefined;
  if (hasUse(verb, "act.delete")) return "deletes";
  if (hasUse(verb, "act.clear")) return /^(?:cache|缓存)$/.test(noun ?? "") ? undefined : "deletes";
  if (hasUse(verb, "act.end")) return "final";
  const isPayment = hasUse(noun, "act.pay", "act.payOrPayment", "act.payment");
  if (changesAccess(act)) return "access";
  const mayBeWork = /^(?:transfer|withdraw|capture|checkout)$/.test(verb) || noun === "transfer";
  if (mayBeWork && [noun, context.at(-1)].some((it) => hasUse(it, "act.work"))) return undefined;
  if (hasUse(verb, "act.pay", "act.payOrPayment"))
    return hasUse(noun, "act.aside") ? undefined : "pays";
  // Whatever is done to a payment moves money, unless it is known not to.
  const isHarmless = hasUse(verb, "act.edit", "act.other", "act.assign", "act.receive");
  if (isPayment && (!isHarmless || /^(?:balance|余额)$/.test(noun ?? ""))) return "pays";
  return hasUse(verb, "act.cancel") && hasUse(noun, "act.commitment") ? "final" : undefined;
}

function changesAccess({ verb, noun, context }: Act): boolean {
  const has = (use: Use): boolean => context.some((word) => hasUse(word, use));
  if (noun === "link") return hasUse(verb, "act.grant") || hasUse(context.at(-1), "act.grant");
  if (hasUse(verb, "act.grant")) return !hasUse(noun, "act.aside");
  if (hasUse(noun === "policy" ? context.at(-1) : noun, "act.access")) return true;
  if (hasUse(noun, "act.owner")) return hasUse(verb, "act.handOver", "act.assign");
  if (hasUse(noun, "act.place")) return has("act.group");
  if (hasUse(noun, "act.credential")) return !hasUse(context.at(-1), "act.notCredential");
  if (verb === "transfer" && hasUse(noun, "act.group")) return true;
  if (hasUse(verb, "act.switch")) return hasUse(noun ?? context.at(-1), "act.account", "act.role");
  if (hasUse(noun, "act.role")) return hasUse(verb, "act.assign") || has("act.account");
  if (/^(?:status|state|状态)$/.test(noun ?? ""))
    return (
      hasUse(context.at(-1), "act.login", "act.role") || (has("act.account") && has("act.switch"))
    );
  return hasUse(noun, "act.account") && has("act.group") && !hasUse(verb, "act.edit");
}

/** A hazard that every call has, by the arguments that it takes or that the manifest fixes. */
export function hazardOfArguments({
  source,
  input,
  data,
}: BoundOperation): FoundHazard | undefined {
  const fields = (data.body?.fixed ?? []).map(({ path, value }) => ({ name: path.at(-1), value }));
  for (const { name = "", value } of [...(data.parameters ?? []), ...fields]) {
    const hazard = typeof value === "string" ? hazardOfValue(name, value) : undefined;
    if (hazard) return found(hazard, "spec", `${name} is always "${String(value)}"`);
  }
  const placesOrder = actsOf(source).some(
    ({ verb, noun = "" }) => hasUse(verb, "act.make") && /^(?:order|subscription|订单)$/.test(noun),
  );
  const means = input.properties.find(({ name }) => /payment_?(?:method|source|token)/i.test(name));
  if (placesOrder && means) return found("pays", "spec", `it orders something with ${means.name}`);
  const names = input.properties.filter((it) => it.required).map(({ name }) => snakeCase(name));
  const isPayee = (name: string): boolean =>
    wordsFor("act.payee").some((word) => name.startsWith(word.replace(" ", "_")));
  const payee = names.some((name) => name.endsWith("amount")) && names.find(isPayee);
  return payee ? found("pays", "spec", `it takes an amount and ${payee}`) : undefined;
}

/** The arguments that make a call hazardous although its operation is not. */
export function triggersOf(operation: BoundOperation, schemas: NamedSchemas): Trigger[] {
  const { source, input, origins, data } = operation;
  const onlyLooks = hasUse(actsOf(source).find(({ verb }) => verb)?.verb, "act.query", "act.look");
  const setsFields = !onlyLooks && !managesSession(source);
  const triggers = new Map<string, Trigger>();

  function add(path: string[], hazard: Hazard, values?: unknown[], unsaid?: unknown): void {
    const key = JSON.stringify([path, hazard]);
    const earlier = triggers.get(key);
    triggers.set(key, {
      path,
      hazard,
      values: values && [...new Set([...(earlier?.values ?? []), ...values])],
      byDefault: earlier?.byDefault ?? (values?.includes(unsaid) || undefined),
    });
  }

  function visit(name: string, given: Schema, path: string[], depth: number): void {
    const schema = resolve(given, schemas);
    if (depth > MAX_DEPTH * 2 || path.length > MAX_DEPTH) return;
    if (schema.kind === "array") return visit(name, schema.items, path, depth + 1);
    if (schema.kind === "union" || schema.kind === "intersection")
      for (const member of schema.members) visit(name, member, path, depth + 1);
    else if (schema.kind === "object")
      for (const { name: key, schema: field } of schema.properties) {
        // The role or status of another record, as in `author.role`, only describes that record.
        const isOwn = path.length === 1 && isWrapper(name);
        const isChoice = key === "type" || hasUse(tokensOf(key).at(-1), "act.chooser");
        if (isOwn && setsFields && setsAccess(key, field)) add([...path, key], "access");
        else if (isOwn || isChoice || !isScalar(field))
          visit(key, field, [...path, key], depth + 1);
      }
    const unsaid = data.fallbacks?.[path.join(".")] ?? given.default ?? schema.default;
    for (const [value, label] of choicesOf(name, schema, given.description)) {
      const hazard = hazardOfValue(name, label);
      if (hazard) add(path, hazard, [value], unsaid);
    }
  }

  const isScalar = (schema: Schema): boolean =>
    /^(?:enum|string|number|boolean)$/.test(resolve(schema, schemas).kind);
  const isWrapper = (name: string): boolean =>
    /^(?:body|data|attributes)$/.test(name) || hasUse(name, "act.account", "act.role");
  const isOfRole = actsOf(source).some(({ noun }) => hasUse(noun, "act.role"));
  function setsAccess(name: string, given: Schema): boolean {
    const [act] = actsInName(name.replace(/^(?:is|new)(?=[A-Z_])/, ""));
    const { noun, context = [] } = act ?? {};
    const schema = resolve(given, schemas);
    // A chat message has a role too, and these nouns mostly name a thing or a switch.
    if (schema.kind === "enum" && schema.values.includes("assistant")) return false;
    if (/^(?:key|token|protection)$/.test(noun ?? "")) return false;
    if (isOfRole && hasUse(noun, "act.role")) return false;
    return (
      hasUse(noun, "act.credential", "act.access", "act.role") ||
      (isOfRole && hasUse(noun, "act.roleContent")) ||
      (noun === "visibility" && context.length === 0 && source.path.endsWith("}"))
    );
  }

  for (const { name, schema } of input.properties) {
    const [place, ...rest] = (origins[name] ?? "").split(".");
    const sentAs = rest.join(".") || name;
    if (place === "header" || place === "cookie") continue;
    if (setsFields && place !== "path" && setsAccess(sentAs, schema)) add([name], "access");
    else if (!onlyLooks) visit(sentAs, schema, [name], 0);
  }
  // A body that is given as text could hold any of them.
  const inBody = [...triggers.values()].find(({ path }) =>
    origins[path[0] ?? ""]?.startsWith("body"),
  );
  if (inBody && data.body?.textArgument) add([data.body.textArgument], inBody.hazard);
  return [...triggers.values()];
}

/** The values that an argument offers, each with the words that say what it does. */
function choicesOf(name: string, schema: Schema, note = schema.description): [unknown, string][] {
  const coded = Array.from(
    (note ?? "").matchAll(/(?<![\w.])(\d{1,2})\s*[-=:：、.]?\s*(?:代表|表示)?([\p{L}_]+)/gu),
    ([, code, label = ""]): [unknown, string] => [code, label],
  );
  if (schema.kind === "enum") {
    const named = schema.values.map((value): [unknown, string] => [value, String(value)]);
    return [...named, ...(schema.labels ?? []), ...coded];
  }
  const words = tokensOf(name);
  if (schema.kind === "boolean")
    return words.length <= 2 && hasUse(words[0], "act.delete") ? [[true, name]] : [];
  if (schema.kind !== "string" && schema.kind !== "number") return [];
  if (coded.length > 1) return coded;
  // Nothing lists what such a command may be, so the usual words for deleting are watched for.
  const isCommand =
    schema.kind === "string" && words.length === 1 && hasUse(words[0], "act.chooser");
  return isCommand ? wordsFor("act.delete").map((word) => [word, word]) : [];
}

/** What choosing a value does. `reason: refund` and `events: [delete]` only mention an act. */
function hazardOfValue(name: string, value: string): Hazard | undefined {
  const written = tokensOf(name);
  const last = written.at(-1) ?? "";
  const chooses = hasUse(last, "act.chooser") || hasUse(singular(last), "act.command");
  const becomes = hasUse(last, "act.state");
  if (!chooses && !becomes && hasUse(singular(last), "act.aside", "act.mention")) return undefined;
  const act = actOfValue(chooses || becomes ? asCommand(value) : value);
  const hazard = act && hazardOfAct(act);
  if (chooses || hazard === "deletes") return hazard;
  // `type: withdraw` chooses what is done, and `fee_type: refund` only classifies.
  const isOwn = written.length === 1 || hasUse(written.at(-2), "act.chooser", "act.payment");
  return becomes && isOwn && act?.noun === undefined ? hazard : undefined;
}

const actOfValue = memoizeByText((value): Act | undefined => actsInName(value)[0]);

/** `deleted` and 已退款 as `delete` and 退款. */
function asCommand(value: string): string {
  const forms = [/^已/, /d$/i, /ed$/i, /.ed$/i].map((ending) => value.replace(ending, ""));
  return [value, ...forms].find((form) => actOfValue(form)?.verb !== undefined) ?? value;
}
