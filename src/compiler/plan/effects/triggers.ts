// Why the user must agree to a call, by its arguments.

import type { ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { snakeCase } from "../../../base/case.js";
import { memoizeByText } from "../../../base/lazy.js";
import { hasUse, type WordUse, wordsFor } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import type { Hazard, Trigger } from "../../../contract/catalog.js";
import type { BoundOperation } from "../server.js";
import { type Act, actsInName, actsOf, managesSession, tokensOf } from "./acts.js";
import { found, type FoundHazard, hazardOfAct } from "./hazards.js";

/** How far below an argument a choice is looked for. */
const MAX_DEPTH = 3;

/** A hazard that every call has, by the arguments that it takes or that the manifest fixes. */
export function hazardOfArguments({
  source,
  input,
  data,
}: BoundOperation): FoundHazard | undefined {
  const fields = (data.body?.fixed ?? []).map(({ path, value }) => ({ name: path.at(-1), value }));
  for (const { name = "", value } of [...(data.parameters ?? []), ...fields]) {
    const hazard = typeof value === "string" ? hazardOfValue(name, value, source) : undefined;
    if (hazard) return found(hazard, "spec", `${name} is always "${String(value)}"`);
  }
  const placesOrder = actsOf(source).some(
    ({ verb, noun = "" }) =>
      hasUse(verb, "act.make", "act.carryOut") && /^(?:order|subscription|订单)$/.test(noun),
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
  const onlyLooks = hasUse(verbOf(source), "act.query", "act.look");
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
        if (isOwn && setsAccess(key, field)) add([...path, key], "access");
        else if (isOwn || isChoice || !isScalar(field))
          visit(key, field, [...path, key], depth + 1);
      }
    const unsaid = data.fallbacks?.[path.join(".")] ?? given.default ?? schema.default;
    for (const [value, label] of choicesOf(name, schema, given.description)) {
      const hazard = hazardOfValue(name, label, source);
      if (hazard) add(path, hazard, [value], unsaid);
    }
  }

  const isScalar = (schema: Schema): boolean =>
    /^(?:enum|string|number|boolean)$/.test(resolve(schema, schemas).kind);
  const isWrapper = (name: string): boolean =>
    /^(?:body|data|attributes)$/.test(name) || hasUse(name, "act.account", "act.role");
  const setsAccess = (name: string, schema: Schema): boolean =>
    setsFields && holdsAccess(name, resolve(schema, schemas), source);

  for (const { name, schema } of input.properties) {
    const [place, ...rest] = (origins[name] ?? "").split(".");
    const sentAs = rest.join(".") || name;
    if (place === "header" || place === "cookie") continue;
    if (place !== "path" && setsAccess(sentAs, schema)) add([name], "access");
    else if (!onlyLooks) visit(sentAs, schema, [name], 0);
  }
  // Nothing can be merged into a body that the spec does not describe, and a PUT may replace the record.
  if (source.method === "PUT" && source.body === source.impliedBody && data.body?.argument)
    add([data.body.argument], "final");
  // A body that is given as text could hold any of them.
  const inBody = [...triggers.values()].find(({ path }) =>
    origins[path[0] ?? ""]?.startsWith("body"),
  );
  if (inBody && data.body?.textArgument) add([data.body.textArgument], inBody.hazard);
  return [...triggers.values()];
}

/** Whether an argument gives a credential, a role or a permission, or shuts an account out. */
function holdsAccess(name: string, schema: Schema, operation: ApiOperation): boolean {
  const bare = name.replace(/^(?:is|new)(?=[A-Z_])/, "");
  const { noun, context = [] } = actsInName(bare)[0] ?? {};
  const isAbout = (...uses: WordUse[]): boolean =>
    actsOf(operation).some((act) => hasUse(act.noun, ...uses));
  // These mostly name a thing or a setting.
  if (/^(?:key|token|protection)$/.test(noun ?? "")) return false;
  if (hasUse(noun, "act.credential", "act.access")) return true;
  if (hasUse(noun, "act.roleContent")) return isAbout("act.role");
  if (hasUse(noun, "act.role")) {
    // A contact and a chat message have roles too, which allow nothing.
    const allows = (value: unknown): boolean =>
      tokensOf(String(value)).some((word) => hasUse(word, "act.access", "act.owner", "act.rank"));
    const mayAllow = schema.kind !== "enum" || schema.values.some(allows);
    return !isAbout("act.role") && (mayAllow || isAbout("act.account", "act.place"));
  }
  if (context.length > 0) return false;
  const isSwitch = noun === "active" || hasUse(actOfValue(asCommand(bare))?.verb, "act.switch");
  if (isSwitch) return isAbout("act.login") && hasUse(verbOf(operation), "act.edit");
  return noun === "visibility" && operation.path.endsWith("}");
}

