// Groups the writes by the kind of record that they act on, and says which of them must not be tried.
import { words } from "../../../base/case.js";
import { hasUse, type WordUse } from "../../../base/lexicon/lexicon.js";
import { groupBy } from "../../../base/order.js";
import { singular } from "../../../base/singular.js";
import { resolve } from "../../../compiler/api/schema/inspect.js";
import type { NamedSchemas } from "../../../compiler/api/schema/schema.js";
import { ownKeyKind, subjectOf } from "../../../compiler/plan/edits/keys.js";
import { actsOf, tokensOf } from "../../../compiler/plan/effects/acts.js";
import { hazardOfAct } from "../../../compiler/plan/effects/hazards.js";
import type { BoundOperation, Server, ToolPlan } from "../../../compiler/plan/server.js";
import { HAZARDS } from "../../../wire/hazards.js";
import { isPassword } from "../../../wire/service-masks.js";
import { isRead } from "../project.js";

/** A tool that makes one request. What a handler does is unknown, so it is never tried. */
export type DirectTool = ToolPlan & { operation: BoundOperation };

/** A tool that names one record. */
export interface KeyedTool {
  tool: DirectTool;
  argument: string;
  /** The record's field that the argument is named after: `postId` for `postIds`. */
  field: string;
}

/** The tools that take one record from its creation to its deletion. */
export interface Cycle {
  create: DirectTool;
  updates: KeyedTool[];
  remove: KeyedTool;
  read?: KeyedTool;
  list?: DirectTool;
}

/** The cycles that the chosen writes need, and why each other one is skipped. */
export function cyclesFor(
  { tools, schemas }: Server,
  chosen: ToolPlan[],
): { cycles: Cycle[]; skipped: Map<string, string> } {
  const direct = tools.filter((tool): tool is DirectTool => !!tool.operation && !tool.handler);
  const families = groupBy(direct, recordKindOf);
  const cycles = new Map<ToolPlan, Cycle>();
  const skipped = new Map<string, string>();

  /** Adds a write to its cycle, or says why it has none. */
  function place(tool: DirectTool): string | undefined {
    const family = families.get(recordKindOf(tool)) ?? [];
    const keyed = (fits: (each: DirectTool) => boolean, hint?: string): KeyedTool[] =>
      family.filter(fits).flatMap((each) => keyOf(each, schemas, hint) ?? []);
    const [read] = keyed((each) => isRead(each) && !isList(each, schemas));
    const removals = keyed(isDelete, read?.field).filter((each) => !dangerOf(each.tool));
    const remove = removals.find((each) => each.tool === tool) ?? removals[0];
    const creates = family.filter((each) => isCreate(each, remove));
    const create = creates.find((each) => each === tool) ?? creates.find((it) => !dangerOf(it));
    // Beside an update of its own, or without a read, a "save" that takes an id may only insert.
    const editors = family.filter((each) => isUpdate(each) && !creates.includes(each));
    const mayEdit = editors.length > 0 ? editors.includes(tool) : !!tool.operation.edit?.read;
    const [update] = keyed((each) => each === tool && mayEdit, read?.field);
    if (!update && create !== tool && !(isDelete(tool) && keyOf(tool, schemas, read?.field)))
      return "It is not the create, the update or the delete of one record.";
    if (!remove || (create && !canAddress(remove, create)))
      return "No tool could delete its record afterwards.";
    if (!create) return "No tool can safely create a record for it.";
    const lists = family.filter(
      (each) =>
        isRead(each) &&
        isList(each, schemas) &&
        pathArguments(each).length === pathArguments(create).length,
    );
    // A list without pages often has only the records that a form may choose from.
    const list = lists.find(({ operation }) => operation.data.paging) ?? lists[0];
    if (!read && !list) return "No tool reads its record.";
    const cycle = cycles.get(create) ?? {
      create: asCreate(create),
      updates: [],
      remove,
      read,
      list,
    };
    cycles.set(create, cycle);
    if (update) cycle.updates.push(update);
    return isDelete(tool) && cycle.remove.tool !== tool
      ? `${cycle.remove.tool.name} deletes the record.`
      : undefined;
  }

  for (const tool of chosen) {
    const own = direct.find((each) => each === tool);
    const reason = own ? (dangerOf(own) ?? place(own)) : "Its handler may do anything.";
    if (reason) skipped.set(tool.name, reason);
  }
  return { cycles: [...cycles.values()], skipped };
}

/** `/member/create`, `/member/page` and `/member/{id}` share theirs. */
function recordKindOf({ operation: { source } }: DirectTool): string {
  const isIncidental = (word: string): boolean =>
    hasUse(word, "edit.create") || /^(?:page|list|all|batch|ids?)$/.test(word);
  return [source.api, ...subjectOf(source).filter((word) => !isIncidental(word))].join("/");
}

function says({ operation }: DirectTool, ...uses: WordUse[]): boolean {
  return actsOf(operation.source).some(({ verb }) => hasUse(verb, ...uses));
}

function isList(tool: DirectTool, schemas: NamedSchemas): boolean {
  const { data, source, reply } = tool.operation;
  const ending = source.path.split("/").at(-1) ?? "";
  if (ending.includes("{")) return false;
  if (data.paging || (reply && resolve(reply, schemas).kind === "array")) return true;
  const said = words(ending);
  const isPlain = !keyOf(tool, schemas) && !said.some((word) => hasUse(word, "edit.doing"));
  return isPlain || said.some((word) => /^(?:page|list|all)$/.test(word));
}

