// Plans how an update keeps the fields that a call leaves out.
import { parsePath } from "../../../base/dotted-path.js";
import { nonEmpty } from "../../../base/json.js";
import type { Body } from "../../../contract/operation.js";
import { sendsJson } from "../../../wire/request/body.js";
import { ANY_FIELD, type EditShape } from "../../../wire/request/merge.js";
import { isPassword } from "../../../wire/service-masks.js";
import type { ApiOperation } from "../../api/api.js";
import { isReadOnlySchema, resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot, Slots } from "../arguments/slots.js";
import type { EntryScope } from "../context.js";
import { statedEnvelope } from "../envelope.js";
import { type Inference, inferred } from "../inference.js";
import type { BoundOperation, EditPlan } from "../server.js";
import { bodyKey, idSlot, recordIdentityOf, requireKeys, takeSecondKey } from "./identity.js";
import { fieldSlots, type KeyedOperation } from "./keys.js";
import { bindKeys, type FindOperation, statedRead } from "./merge-from.js";
import { findRead, type FoundRead, hasSamePath } from "./reads.js";
import { RecordComparison, recordFieldsOf, variantsIn } from "./record.js";
import { takesRecord, type Update, updateWith } from "./updates.js";

/** An update is planned in two steps: before the entry's `args` are applied to the slots, and after. */
interface Editing {
  /** The entry's `args`, less any that are about a second id. */
  args: ToolEntry["args"];
  finish(
    bindRead: (read: ApiOperation, entry: ToolEntry) => BoundOperation,
  ): Pick<BoundOperation, "edit" | "merges"> & Pick<Body, "key">;
}

/** Undefined for an entry that is not a tool's update of a record. */
export function planEdit(
  scope: EntryScope,
  entry: ToolEntry,
  write: KeyedOperation & Slots,
  find: FindOperation,
): Editing | undefined {
  const { planning } = scope;
  const { api, schemas } = planning;
  const { mergeFrom } = entry;
  if (!api || entry.operation === undefined || entry.readOnly) return undefined;
  const own = statedEnvelope(entry.envelope, planning.presets);
  const apiWide = planning.settings.get(write.source.api)?.envelope;
  const envelope = (mergeFrom ? (own ?? apiWide) : own || apiWide) || undefined;
  if (mergeFrom) {
    const read = statedRead(scope, mergeFrom, write, envelope, find);
    const replaces = inferred("yes", "manifest", "it has mergeFrom");
    return read && editing(scope, entry, write, { replaces }, read);
  }
  const mayUpdate = ["PUT", "PATCH", "POST"].includes(write.source.method);
  if (!mayUpdate || !takesRecord(write, schemas)) return undefined;
  const read = findRead(planning, write, envelope);
  const update = updateWith(api, write, read);
  if (mergeFrom === undefined) return update && editing(scope, entry, write, update, read);
  const replaces = inferred("no", "manifest", "it has mergeFrom: false");
  return update && editing(scope, entry, write, { replaces });
}

