// Finds the read that gives the record of a write.
import { memoize } from "../../../base/lazy.js";
import { groupBy } from "../../../base/order.js";
import type { Envelope } from "../../../contract/api-settings.js";
import { speaksOfCall } from "../../../wire/plain-verdict.js";
import { sendsJson } from "../../../wire/request/body.js";
import type { Api, ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property } from "../../api/schema/schema.js";
import { type Slot, slotsOf } from "../arguments/slots.js";
import type { Planning } from "../context.js";
import { draftEffects, isReadOnly } from "../effects/effects.js";
import {
  fieldSlots,
  idField,
  isRecordField,
  isSingleton,
  type KeyedOperation,
  keyParameter,
  matchKeys,
  type Pairs,
  pathBefore,
  subjectOf,
} from "./keys.js";
import { fieldNamed, recordFields, recordFieldsOf } from "./record.js";

/** A read of one record, and how the write's slots give its keys. */
export interface FoundRead {
  source: ApiOperation;
  keys: Pairs;
  /** The one that its reply comes in. */
  envelope?: Envelope;
  /** Undefined when the spec does not list them. */
  fields?: Property[];
  /** The field of the reply that holds the record. */
  within?: string;
  /** The id inside a body that is one argument, where the read is keyed by that. */
  innerKey?: Slot;
}

const readsBySubject = memoize(({ operations }: Api) => {
  const reads = operations.filter((read) => {
    if (read.unsupported || !["GET", "POST"].includes(read.method)) return false;
    const { status, mediaTypes, schema } = read.reply;
    const givesJson = schema !== undefined || (status !== 204 && mediaTypes.every(sendsJson));
    return givesJson && isReadOnly(read, draftEffects(read));
  });
  return groupBy(reads, (read) => [read.api, ...subjectOf(read)].join("/"));
});

/** Whether the spec says that a read's data is a list or a single value, and so no record. */
export function givesList(
  { reply }: ApiOperation,
  envelope: Envelope | undefined,
  schemas: NamedSchemas,
): boolean {
  if (!reply.schema) return false;
  const data = fieldNamed(
    recordFieldsOf(reply.schema, schemas) ?? [],
    envelope?.data ?? "",
    schemas,
  );
  const target = resolve(data ?? reply.schema, schemas);
  const forms =
    target.kind === "union" ? target.members.map((each) => resolve(each, schemas)) : [target];
  return forms.some(({ kind }) =>
    ["array", "string", "number", "boolean", "enum", "file"].includes(kind),
  );
}

export function hasSamePath(read: ApiOperation, write: ApiOperation): boolean {
  return pathBefore(read) === pathBefore(write);
}

/** The reads whose path has the write's subject, and whose keys the write can give. A delete has them too. */
export function recordReads(
  { api, schemas, settings }: Planning,
  write: KeyedOperation,
  stated?: Envelope,
  subject = subjectOf(write.source),
): FoundRead[] {
  const own = settings.get(write.source.api);
  const envelope = stated ?? (own?.envelope || undefined);
  const candidates = api && readsBySubject(api).get([write.source.api, ...subject].join("/"));
  return (candidates ?? []).flatMap((source) => {
    const slots = slotsOf(source, schemas, own).slots;
    const { pairs, unmatched, unused } = matchKeys({ source, slots }, write);
    if (source === write.source || unmatched.length > 0 || unused.length > 0) return [];
    const fields = recordFields(source.reply.schema, envelope, schemas);
    const found = { source, keys: pairs, fields, envelope };
    return findsOwnRecord(found, write) && !givesList(source, envelope, schemas) ? [found] : [];
  });
}

/** A write that names its record by an id needs a read that does so too. `GET /user/info` gives the caller. */
function findsOwnRecord({ source, keys }: FoundRead, write: KeyedOperation): boolean {
  const id = keyParameter(write) ?? idField(write);
  const given = [...keys.values()];
  if (!id || given.includes(id)) return true;
  if (given.some((slot) => isRecordField(slot, write.source))) return false;
  return hasSamePath(source, write.source) || isSingleton(source);
}