function verbOf(operation: ApiOperation): string | undefined {
  return actsOf(operation).find(({ verb }) => verb)?.verb;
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
  if (schema.kind === "boolean") return isCommandFlag(words) ? [[true, name]] : [];
  if (schema.kind !== "string" && schema.kind !== "number") return [];
  if (coded.length > 1) return coded;
  const isCommand =
    schema.kind === "string" && words.length === 1 && hasUse(words[0], "act.chooser");
  return isCommand ? wordsFor("act.usualDeed").map((word) => [word, word]) : [];
}

/** `deleteMissing` and `should_refund` are commands, and `delete_on_merge` and `refund_allowed` settings. */
function isCommandFlag(name: readonly string[]): boolean {
  const [verb, ...rest] = name.filter(
    (word) => !/^(?:should|also|hard|and)$/.test(word) && !hasUse(word, "act.filler"),
  );
  return hasUse(verb, "act.delete")
    ? !rest.some((word) => hasUse(word, "act.preposition"))
    : rest.length === 0 && hasUse(verb, "act.pay", "act.payOrPayment", "act.end");
}

/** What choosing a value does. `reason: refund` and `events: [delete]` only mention an act. */
function hazardOfValue(name: string, value: string, operation: ApiOperation): Hazard | undefined {
  const written = tokensOf(name);
  const last = written.at(-1) ?? "";
  const objects = actsOf(operation).flatMap(({ noun }) => noun ?? []);
  const becomes = hasUse(last, "act.state");
  // The `type` of an action says what is done, and that of a report only what it is about.
  const chooses =
    name === value ||
    hasUse(last, "act.chooser") ||
    hasUse(singular(last), "act.command") ||
    (becomes && objects.some((noun) => hasUse(noun, "act.command")));
  const describes = becomes
    ? hasUse(objects[0], "act.aside") && !hasUse(objects[0], "act.state")
    : hasUse(singular(last), "act.aside", "act.mention") && name !== "method";
  const act = (chooses || !describes) && actOfValue(chooses || becomes ? asCommand(value) : value);
  if (!act) return undefined;
  if (/^overwrite$/i.test(value)) return "deletes";
  // `disable` alone is done to the operation's own object, unless that is only being made.
  const isMade = !chooses && hasUse(verbOf(operation), "act.make");
  const around = actsOf(operation).flatMap(({ noun, context }) =>
    noun === undefined || hasUse(noun, "act.state", "act.chooser") ? context.at(-1) : noun,
  );
  const object = around.find(
    (noun) => !isMade && hasUse(noun, "act.account", "act.commitment", "act.credential"),
  );
  const hazard = hazardOfAct({
    ...act,
    noun:
      act.noun ?? (hasUse(act.verb, "act.switch", "act.cancel", "act.renew") ? object : undefined),
  });
  if (chooses || hazard === "deletes") return hazard;
  // `type: withdraw` chooses what is done, and `fee_type: refund` only classifies.
  const isOwn = written.length === 1 || hasUse(written.at(-2), "act.chooser", "act.business");
  return becomes && isOwn && act.noun === undefined ? hazard : undefined;
}

const actOfValue = memoizeByText((value): Act | undefined => actsInName(value)[0]);

/** `deleted` and 已退款 as `delete` and 退款. */
function asCommand(value: string): string {
  const forms = [/^已/, /d$/i, /ed$/i, /.ed$/i].map((ending) => value.replace(ending, ""));
  return [value, ...forms].find((form) => actOfValue(form)?.verb !== undefined) ?? value;
}