function editing(
  scope: EntryScope,
  entry: ToolEntry,
  write: KeyedOperation & Slots,
  update: Update,
  found?: FoundRead,
): Editing {
  const { schemas } = scope.planning;
  const { source, slots, spread } = write;
  const { mergeFrom, timeoutMs } = entry;
  const fields = fieldSlots(write).map(({ wireName }) => wireName);
  const resets = mergeFrom ? undefined : resetsOf(write, update, found, schemas);
  const isReset = (name = ""): boolean => resets?.includes(name) ?? true;
  const mayLose = resets?.length !== 0;
  const mayFill = found !== undefined && mayLose;
  const isJson = sendsJson(source.body?.mediaType ?? "");
  // A handler's code was written for the operation's own argument types.
  const mayRetype = !entry.handler || Boolean(mergeFrom);
  const args = { ...entry.args };
  const second = takeSecondKey(write, entry, args, schemas);
  const comparison = new RecordComparison(schemas, (path) => isSettled(entry, path));
  const noteUnknown = (field: Property): void => {
    // Every entity of RuoYi and its forks has a map of query options, which is never stored or given back.
    const isOptions = field.name === "params" && fields.includes("createBy") && !resets;
    if (!isOptions || recordFieldsOf(field.schema, schemas)) comparison.unknown(field);
  };

  // What the read supplies becomes optional, and the call fails if neither gives it.
  const needs: Slot[] = [];
  for (const slot of fieldSlots(write).filter((each) => each !== second)) {
    const written = { ...slot, name: slot.wireName };
    let loose: Property = { ...written, required: written.required && !found };
    if (found?.fields) loose = comparison.field(written, found.fields);
    else if (found) noteUnknown(written);
    if (!mayFill || !mayRetype || !isReset(written.name)) continue;
    if (slot.required && !loose.required) needs.push(slot);
    // Null is now the only way to clear a field, so the listing shows it.
    const isClearable = isJson && loose.schema.mayBeNull && !slot.required;
    slot.schema = isClearable ? { ...loose.schema, nullable: true } : loose.schema;
    slot.required = loose.required;
  }
  if (mayFill && source.body) comparison.noteExtras(source.body.schema, found.fields ?? []);
  // The runtime fills this header from the record's ETag.
  const ifMatch = slots.find(({ wireName = "" }) => /^if-match$/i.test(wireName));
  if (mayFill && mayRetype && ifMatch) ifMatch.required = false;
  const mayRequire = mayRetype && !update.isUpsert;
  // Required before `only` is applied, which would otherwise leave the record's id out.
  if (mayRequire && mayFill) requireKeys(write, args, found.keys);

  const finish: Editing["finish"] = (bindRead) => {
    const envelope = mergeFrom ? entry.envelope : entry.envelope || undefined;
    const bound = found && bindRead(found.source, { envelope, timeoutMs });
    const keys = bound && bindKeys(scope, entry, write, bound, second, found.innerKey);
    const read = keys && bound;
    const fills = mayFill && read !== undefined;
    const id = idSlot(write, keys?.pairs, entry.handler ? undefined : second);
    if (mayRequire) requireKeys(write, args, fills ? keys?.pairs : undefined, id);
    if (!read) unreadFields(write, schemas).forEach(noteUnknown);

    // An upsert creates when its id is left out, so an id that is given must exist.
    const hasOptionalId = update.isUpsert && keys?.pairs.size !== 0 && !id?.required;
    const idArgument = hasOptionalId ? id?.name : undefined;
    const isOwnAddress =
      read &&
      source.method === "PUT" &&
      hasSamePath(read.source, source) &&
      [...keys.pairs.values()].every(({ place }) => place !== "body");
    const { extras, gaps, unread } = comparison;
    const isOpen = isJson && spread?.object.additional !== false;
    // A list of related records that reads as null has probably not been loaded.
    const relations = fieldSlots(write).filter(
      ({ wireName: name, schema, required, fixed }) =>
        (resets?.includes(name) ?? /(?:Ids|_ids|IdList)$/.test(name)) &&
        resolve(schema, schemas).kind === "array" &&
        !(required || fixed || isSettled(entry, name) || unread.includes(name)),
    );
    const data: EditShape = {
      arguments: nonEmpty(keys?.arguments),
      within: read && found.within,
      fields,
      resets,
      identity: read && nonEmpty(recordIdentityOf(write, found, keys.pairs, id, fills)),
      creates: update.isUpsert && !idArgument ? "upsert" : isOwnAddress ? "put" : undefined,
      idArgument,
      innerKey: read && found.innerKey?.name,
      keepsOthers: (fills && isOpen && !resets) || undefined,
      omit: fills ? nonEmpty(extras) : undefined,
      needs: wireNames(needs.filter(({ required, fixed }) => !required && !fixed)),
      gaps: nonEmpty(gaps.filter((path) => isReset(path[0]) && !isAlwaysGiven(write, path))),
      relations: fills ? wireNames(relations) : undefined,
      unread: read && nonEmpty(unread),
      variants: mayLose
        ? nonEmpty(source.body && variantsIn(source.body.schema, schemas))
        : undefined,
      ifMatch: typeof mergeFrom === "object" && mergeFrom.ifMatch === false ? false : undefined,
    };
    const edit: EditPlan = { read, envelope: found?.envelope, fills, data };
    return {
      edit: (read ?? data.gaps ?? data.needs) && edit,
      merges: explain(update, edit),
      key: second && bodyKey(write, second, schemas),
    };
  };
  return { args, finish };
}