/** The read that gives most of what an update takes. */
export function findRead(
  planning: Planning,
  write: KeyedOperation,
  envelope?: Envelope,
): FoundRead | undefined {
  const whole = write.slots.find(({ wireName }) => wireName === undefined);
  if (!whole || keyParameter(write)) return bestRead(planning, write, envelope);
  // A union or an undescribed map is one argument, which holds the id under the read's name for it.
  const innerKey = { ...whole, wireName: "id", required: false };
  const read = bestRead(planning, { ...write, slots: [...write.slots, innerKey] }, envelope);
  const theirs = [...(read?.keys ?? [])].find(([, ours]) => ours === innerKey)?.[0];
  const hasId = recordFieldsOf(whole.schema, planning.schemas)?.some(({ name }) => name === "id");
  if (!hasId) innerKey.wireName = theirs?.wireName ?? "id";
  return read && theirs ? { ...read, innerKey } : read;
}

function bestRead(
  planning: Planning,
  write: KeyedOperation,
  envelope?: Envelope,
): FoundRead | undefined {
  const { schemas } = planning;
  const id = idField(write);
  const taken = fieldSlots(write).filter((slot) => slot !== id);
  const given = ({ fields = [] }: FoundRead): Slot[] =>
    taken.filter(({ wireName }) => fieldNamed(fields, wireName, schemas));

  const isUsable = (read: FoundRead): boolean => {
    const isOwn = hasSamePath(read.source, write.source) && read.source.method === "GET";
    // A POST to a collection shares its path with the list, which may have a `name` or a `status` too.
    const isSure = isOwn && (write.source.method !== "POST" || isSingleton(write.source));
    const isKeyed = read.keys.size > 0 && !/\/(?:list|page)$/.test(read.source.path);
    if (!read.fields || taken.length === 0) return isSure || isKeyed;
    const count = given(read).length;
    const isPage = read.fields.some(({ name }) =>
      /^total(?:_count|Count|Elements|Pages)$/.test(name),
    );
    return count > 0 && ((isSure && !isPage) || count * 2 >= taken.length);
  };
  // `PUT /role/dataScope` takes the very type that `GET /role/{id}` gives.
  const hasSameType = ({ source, fields, keys }: FoundRead): boolean => {
    if (!fields) return keys.size > 0 && isTakenAt(planning, write.source, subjectOf(source));
    const isShared = ({ wireName = "", schema }: Slot): boolean =>
      fieldNamed(fields, wireName, schemas)?.pointer === schema.pointer;
    return taken.length > 1 && taken.every(isShared);
  };

  const subject = subjectOf(write.source);
  const reads = (words: string[]): FoundRead[] =>
    recordReads(planning, write, envelope, words).flatMap((read) => [
      read,
      ...wrapped(read, taken, schemas),
    ]);
  const near = reads(subject).filter(isUsable);
  const usable =
    near.length > 0
      ? near
      : [1, 2].flatMap((up) => reads(subject.slice(0, -up))).filter(hasSameType);
  const score = (read: FoundRead): number =>
    given(read).length * 4 +
    (hasSamePath(read.source, write.source) ? 2 : 0) +
    (read.source.deprecated ? 0 : 1);
  return usable.toSorted((a, b) => score(b) - score(a))[0];
}

/** Whether a PUT to this subject takes the write's own type, which an undescribed read there then gives. */
function isTakenAt({ api, schemas }: Planning, write: ApiOperation, subject: string[]): boolean {
  const typeOf = ({ body }: ApiOperation): string | undefined =>
    (body && recordFieldsOf(body.schema, schemas))?.map(({ name }) => name).join();
  const isThere = (each: ApiOperation): boolean =>
    each.method === "PUT" && subjectOf(each).join() === subject.join();
  const type = typeOf(write);
  return Boolean(type && api?.operations.some((each) => isThere(each) && typeOf(each) === type));
}

/** The read as it would be if the record were one of its reply's fields, as in `{ user, roleIds }`. */
function wrapped(read: FoundRead, taken: Slot[], schemas: NamedSchemas): FoundRead[] {
  const { fields = [] } = read;
  const isTaken = (name: string): boolean => taken.some(({ wireName }) => wireName === name);
  // A reply with an id is the record, and its `owner` or `parent` is another one.
  if (fields.some(({ name }) => name === "id")) return [];
  const beside = fields.filter(({ name }) => !speaksOfCall(name));
  const share = (among: Property[]): number =>
    among.filter(({ name }) => isTaken(name)).length / taken.length;
  return fields.flatMap(({ name, schema }) => {
    const inner = isTaken(name) ? [] : (recordFieldsOf(schema, schemas) ?? []);
    const isRecord = share(inner) > 0.5 && share(beside) < 0.5;
    return isRecord ? [{ ...read, within: name, fields: [...inner, ...beside] }] : [];
  });
}
