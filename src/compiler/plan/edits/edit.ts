import { parsePath } from "../../../base/dotted-path.js";
import type { Envelope } from "../../../contract/api-settings.js";
import type { Body } from "../../../contract/operation.js";
import { sendsJson } from "../../../wire/request/body.js";
import type { EditShape } from "../../../wire/request/merge.js";
import { isPassword } from "../../../wire/service-masks.js";
import type { ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { Property, Schema } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot, Slots } from "../arguments/slots.js";
import type { EntryScope } from "../context.js";
import { statedEnvelope } from "../envelope.js";
import { type Inference, inferred } from "../inference.js";
import type { BoundOperation, EditPlan } from "../server.js";
import {
  idField,
  isRecordField,
  isSingleton,
  keyField,
  keyParameter,
  secondKey,
  type Side,
  subjectOf,
} from "./keys.js";
import { bindKeys, checkStatedRead, statedRead } from "./merge-from.js";
import { findRead, type FoundRead, hasSamePath } from "./reads.js";
import { fieldsOf, RecordComparison, variantsIn } from "./record.js";
import { type Update, updateOf } from "./updates.js";

export type BindRead = (read: ApiOperation, entry: ToolEntry) => BoundOperation;

/** Undefined for an entry that is not a tool's update of a record. `bindRead` binds its read. */
export function planEdit(
  scope: EntryScope,
  entry: ToolEntry,
  write: Side & Slots,
  bindRead: BindRead,
): EditPlanner | undefined {
  const { planning } = scope;
  const { source } = write;
  const { mergeFrom } = entry;
  if (!planning.api || entry.operation === undefined || entry.readOnly) return undefined;
  const own = statedEnvelope(entry.envelope, planning.presets);
  const apiWide = planning.settings.get(source.api)?.envelope;
  if (mergeFrom) {
    const envelope = (own ?? apiWide) || undefined;
    const read = statedRead(scope, entry, write, envelope);
    const update = { replaces: inferred("yes", "manifest", "it has mergeFrom") };
    return read && new EditPlanner(scope, entry, write, { update, read, envelope, bindRead });
  }

  if (!["PUT", "PATCH", "POST"].includes(source.method) || !takesRecord(write, planning.schemas))
    return undefined;
  const envelope = own || apiWide || undefined;
  const read = findRead(planning, write, envelope);
  const isReadBack =
    read?.fields !== undefined && subjectOf(read.source).join() === subjectOf(source).join();
  const update = updateOf(planning.api, source, isReadBack);
  // What is saved with no id, and is not the only one of its kind, is a new record.
  const isNamed = keyParameter(write) ?? idField(write) ?? read?.keys.size;
  if (!update || (update.isUpsert && !isNamed && !isSingleton(source))) return undefined;
  if (isCommit(write)) return undefined;
  if (mergeFrom === undefined)
    return new EditPlanner(scope, entry, write, { update, read, envelope, bindRead });
  const replaces = inferred("no", "manifest", "it has mergeFrom: false");
  return new EditPlanner(scope, entry, write, { update: { replaces }, bindRead });
}

function takesRecord({ source, slots }: Side, schemas: EntryScope["planning"]["schemas"]): boolean {
  const { body } = source;
  if (slots.some((slot) => slot.wireName !== undefined && isRecordField(slot, source))) return true;
  return (
    body !== undefined && ["object", "any", "union"].includes(resolve(body.schema, schemas).kind)
  );
}

/** A body with a branch and a message makes a commit, whose other fields are options and are not stored. */
function isCommit({ slots }: Side): boolean {
  const has = (name: RegExp): boolean => slots.some(({ wireName = "" }) => name.test(wireName));
  return has(/^branch$/) && has(/^(?:commit_)?message$/) && has(/^content$/);
}

interface Findings {
  update: Update;
  read?: FoundRead;
  /** The one that the read's reply comes in. */
  envelope?: Envelope;
  bindRead: BindRead;
}

/** Plans an update in two steps: before the entry's `args` are applied to the slots, and in `finish` after. */
export class EditPlanner {
  /** The entry's `args`, less any that are about a second id. */
  readonly args: NonNullable<ToolEntry["args"]>;
  /** Whether fields that are left out are taken from the stored record. */
  readonly fills: boolean;
  readonly #scope: EntryScope;
  readonly #entry: ToolEntry;
  readonly #write: Side & Slots;
  readonly #found: Findings;
  readonly #comparison: RecordComparison;
  /** The fields that a selective update still overwrites. Undefined when the update replaces all. */
  readonly #resets: string[] | undefined;
  /** The fields that the call fails without, if neither the arguments nor the record has them. */
  readonly #needs = new Set<Slot>();
  /** The body's copy of the id that a parameter holds. */
  readonly #second: Slot | undefined;
  readonly #fields: string[];