function isDelete(tool: DirectTool): boolean {
  return tool.operation.source.method === "DELETE" || (!isRead(tool) && says(tool, "act.delete"));
}

function isUpdate(tool: DirectTool): boolean {
  return tool.merges !== undefined && !isDelete(tool);
}

function isCreate(tool: DirectTool, remove: KeyedTool | undefined): boolean {
  const { source, edit } = tool.operation;
  if (source.method !== "POST" || isRead(tool) || isDelete(tool)) return false;
  if (says(tool, "act.query", "act.look") || !says(tool, "edit.create", "edit.save")) return false;
  // A POST to a record's own address changes that record.
  const isAddressed = remove && pathArguments(tool).length > parentArguments(remove).length;
  const mayUpsert = edit?.data.creates ?? edit?.data.idArgument ?? says(tool, "edit.save");
  return !(isAddressed && source.path.endsWith("}")) && (!isUpdate(tool) || Boolean(mayUpsert));
}

/** An upsert's fields are optional only where a stored record supplies them. */
function asCreate(tool: DirectTool): DirectTool {
  const { input, operation } = tool;
  const needs = [...(operation.edit?.data.needs ?? []), ...(operation.bodyNeeds ?? [])];
  const properties = input.properties.map((each) =>
    needs.includes(upstreamName(tool, each.name)) ? { ...each, required: true } : each,
  );
  return { ...tool, input: { ...input, properties } };
}

/** Why a write could do what deleting its record would not undo. */
function dangerOf(tool: DirectTool): string | undefined {
  const { effects, listing, operation } = tool;
  const acts = actsOf(operation.source);
  const hazard = isDelete(tool)
    ? acts.map(hazardOfAct).find((each) => each === "pays")
    : effects.hazard;
  if (hazard) return `It ${HAZARDS[hazard]}.`;
  // An account with a password lets someone in.
  const makesLogin =
    acts.some(({ noun }) => hasUse(noun, "act.login")) &&
    tool.input.properties.some(({ name }) => isPassword(name));
  if (listing.issues || makesLogin) return `It ${HAZARDS.access}.`;
  if (!isDelete(tool) && effects.asks.answer === "yes") return "It always asks the user.";
  const { summary = "", description = "" } = operation.source;
  // An argument such as `sendEmail` sends, unless it may be left out and is then off.
  const switches = tool.input.properties.filter((it) => it.required || it.schema.default === true);
  const said = [summary, description, ...switches.map(({ name }) => name)].join(" ");
  const sends =
    tokensOf(said).some((word) => hasUse(singular(word), "verify.tell")) ||
    /发送|群发|推送|通知/.test(said) ||
    // Even a channel or a template may be used for real messages while it exists.
    [...acts.flatMap(({ verb, noun }) => [verb, noun]), ...subjectOf(operation.source)].some(
      (word) => hasUse(word, "verify.tell", "verify.message"),
    );
  return sends ? "It may send a message." : undefined;
}

/** The name that an argument has upstream. It is empty for a whole body. */
export function upstreamName({ operation }: DirectTool, argument: string): string {
  return (operation.origins[argument] ?? "").replace(/^[^.]*\.?/, "");
}

/** In the order of the path. */
export function pathArguments({ operation: { source, origins } }: DirectTool): string[] {
  return Array.from(source.path.matchAll(/\{([^}]*)\}/g)).flatMap(
    ([, name]) => Object.keys(origins).find((each) => origins[each] === `path.${name}`) ?? [],
  );
}

export function parentArguments({ tool, argument }: KeyedTool): string[] {
  return pathArguments(tool).filter((name) => name !== argument);
}

/** The argument that names the tool's own record. `hint` is the name by which its read does. */
function keyOf(tool: DirectTool, schemas: NamedSchemas, hint?: string): KeyedTool | undefined {
  const { source } = tool.operation;
  const candidates = tool.input.properties.map(({ name: argument, schema }) => {
    const takesList = resolve(schema, schemas).kind === "array";
    const name = upstreamName(tool, argument) || (takesList ? "id" : "");
    const field = name.replace(/(?<=id)(?:s|_?list)$/i, "");
    return { tool, argument, field };
  });
  // Under `/users/{id}/address` the id is another record's.
  const ending = words(source.path.slice(source.path.lastIndexOf("}")));
  const isOwnPath = ending.every((word) => hasUse(word, "edit.doing", "edit.update"));
  const inPath = pathArguments(tool);
  const others = candidates.filter(({ argument }) => !inPath.includes(argument));
  const isRequired = ({ argument }: KeyedTool): boolean =>
    tool.input.properties.some(({ name, required }) => name === argument && required);
  return (
    candidates.find(({ argument }) => isOwnPath && argument === inPath.at(-1)) ??
    others.find(({ field }) => field === hint || ownKeyKind(field, source) === "id") ??
    others.find((each) => isRequired(each) && ownKeyKind(each.field, source))
  );
}

/** Whether the record's key and the create's own path give all that the delete needs. */
function canAddress(remove: KeyedTool, create: DirectTool): boolean {
  const { tool, argument } = remove;
  const parents = parentArguments(remove);
  const isGiven = (name: string): boolean => name === argument || parents.includes(name);
  return (
    parents.length <= pathArguments(create).length &&
    tool.input.properties.every(({ name, required }) => !required || isGiven(name))
  );
}
