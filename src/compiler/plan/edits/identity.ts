// A record has one identity: an update takes one id, and the record that is read must have it.
import type { Body } from "../../../contract/operation.js";
import type { EditShape } from "../../../wire/request/merge.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas } from "../../api/schema/schema.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import type { Slot, Slots } from "../arguments/slots.js";
import {
  fieldSlots,
  idField,
  isRecordField,
  keyField,
  keyParameter,
  type Pairs,
  secondKey,
  type KeyedOperation,
  sourceOf,
} from "./keys.js";
import type { FoundRead } from "./reads.js";

type Overrides = NonNullable<ToolEntry["args"]>;

/** Takes the body's copy of the id out of the slots and of `args`, since it follows the parameter. */
export function takeSecondKey(
  write: KeyedOperation & Slots,
  { handler }: ToolEntry,
  args: Overrides,
  schemas: NamedSchemas,
): Slot | undefined {
  const [slot, parameter] = [secondKey(write), keyParameter(write)];
  if (!slot || !parameter) return undefined;
  const name = slot.wireName;
  const isShared = parameter.wireName === name;
  const names = [`body_${name}`, ...(isShared ? [] : [name])];
  const overrides = Object.entries(args).filter(([key, { from }]) =>
    from === undefined ? names.includes(key) : [`body.${name}`, ...names].includes(from),
  );
  if (overrides.some(([, override]) => "value" in override || override.env)) return undefined;
  // A handler's code may pass it. It is checked against the parameter instead.
  if (handler) return Object.assign(slot, { required: slot.required && !isShared });
  for (const [key] of overrides) delete args[key];
  write.slots.splice(write.slots.indexOf(slot), 1);
  parameter.required ||= slot.required;
  // A path variable that the service never binds is declared as bare text, and the body knows better.
  const [inBody, inPath] = [resolve(slot.schema, schemas), resolve(parameter.schema, schemas)];
  const isBare =
    inPath.kind === "string" && !(inPath.description ?? inPath.format ?? inPath.pattern);
  if (isBare && inBody.kind === "number" && inBody.format === "int64")
    parameter.schema = { ...inBody, nullable: undefined, mayBeNull: undefined };
  return slot;
}

/** Tells the runtime to copy the parameter into the body. */
export function bodyKey(write: KeyedOperation, second: Slot, schemas: NamedSchemas): Body["key"] {
  const parameter = keyParameter(write);
  if (second.wireName === undefined || parameter?.wireName === undefined) return undefined;
  const [kind, given] = [second, parameter].map(({ schema }) => resolve(schema, schemas).kind);
  const as = kind !== given && (kind === "number" || kind === "string") ? kind : undefined;
  return { field: second.wireName, parameter: parameter.wireName, as };
}

/** The field in which a call names the record, where no parameter does. */
export function idSlot(write: KeyedOperation, pairs?: Pairs, second?: Slot): Slot | undefined {
  const paired = [...(pairs?.values() ?? [])].find((slot) => isRecordField(slot, write.source));
  return paired ?? (second?.wireName === "id" ? undefined : idField(write));
}

/** Without its key the record cannot be read, and without `id` some services insert a new one. */
export function requireKeys(
  write: KeyedOperation,
  args: Overrides,
  pairs?: Pairs,
  id?: Slot,
): void {
  const { source } = write;
  const keys = [...(pairs ?? [])].flatMap(([theirs, ours]) =>
    theirs.required || isRecordField(ours, source) || ours === keyParameter(write) ? [ours] : [],
  );
  if (id && id !== secondKey(write) && id.wireName === source.update?.insertsWithout) keys.push(id);
  for (const slot of keys.filter(({ wireName = "" }) => !args[wireName]?.hidden)) {
    slot.required = true;
    if (slot.schema.nullable) slot.schema = { ...slot.schema, nullable: undefined };
  }
}

/** By field of the stored record, the argument that it must agree with. */
export function recordIdentityOf(
  write: KeyedOperation,
  read: FoundRead,
  pairs: Pairs,
  id: Slot | undefined,
  fills: boolean,
): EditShape["identity"] {
  const parameter = keyParameter(write);
  const theirs = [...pairs].find(([, ours]) => ours === parameter)?.[0].wireName;
  const guessed = [...fieldSlots(write), id, parameter].flatMap((slot) => slot?.wireName ?? []);
  const stored = read.fields?.map(({ name }) => name) ?? ["id", ...guessed];
  // A reply often has an `id` that its schema leaves out.
  const own = keyField(write, stored) ?? keyField(write, ["id"], true);
  // An address may hold a short form of a name. A selective update trusts it, since it carries nothing over.
  const checked = [own, stored.find((name) => name === theirs && name !== "id")].filter(
    (name) => name && fills && !/^(?:name|title|path)$/.test(name),
  );
  const sources = [
    ...checked.map((name) => [name, sourceOf(parameter)]),
    [id?.wireName, sourceOf(id)],
  ];
  return Object.fromEntries(sources.filter(([, source]) => source !== undefined));
}