  constructor(scope: EntryScope, entry: ToolEntry, write: Side & Slots, found: Findings) {
    this.#scope = scope;
    this.#entry = entry;
    this.#write = write;
    this.#found = found;
    this.#fields = this.#fieldSlots().flatMap(({ wireName }) => wireName ?? []);
    const { answer, evidence } = found.update.replaces;
    const resets = evidence.from === "source" ? write.source.update?.resets : undefined;
    // A stored password is a hash, which the service would hash again.
    const isFillable = (name: string): boolean => this.#fields.includes(name) && !isPassword(name);
    this.#resets = answer === "no" ? (resets ?? []).filter(isFillable) : undefined;
    // A write that takes one value, and requires it, has nothing to leave out.
    const [first, other] = this.#fieldSlots();
    const isOneValue = first?.required && !other && !fieldsOf(first.schema, scope.planning.schemas);
    if (isOneValue && !entry.mergeFrom) this.#resets = [];
    this.fills = found.read !== undefined && this.#resets?.length !== 0;
    this.#comparison = new RecordComparison(scope.planning.schemas, (path) =>
      this.#isSettled(path),
    );
    this.args = { ...entry.args };
    this.#second = this.#takeSecondKey();
    this.#compare();
    // Required before `only` is applied, which would otherwise leave the record's id out.
    if (found.read && !found.update.isUpsert) this.#requireKeys(found.read.keys);
    if (entry.mergeFrom && found.read) checkStatedRead(scope, found.read, write, this.#comparison);
  }