/** The fields that a selective update still overwrites. Undefined when it replaces them all. */
function resetsOf(
  write: KeyedOperation,
  { replaces }: Update,
  read: FoundRead | undefined,
  schemas: NamedSchemas,
): string[] | undefined {
  const slots = fieldSlots(write);
  const [only] = slots.length === 1 && !recordFieldsOf(slots[0]!.schema, schemas) ? slots : [];
  // A write that takes one value has no other to lose, and that of `/update-branch` is an option.
  const isOption =
    !read && /\/update-[^/]*$/.test(write.source.path) && only?.schema.kind === "string";
  if (only?.required || isOption) return [];
  if (replaces.answer !== "no") return undefined;
  const resets = replaces.evidence.from === "source" ? write.source.update?.resets : undefined;
  // A stored password is a hash, which the service would hash again.
  return (resets ?? []).filter(
    (name) => slots.some(({ wireName }) => wireName === name) && !isPassword(name),
  );
}

/** What a write with no read may empty. A body that is one argument is a union or an undescribed map. */
function unreadFields(write: KeyedOperation, schemas: NamedSchemas): Property[] {
  const whole = write.slots.find((slot) => slot.wireName === undefined && !slot.isAlternative);
  if (!whole) return fieldSlots(write).map((slot) => ({ ...slot, name: slot.wireName }));
  if (!sendsJson(write.source.body?.mediaType ?? "")) return [];
  const anyField = { name: ANY_FIELD, schema: whole.schema, required: false };
  const described = recordFieldsOf(whole.schema, schemas);
  return described?.filter(({ schema }) => !isReadOnlySchema(schema, schemas)) ?? [anyField];
}

/** Whether the manifest says that a field may be left out. Hiding one says so only beside `mergeFrom`. */
function isSettled({ args = {}, mergeFrom }: ToolEntry, path: string): boolean {
  return Object.entries(args).some(([key, { from, optional, hidden }]) => {
    const target = from?.replace(/^(?:body|query)\./, "") ?? parsePath(key).join(".");
    return target === path && (optional || (hidden && mergeFrom));
  });
}

function isAlwaysGiven(write: KeyedOperation, path: string[]): boolean {
  const slot = fieldSlots(write).find(({ wireName }) => wireName === path[0]);
  const isRequired = path.length === 1 && slot?.required && write.source.body?.required !== false;
  return Boolean(slot?.fixed ?? isRequired);
}

/** `yes` merges, `no` goes as given, and `unknown` asks about a partial write. */
function explain({ replaces }: Update, { read, fills, data }: EditPlan): Inference {
  const { from, reason } = replaces.evidence;
  const why = data.resets?.length ? `${reason}, except ${data.resets.join(", ")}` : reason;
  if (fills) return inferred("yes", from, `${why}, and ${read?.source.route} gives the record`);
  if (data.gaps) return inferred("unknown", from, `${why}, and no read gives the record`);
  return inferred("no", from, replaces.answer === "no" ? why : `${why}, but no field can be lost`);
}

function wireNames(slots: Slot[]): string[] | undefined {
  return nonEmpty(slots.flatMap(({ wireName }) => wireName ?? []));
}
