import type { ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { Property, Schema } from "../../api/schema/schema.js";
import type { Envelope } from "../../../contract/api-settings.js";
import { sendsJson } from "../../../wire/request/body.js";
import type { MergeShape } from "../../../wire/request/merge.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { originOf, type Slot, type Slots, slotsOf } from "../arguments/slots.js";
import type { EntryScope } from "../context.js";
import type { BoundOperation, MergePlan } from "../server.js";
import { isRecordField, matchKeys } from "./keys.js";
import { RecordComparison, recordFields } from "./record.js";

const at = ["mergeFrom"];

/** Plans `mergeFrom` in two steps, before and after the entry's `args` are applied to the slots. */
export class MergePlanner {
  readonly #scope: EntryScope;
  readonly #entry: ToolEntry;
  readonly #write: ApiOperation;
  readonly #read: BoundOperation;
  readonly #slots: Slots;
  readonly #comparison: RecordComparison;
  /** The fields that the call fails without, if neither the arguments nor the record has them. */
  readonly #needs = new Set<Slot>();

  constructor(
    scope: EntryScope,
    entry: ToolEntry,
    write: ApiOperation,
    read: BoundOperation,
    slots: Slots,
  ) {
    this.#scope = scope;
    this.#entry = entry;
    this.#write = write;
    this.#read = read;
    this.#slots = slots;
    this.#comparison = new RecordComparison(scope.planning.schemas, (path) =>
      this.#isSettled(path),
    );
  }

  /** Makes optional what the read supplies, and required what it does not. */
  loosen(): void {
    const { schemas } = this.#scope.planning;
    const { source } = this.#read;
    const fields = this.#fields();
    for (const slot of this.#slots.slots) if (isIfMatch(slot)) slot.required = false;
    if (!this.#takesRecord() || !this.#givesRecord()) return;

    const stored = recordFields(source.reply.schema, this.#envelope(), schemas);
    if (!stored) return this.#loosenUnchecked(fields);
    const compared = fields.map((slot) => {
      const written = { name: slot.wireName ?? "", schema: slot.schema, required: slot.required };
      const { schema, required } = this.#comparison.field(written, stored);
      if (slot.required && !required) this.#needs.add(slot);
      return Object.assign(slot, { schema: this.#clearable(slot, schema), required });
    });
    if (this.#write.body) this.#comparison.noteExtras(this.#write.body.schema, stored);
    if (compared.length > 0 && compared.every(({ required }) => required))
      this.#refuseUnrelated(stored);
    else this.#reportGaps(source.route);
  }

  /** Binds the read's arguments, which become required, and gives the runtime's data. */
  finish(): MergePlan {
    const { spread } = this.#slots;
    const { body } = this.#write;
    const keys = this.#bindKeys();
    const needs = [...this.#needs].filter((slot) => !slot.required && !slot.fixed);
    const keepsOthers = body && sendsJson(body.mediaType) && spread?.object.additional !== false;
    const { extras } = this.#comparison;
    const data: MergeShape = {
      arguments: Object.keys(keys).length > 0 ? keys : undefined,
      fields: wireNames(this.#fields()),
      keepsOthers: keepsOthers || undefined,
      omit: extras.length > 0 ? extras : undefined,
      needs: needs.length > 0 ? wireNames(needs) : undefined,
      ifMatch: this.#options().ifMatch === false ? false : undefined,
    };
    return { read: this.#read, envelope: this.#envelope(), data };
  }

  #options(): Partial<Exclude<ToolEntry["mergeFrom"], string | undefined>> {
    return typeof this.#entry.mergeFrom === "object" ? this.#entry.mergeFrom : {};
  }

  #envelope(): Envelope | undefined {
    return (
      (this.#read.data.envelope ??
        this.#scope.planning.settings.get(this.#read.source.api)?.envelope) ||
      undefined
    );
  }

  #fields(): Slot[] {
    return this.#slots.slots.filter(
      (slot) => slot.wireName !== undefined && isRecordField(slot, this.#write),
    );
  }

  /** Here null is the only way to clear a field, so the listing shows it. */
  #clearable({ required }: Slot, schema: Schema): Schema {
    const isJson = sendsJson(this.#write.body?.mediaType ?? "");
    return isJson && schema.mayBeNull && !required ? { ...schema, nullable: true } : schema;
  }

  #isSettled(path: string): boolean {
    return Object.entries(this.#entry.args ?? {}).some(([key, override]) => {
      const target = override.from?.replace(/^(?:body|query)\./, "") ?? key.replaceAll("[]", "");
      return target === path && (override.optional || override.hidden || "value" in override);
    });
  }

  #takesRecord(): boolean {
    const { body, route } = this.#write;
    const kind = body && resolve(body.schema, this.#scope.planning.schemas).kind;
    if (this.#fields().length > 0 || kind === "object" || kind === "any") return true;
    this.#scope.error({
      at,
      code: "merge-without-record",
      message: `${route} does not take the fields of one record, so there is nothing to merge.`,
      fix: "Remove `mergeFrom`, or write a handler that `uses` both operations.",
    });
    return false;
  }

  #givesRecord(): boolean {
    const { reply, source } = this.#read;
    const kind = reply && resolve(reply, this.#scope.planning.schemas).kind;
    if (!kind || ["object", "any", "union", "intersection"].includes(kind)) return true;
    this.#scope.error({
      at,
      code: "merge-without-record",
      message: `${source.route} replies with ${kind === "array" ? "a list" : "a single value"}, not with one record.`,
      fix: "Name the operation that reads one record by its id.",
    });
    return false;
  }

  /** With no schema to compare, each call checks that the record has what the arguments leave out. */
  #loosenUnchecked(fields: Slot[]): void {
    for (const slot of fields) {
      if (!this.#isSettled(slot.wireName ?? "")) this.#needs.add(slot);
      Object.assign(slot, { schema: this.#clearable(slot, slot.schema), required: false });
    }
    if (this.#write.body) this.#comparison.noteExtras(this.#write.body.schema, []);
    this.#scope.warn({
      at,
      code: "merge-unchecked",
      message: `the spec does not list the fields that ${this.#read.source.route} gives, so a call is refused when a field is in neither its arguments nor the record.`,
      fix: "Describe that reply in the spec. Give `optional: true` under args to a field that may be left out.",
    });
  }

  #refuseUnrelated(stored: Property[]): void {
    const names = stored.slice(0, 8).map(({ name }) => name);
    this.#scope.error({
      at,
      code: "merge-without-record",
      message: `${this.#read.source.route} gives ${names.join(", ")}, and fills no field of ${this.#write.route}.`,
      fix: "Name the operation that reads the same record. If the record is inside an envelope, set api.envelope.",
    });
  }

  #reportGaps(route: string): void {
    const { gaps } = this.#comparison;
    if (gaps.length === 0) return;
    const [verb, pronoun] = gaps.length === 1 ? ["is", "it"] : ["are", "them"];
    this.#scope.warn({
      at,
      code: "merge-missing-field",
      message: `${gaps.join(", ")} ${verb} required, because ${route} does not give ${pronoun} as the write takes ${pronoun}, and leaving ${pronoun} out could wipe ${pronoun}.`,
      fix: `If the service keeps a field that is left out, say so under args, as \`${gaps[0]}: { optional: true }\`.`,
    });
  }

  #bindKeys(): NonNullable<MergeShape["arguments"]> {
    const { schemas } = this.#scope.planning;
    const settings = this.#scope.planning.settings.get(this.#read.source.api);
    const { source, origins } = this.#read;
    const names = new Map(Object.entries(origins).map(([name, origin]) => [origin, name]));
    const slots = slotsOf(source, schemas, settings).slots.map((slot) => ({
      ...slot,
      name: names.get(originOf(slot)),
    }));
    const write = { source: this.#write, slots: this.#slots.slots };
    const stated = this.#statedKeys(slots);
    const { pairs, unmatched, unused } = matchKeys({ source, slots }, write, stated);
    const example = (name = "id"): string =>
      `mergeFrom: { operation: "${source.route}", args: { ${name}: <an argument of this tool> } }`;
    for (const { name } of unmatched) {
      this.#scope.error({
        at,
        code: "merge-unbound-argument",
        message: `${source.route} needs "${name}", and this tool has no argument of that name.`,
        fix: `Say which argument holds it: \`${example(name)}\`.`,
      });
    }
    if (unmatched.length === 0 && unused.length > 0 && !this.#options().args) {
      this.#scope.error({
        at,
        code: "merge-unbound-argument",
        message: `${source.route} does not take "${unused[0]?.wireName}", so it may read another record than the one that is written.`,
        fix: `Name the operation that reads the same record, or pair the arguments yourself: \`${example()}\`.`,
      });
    }
    const keys: NonNullable<MergeShape["arguments"]> = {};
    for (const [key, slot] of pairs) {
      const isNeeded = key.required || isRecordField(slot, this.#write);
      if (isNeeded && slot.hidden && !slot.fixed) {
        this.#scope.error({
          at,
          code: "merge-unbound-argument",
          message: `${source.route} needs "${key.name}", so "${slot.name}" cannot be hidden.`,
          fix: "Remove `hidden`, or give it a fixed `value`.",
        });
      }
      if (isNeeded) Object.assign(slot, { required: true, schema: withoutNull(slot) });
      const value = slot.fixed ?? slot.name;
      if (key.name !== undefined && value !== undefined) keys[key.name] = value;
    }
    return keys;
  }

  #statedKeys(readSlots: Slot[]): Map<Slot, Slot> {
    const find = (slots: Slot[], name: string, key: string, owner: string): Slot | undefined => {
      const slot = slots.find((each) => each.name === name);
      if (slot) return slot;
      const known = slots.flatMap((each) => each.name ?? []);
      this.#scope.error({
        at: [...at, "args", key],
        code: "unknown-argument",
        message: `${owner} has no argument "${name}".`,
        fix: suggest(name, known),
      });
      return undefined;
    };
    const pairs = new Map<Slot, Slot>();
    for (const [key, argument] of Object.entries(this.#options().args ?? {})) {
      const theirs = find(readSlots, key, key, this.#read.source.route);
      const ours = find(this.#slots.slots, argument, key, "this tool");
      if (theirs && ours) pairs.set(theirs, ours);
    }
    return pairs;
  }
}

function wireNames(slots: Slot[]): string[] {
  return slots.flatMap(({ wireName }) => wireName ?? []);
}

function withoutNull({ schema }: Slot): Schema {
  return schema.nullable ? { ...schema, nullable: undefined } : schema;
}

/** The runtime fills this header from the record's ETag. */
function isIfMatch({ place, wireName = "" }: Slot): boolean {
  return place === "header" && wireName.toLowerCase() === "if-match";
}