  #fieldSlots(): Slot[] {
    const { slots, source } = this.#write;
    return slots.filter((slot) => slot.wireName !== undefined && isRecordField(slot, source));
  }

  /** A record has one identity, so the body's id stops being an argument and follows the parameter. */
  #takeSecondKey(): Slot | undefined {
    const slot = secondKey(this.#write);
    const name = slot?.wireName;
    if (!slot || name === undefined) return undefined;
    const isShared = keyParameter(this.#write)?.wireName === name;
    const names = [`body_${name}`, ...(isShared ? [] : [name])];
    const overrides = Object.entries(this.args).filter(([key, { from }]) =>
      from === undefined ? names.includes(key) : [`body.${name}`, ...names].includes(from),
    );
    if (overrides.some(([, override]) => "value" in override || override.env)) return undefined;
    // A handler's code may pass it. It is checked against the parameter instead.
    if (this.#entry.handler) return Object.assign(slot, { required: slot.required && !isShared });
    for (const [key] of overrides) delete this.args[key];
    this.#write.slots.splice(this.#write.slots.indexOf(slot), 1);
    // A path variable that the service never binds is declared as bare text, and the body knows better.
    const parameter = keyParameter(this.#write);
    const [theirs, ours] = [slot, parameter ?? slot].map(({ schema }) =>
      resolve(schema, this.#scope.planning.schemas),
    );
    const isBare = ours?.kind === "string" && !(ours.description ?? ours.format ?? ours.pattern);
    if (parameter && isBare && theirs?.kind === "number" && theirs.format === "int64")
      parameter.schema = { ...theirs, nullable: undefined, mayBeNull: undefined };
    return slot;
  }

  /** Makes optional what the read supplies, and notes what it does not. */
  #compare(): void {
    const { read } = this.#found;
    const { source, slots } = this.#write;
    // A handler's code was written for the operation's own argument types.
    const loosens = this.fills && (!this.#entry.handler || Boolean(this.#entry.mergeFrom));
    for (const slot of this.#fieldSlots()) {
      if (slot === this.#second) continue;
      const written: Property = { ...slot, name: slot.wireName ?? "" };
      let loose = { ...written, required: written.required && !read };
      if (read?.fields) loose = this.#comparison.field(written, read.fields);
      else if (this.#resets || !this.#isQueryBag(written)) this.#comparison.unknown(written);
      if (!loosens || !this.#isReset(written.name)) continue;
      if (slot.required && !loose.required) this.#needs.add(slot);
      Object.assign(slot, {
        schema: this.#clearable(slot, loose.schema),
        required: loose.required,
      });
    }
    if (!this.fills) return;
    if (source.body) this.#comparison.noteExtras(source.body.schema, read?.fields ?? []);
    // The runtime fills this header from the record's ETag.
    for (const slot of slots)
      if (loosens && slot.place === "header" && /^if-match$/i.test(slot.wireName ?? ""))
        slot.required = false;
  }

  /** Every entity of RuoYi and its forks has a map of query options, which is never stored or given back. */
  #isQueryBag({ name, schema }: Property): boolean {
    const target = resolve(schema, this.#scope.planning.schemas);
    const isEntity = this.#fields.includes("createBy");
    return (
      isEntity && name === "params" && target.kind === "object" && target.properties.length === 0
    );
  }

  #isReset(name: string | undefined): boolean {
    return this.#resets?.includes(name ?? "") ?? true;
  }

  /** Here null is the only way to clear a field, so the listing shows it. */
  #clearable({ required }: Slot, schema: Schema): Schema {
    const isJson = sendsJson(this.#write.source.body?.mediaType ?? "");
    return isJson && schema.mayBeNull && !required ? { ...schema, nullable: true } : schema;
  }

  /** Whether the manifest says that a field may be left out. Hiding one says so only beside `mergeFrom`. */
  #isSettled(path: string): boolean {
    return Object.entries(this.#entry.args ?? {}).some(([key, override]) => {
      const target = override.from?.replace(/^(?:body|query)\./, "") ?? parsePath(key).join(".");
      return target === path && (override.optional || (override.hidden && this.#entry.mergeFrom));
    });
  }

  /** Binds the read's arguments, and gives the runtime's data. */
  finish(): Pick<BoundOperation, "edit" | "merges"> & { key: Body["key"] } {
    const { update, envelope } = this.#found;
    const { source, spread } = this.#write;
    const { mergeFrom, timeoutMs } = this.#entry;
    const stated = mergeFrom ? this.#entry.envelope : this.#entry.envelope || undefined;
    const bound =
      this.#found.read &&
      this.#found.bindRead(this.#found.read.source, { envelope: stated, timeoutMs });
    const keys = bound && bindKeys(this.#scope, this.#entry, this.#write, bound, this.#second);
    const read = keys && bound;
    const id = this.#idSlot(keys?.pairs);
    if (!update.isUpsert) this.#requireKeys(keys?.pairs, id);
    // A read that cannot be given its keys fills nothing.
    if (bound && !read)
      for (const slot of this.#fieldSlots())
        this.#comparison.unknown({ ...slot, name: slot.wireName ?? "" });

    const fills = this.fills && read !== undefined;
    const { extras, gaps, unread } = this.#comparison;
    const isOpen =
      source.body && sendsJson(source.body.mediaType) && spread?.object.additional !== false;
    const isOwnPath = read && source.method === "PUT" && hasSamePath(read.source, source);
    // An id that is left out creates, so one that is given must exist.
    const idArgument =
      update.isUpsert && (!read || keys.pairs.size > 0) && !id?.required ? id?.name : undefined;
    const data: EditShape = {
      arguments: filled(keys?.arguments),
      within: read && this.#found.read?.within,
      fields: this.#fields,
      resets: this.#resets,
      identity: read && filled(this.#identity(keys.pairs, id)),
      creates:
        update.isUpsert && !idArgument
          ? "upsert"
          : isOwnPath && source.path.includes("{")
            ? "put"
            : undefined,
      idArgument,
      keepsOthers: (fills && isOpen && !this.#resets) || undefined,
      omit: fills ? filled(extras) : undefined,
      needs: filled(
        [...this.#needs].flatMap((slot) =>
          slot.required || slot.fixed ? [] : (slot.wireName ?? []),
        ),
      ),
      gaps: filled(gaps.filter((path) => this.#isReset(path[0]) && !this.#isAlwaysGiven(path))),
      relations: fills ? filled(this.#relations()) : undefined,
      unread: read && filled(unread),
      variants:
        fills && source.body
          ? filled(variantsIn(source.body.schema, this.#scope.planning.schemas))
          : undefined,
      ifMatch: typeof mergeFrom === "object" && mergeFrom.ifMatch === false ? false : undefined,
    };
    const edit: EditPlan = { read, envelope, fills, data };
    const isNeeded = read ?? data.gaps ?? data.needs;
    return { edit: isNeeded && edit, merges: this.#explain(edit), key: this.#key() };
  }

  /** The field in which a call names the record, where no parameter does. */
  #idSlot(pairs = new Map<Slot, Slot>()): Slot | undefined {
    const paired = [...pairs.values()].find((slot) => isRecordField(slot, this.#write.source));
    const isTied = this.#second?.wireName === "id" && !this.#entry.handler;
    return paired ?? (isTied ? undefined : idField(this.#write));
  }

  /** Without its key the record cannot be read, and some services would insert a new one. */
  #requireKeys(pairs = new Map<Slot, Slot>(), id?: Slot): void {
    const { source } = this.#write;
    const keys = [...pairs].flatMap(([theirs, ours]) =>
      this.fills && (theirs.required || isRecordField(ours, source)) ? [ours] : [],
    );
    const inserts = id && id !== this.#second && id.wireName === source.update?.insertsWithout;
    if (this.#entry.handler && !this.#entry.mergeFrom) return;
    for (const slot of inserts ? [...keys, id] : keys) {
      if (this.args[slot.wireName ?? ""]?.hidden) continue;
      slot.required = true;
      if (slot.schema.nullable) slot.schema = { ...slot.schema, nullable: undefined };
    }
  }

  /** By field of the stored record, the argument that it must agree with. */
  #identity(pairs: Map<Slot, Slot>, id: Slot | undefined): EditShape["identity"] {
    const stored = this.#found.read?.fields?.map(({ name }) => name);
    const parameter = keyParameter(this.#write);
    const theirs = [...pairs].find(([, ours]) => ours === parameter)?.[0].wireName;
    const candidates = stored ?? [...this.#fields, "id", parameter?.wireName ?? ""];
    const named = [
      keyField(this.#write, candidates),
      candidates.find((name) => name === theirs && name !== "id"),
    ];
    // An address may hold a short form of a name. A selective update trusts it, since it carries nothing over.
    const checked = named.filter(
      (name) => name && this.fills && !/^(?:name|title|path)$/.test(name),
    );
    const sources = [
      ...checked.map((name) => [name, parameter] as const),
      [id?.wireName, id] as const,
    ];
    return Object.fromEntries(
      sources.flatMap(([field, slot]) => {
        const source = slot?.fixed ?? (slot?.hidden ? undefined : slot?.name);
        return field && source && candidates.includes(field) ? [[field, source]] : [];
      }),
    );
  }

  #isAlwaysGiven(path: string[]): boolean {
    const slot = this.#fieldSlots().find(({ wireName }) => wireName === path[0]);
    return Boolean(
      slot?.fixed ??
      (path.length === 1 && slot?.required && this.#write.source.body?.required !== false),
    );
  }

  #relations(): string[] {
    const { schemas } = this.#scope.planning;
    return this.#fieldSlots().flatMap(({ wireName = "", schema, required, fixed }) => {
      const isRelation = this.#resets?.includes(wireName) ?? /(?:Ids|_ids|IdList)$/.test(wireName);
      const isOpen =
        !required &&
        !fixed &&
        !this.#isSettled(wireName) &&
        !this.#comparison.unread.includes(wireName);
      return isRelation && isOpen && resolve(schema, schemas).kind === "array" ? [wireName] : [];
    });
  }

  #key(): Body["key"] {
    const [field, parameter] = [this.#second?.wireName, keyParameter(this.#write)];
    if (!this.#second || field === undefined || parameter?.wireName === undefined) return undefined;
    const [kind, given] = [this.#second, parameter].map(
      ({ schema }) => resolve(schema, this.#scope.planning.schemas).kind,
    );
    const as = kind !== given && (kind === "number" || kind === "string") ? kind : undefined;
    return { field, parameter: parameter.wireName, as };
  }

  /** `yes` merges, `no` goes as given, and `unknown` asks about a partial write. */
  #explain({ read, fills, data }: EditPlan): Inference {
    const { answer, evidence } = this.#found.update.replaces;
    const { from, reason } = evidence;
    const why = data.resets?.length ? `${reason}, except ${data.resets.join(", ")}` : reason;
    if (fills) return inferred("yes", from, `${why}, and ${read?.source.route} gives the record`);
    if (data.gaps) return inferred("unknown", from, `${why}, and no read gives the record`);
    const rest =
      data.fields.length > 0 ? "no field can be left out" : "its fields are not described";
    return inferred("no", from, answer === "no" ? why : `${why}, but ${rest}`);
  }
}

/** Empty data is left out of the emitted code. */
function filled<Data extends object>(data: Data | undefined): Data | undefined {
  return data && Object.keys(data).length > 0 ? data : undefined;
}
