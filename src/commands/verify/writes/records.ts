// Makes up a record and finds it again at the service. Its texts hold a mark that no other record
// has, which proves it to be the run's own.
import { randomInt } from "node:crypto";
import { words } from "../../../base/case.js";
import { type Fields, isFields, isScalar } from "../../../base/fields.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { conforms } from "../../../compiler/api/schema/conforms.js";
import { resolve } from "../../../compiler/api/schema/inspect.js";
import type { NamedSchemas, Property } from "../../../compiler/api/schema/schema.js";
import { Sampler } from "../../../compiler/emit/samples/sampler.js";
import { strings } from "../../../compiler/emit/samples/scalars.js";
import { firstOf } from "../../../compiler/emit/samples/values.js";
import { ownKeyKind, subjectOf } from "../../../compiler/plan/edits/keys.js";
import { maskedFields } from "../../../compiler/plan/masking/redaction.js";
import type { Server } from "../../../compiler/plan/server.js";
import { isBookkeeping } from "../../../wire/bookkeeping.js";
import { triggerMet } from "../../../wire/hazards.js";
import { pagingRoleOf } from "../../../wire/paging-fields.js";
import { type ToolAnswer, rowsIn } from "../answer.js";
import type { Run } from "../run.js";
import { asArgument, withArgument } from "../values.js";
import {
  type Cycle,
  type DirectTool,
  type KeyedTool,
  parentArguments,
  pathArguments,
  upstreamName,
} from "./cycles.js";

/** A time, a state or a flag that the service sets, or that may act on other records, as `isDefault` does. */
const UNSAID = /^(?:creat|delet|del |tenant|is |default|primary)|\b(?:status|state|flag|token)$/;

export function newMark(): string {
  return `mcpkiln${randomInt(36 ** 4, 36 ** 5).toString(36)}`;
}

const lastWord = (name: string): string => words(name).at(-1) ?? "";
const mayBeUnique = (name: string): boolean => hasUse(lastWord(name), "verify.unique");

/**
 * The create's arguments that name other records. A `parent` is only ever one that `--set` gives,
 * since the new record becomes part of it, or makes it: a release makes the tag of its `tag_name`.
 */
export function referencesOf(
  { tools }: Server,
  { create, remove }: Cycle,
): Map<string, "parent" | "related"> {
  const { source } = create.operation;
  const nouns = tools.flatMap(({ operation }) =>
    operation ? subjectOf(operation.source).slice(-1) : [],
  );
  const references = new Map<string, "parent" | "related">();
  for (const { name } of create.input.properties) {
    const field = upstreamName(create, name);
    const said = words(field);
    const isOwn = field === remove.field || ownKeyKind(field, source);
    const [noun = "", last] = said.slice(-2);
    const isOther = said.length === 2 && nouns.includes(noun) && !subjectOf(source).includes(noun);
    if (pathArguments(create).includes(name) || (last === "name" && isOther && !isOwn))
      references.set(name, "parent");
    else if (!isOwn && /(?:^| )(?:p?ids?|id list|uuid)$/.test(said.join(" ")))
      references.set(name, "related");
  }
  return references;
}

/** The text with the mark that fits an argument, if one does. */
function markedText(
  { name, schema: given }: Property,
  mark: string,
  schemas: NamedSchemas,
): string | undefined {
  const schema = resolve(given, schemas);
  if (schema.kind !== "string" || schema.date || schema.encode) return undefined;
  // The sampler knows by a name or a format what is an address or a date.
  const [usual = ""] = strings({ ...schema, pattern: undefined }, name, 0);
  if (schema.format === "email" || usual.includes("@")) return `${mark}@example.com`;
  const isFree =
    !schema.format && !/^(?:https:|\d)/.test(usual) && !/^(?:time|date)$/.test(lastWord(name));
  const texts = isFree ? [mark, mark.toUpperCase()] : [];
  return texts.find((text) => conforms(schema, text, schemas));
}

/** Arguments for the create, the fullest first, since only a field that was filled can be seen to be lost. */
export function draftsOf(server: Server, cycle: Cycle, mark: string, given: Fields): Fields[] {
  const { create, remove } = cycle;
  const { schemas } = server;
  const sampler = new Sampler(schemas, { ...server.api, apis: server.apis });
  const references = referencesOf(server, cycle);
  const isKey = (name: string): boolean =>
    upstreamName(create, name) === remove.field ||
    ownKeyKind(upstreamName(create, name), create.operation.source) !== undefined;
  const mustDiffer = (name: string): boolean =>
    !references.has(name) && (isKey(name) || mayBeUnique(name));

  function valueOf(property: Property): unknown {
    const { name } = property;
    const schema = resolve(property.schema, schemas);
    if (!mustDiffer(name) && (name in given || references.has(name))) return given[name];
    const stated = mustDiffer(name) ? [] : [...(schema.examples ?? []), schema.default];
    // Each text differs, since a masked value is masked wherever else its record has it.
    const serial = create.input.properties.indexOf(property).toString(36).padStart(2, "0");
    const n = randomInt(10 ** 8, 10 ** 9);
    const fresh = schema.kind === "string" ? firstOf(strings(schema, name, n), 20) : [n];
    const value = [
      // A spec's example of a date is in the service's form, and the tool takes ISO 8601.
      ...(schema.kind === "string" && (schema.date ?? schema.format) ? [] : stated),
      markedText(property, mark + serial, schemas),
      ...(mustDiffer(name) ? fresh : []),
    ].find((each) => each != null && conforms(schema, each, schemas));
    if (value !== undefined) return value;
    const alone = { ...create.input, properties: [{ ...property, required: true }] };
    return sampler.of(create.operation.source.api).input(alone)?.value[name];
  }

  const entries = create.input.properties.flatMap((property) => {
    const { name, required } = property;
    const isStated = name in given && !mustDiffer(name);
    if (required || isStated) return { name, value: valueOf(property), rank: 0 };
    const field = upstreamName(create, name);
    const place = create.operation.source.body ? "body." : "query.";
    const isOwnId = isKey(name) && /id$/i.test(field);
    const isLeftOut = isOwnId || isBookkeeping(field) || UNSAID.test(words(field).join(" "));
    if (isLeftOut || !create.operation.origins[name]?.startsWith(place)) return [];
    const value = valueOf(property);
    if (typeof value === "boolean" || triggerMet(create.effects.triggers, { [name]: value }))
      return [];
    return { name, value, rank: String(value).toLowerCase().includes(mark) ? 1 : 2 };
  });
  const masked = maskedFields(server, { hasBuiltIn: true })(create);
  const marked = entries.filter(
    ({ name, value }) => String(value).toLowerCase().includes(mark) && !masked.includes(name),
  );
  const named = marked.find(({ name }) => /^(?:name|title)$/.test(lastWord(name))) ?? marked[0];
  if (!named) return [];
  const drafts = [2, 1, 0].map((most) =>
    entries.filter((each) => each.value !== undefined && (each.rank <= most || each === named)),
  );
  return drafts
    .filter((draft, index) => draft.length !== drafts[index - 1]?.length)
    .map((draft) => Object.fromEntries(draft.map(({ name, value }) => [name, value])));
}

/** The one field that an update is asked to change. Other fields may follow a name, as a slug does. */
export function changeOf(
  update: DirectTool,
  record: Fields,
  keys: unknown[],
  mark: string,
  schemas: NamedSchemas,
): { argument: string; field: string; value: string } | undefined {
  const changes = update.input.properties.flatMap((property) => {
    const [argument, field] = [property.name, upstreamName(update, property.name)];
    const value = markedText(property, mark, schemas);
    const isOurs = String(record[field]).toLowerCase().includes("mcpkiln");
    const isKey = keys.includes(record[field]) || pathArguments(update).includes(argument);
    const isSafe = !isKey && !triggerMet(update.effects.triggers, { [argument]: value });
    return value && isOurs && isSafe ? { argument, field, value } : [];
  });
  const remark = changes.find(({ field }) => /remark|desc|note|memo|body|content/i.test(field));
  return remark ?? changes.find(({ field }) => !mayBeUnique(field)) ?? changes[0];
}

/** A record that holds the run's mark. */
export interface OwnRecord {
  fields: Fields;
  /** The value that its read takes. Absent when only the list shows it. */
  key?: unknown;
  /** The keys that lead to it in the read's reply. */
  path?: string[];
}

export interface Listed {
  rows: Fields[];
  isWhole: boolean;
  total?: number;
}

const PAGE_SIZES = [100, 50, 20];
export const MOST_KEYS = 4;
const KEY_WORD = /^(?:id|uuid|number|no|code|key|slug|name|username|login)$/;
/** Once a record may exist, the calls that find and delete it are made even after Ctrl-C. */
const ALWAYS = { always: true };

/** The records of one cycle, under the parents that its create was given. */
export class OwnRecords {
  readonly #run: Run;
  readonly #cycle: Cycle;
  /** The create's arguments. */
  readonly #draft: Fields;
  readonly #mark: string;
  /** The keys for which the read gave some other record. */
  readonly #others = new Set<unknown>();

  constructor(run: Run, cycle: Cycle, draft: Fields, mark: string) {
    this.#run = run;
    this.#cycle = cycle;
    this.#draft = draft;
    this.#mark = mark;
  }

  /** Undefined without a list, or when it fails. `filters` are used where the list has them. */
  async list(filters: Fields = {}, always = true): Promise<Listed | undefined> {
    const tool = this.#cycle.list;
    if (!tool) return undefined;
    const { values, project } = this.#run;
    const [usual] = values.attempts(tool);
    let args = usual?.args ?? {};
    for (const leaf of values.leaves(tool)) {
      const role = pagingRoleOf(leaf.name) ?? "";
      // A list that must be given a type or a parent shows the record only under its own.
      const own = (leaf.required ? this.#draft : filters)[leaf.argument];
      const wanted = /size|limit/.test(role) ? PAGE_SIZES : [own];
      const forms = wanted.map((each) => asArgument(each, leaf, project.server.schemas));
      const value = forms.find((form) => form !== undefined);
      // A filter from `--set` could hide the very record that must be seen.
      if (value !== undefined || !leaf.required) args = withArgument(args, leaf.path, value);
    }
    args = { ...args, ...this.#under(pathArguments(tool)) };
    const read = tool.operation.data.paging ? ({ allPages: true } as const) : undefined;
    const answer = await this.#run.call(tool, args, { always, read });
    const rows = answer.ok ? rowsIn(answer, tool) : undefined;
    const { _paging: paging, _truncated: cut } = answer.notes;
    return (
      rows && { rows: rows.flatMap(withChildren), isWhole: !paging && !cut, total: paging?.total }
    );
  }

  /** Looks for the marked record by what the create answered, and then in the list. */
  async find(created: ToolAnswer, draft: Fields): Promise<{ own?: OwnRecord; listed?: Listed }> {
    const named = await this.#readAmong(this.#keysIn(created.value, draft));
    if (named) return { own: named };
    const marked = Object.entries(draft).filter(([, value]) => this.#hasMark(value));
    const filtered = await this.list(Object.fromEntries(marked));
    const isOwn = (row: Fields): boolean => this.isMarked(row);
    // A filter may be broken, so only the plain list can show that the record is absent.
    const listed = filtered?.rows.some(isOwn) ? filtered : await this.list();
    const row = listed?.rows.find(isOwn);
    const own = row && ((await this.#readAmong(this.#keysIn(row, {}))) ?? { fields: row });
    return { own, listed };
  }

  /** The record as it now is. Null when the service says that it is gone, and undefined when that is unknown. */
  async again(own: OwnRecord): Promise<Fields | null | undefined> {
    const { read } = this.#cycle;
    const answer = read && own.path && (await this.#read(read, own.key));
    if (answer?.ok) {
      const record = own.path?.reduce((it, key) => (isFields(it) ? it[key] : null), answer.value);
      return holdsAnything(record) ? record : null;
    }
    if (answer?.error?.code === "NOT_FOUND") return null;
    const { rows, isWhole } = (await this.list()) ?? {};
    const row = rows?.find((each) => this.isSame(each, own));
    // A row has fewer fields than the read gave, so it cannot stand in for that.
    if (row) return answer ? undefined : row;
    return isWhole || answer?.error?.code === "REJECTED" ? null : undefined;
  }

  /** Whether a row of the list has the record's key, in the field that the record has it in. */
  isSame(row: Fields, { key, fields }: OwnRecord): boolean {
    const { remove, read = remove } = this.#cycle;
    const named = fieldsNamedAs(key === undefined ? remove : read, { ...row, ...fields });
    const holds = (name: string): boolean => key === undefined || isEqual(fields[name], key);
    const name = [...named, ...Object.keys(fields)].find(holds) ?? named[0] ?? "";
    return isEqual(row[name], key ?? fields[name]);
  }

  /** Only a key that was read back, or the field of that very name, is trusted to name the record. */
  keyFor(keyed: KeyedTool, { key, fields }: OwnRecord): unknown {
    const kind = ({ field }: KeyedTool): string | undefined => words(field).at(-1);
    const { read } = this.#cycle;
    if (read && key !== undefined && kind(read) === kind(keyed)) return key;
    const named = fields[fieldsNamedAs(keyed, fields)[0] ?? ""];
    return read && kind(read) === kind(keyed) && this.#others.has(named) ? undefined : named;
  }

  /** Undefined when the key is not one that the tool takes. */
  address(keyed: KeyedTool, key: unknown): Fields | undefined {
    const value = this.argument(keyed.tool, keyed.argument, key);
    if (value === undefined) return undefined;
    return { ...this.#under(parentArguments(keyed)), [keyed.argument]: value };
  }

  argument(tool: DirectTool, name: string, value: unknown): unknown {
    const leaf = this.#run.values.leaves(tool).find(({ argument }) => argument === name);
    return leaf && asArgument(value, leaf, this.#run.project.server.schemas);
  }

  /** The values in a reply that may be the new record's key, the likeliest first. */
  #keysIn(reply: unknown, draft: Fields): unknown[] {
    const { read } = this.#cycle;
    if (!read) return [];
    const holders = [
      ...objectsIn(reply)
        .map(({ fields }) => fields)
        .toReversed(),
      draft,
    ];
    const keys = holders.flatMap((fields) => {
      const likely = Object.keys(fields).filter((name) => KEY_WORD.test(name));
      return [...fieldsNamedAs(read, fields), "data", "result", ...likely].map((it) => fields[it]);
    });
    const usable = [reply, ...keys].filter((key) => isScalar(key) && typeof key !== "boolean");
    return [...new Set(usable)].filter((key) => this.address(read, key)).slice(0, MOST_KEYS);
  }

  async #readAmong(keys: unknown[]): Promise<OwnRecord | undefined> {
    const { read } = this.#cycle;
    for (const key of read ? keys : []) {
      const { ok, value } = await this.#read(read!, key);
      const found = objectsIn(value).findLast(({ fields }) => this.isMarked(fields));
      if (found) return { ...found, key };
      if (ok) this.#others.add(key);
    }
    return undefined;
  }

  #read(read: KeyedTool, key: unknown): Promise<ToolAnswer> {
    return this.#run.call(read.tool, this.address(read, key) ?? {}, ALWAYS);
  }

  #under(names: string[]): Fields {
    const parents = pathArguments(this.#cycle.create).map((name) => this.#draft[name]);
    return Object.fromEntries(names.map((name, index) => [name, parents[index]]));
  }

  #hasMark(value: unknown): boolean {
    return typeof value === "string" && value.toLowerCase().includes(this.#mark);
  }

  isMarked(fields: Fields): boolean {
    return Object.values(fields).some((value) => this.#hasMark(value));
  }
}

/** A reply and what its wrappers hold. What is inside a record with an id is another record. */
export function objectsIn(
  value: unknown,
  path: string[] = [],
): { fields: Fields; path: string[] }[] {
  if (!isFields(value)) return [];
  const isRecord = Object.keys(value).some((name) => /^(?:id|uuid)$/i.test(name));
  const isWrapper = !isRecord && path.length < 2 && Object.keys(value).length < 8;
  const inner = isWrapper ? Object.entries(value) : [];
  return [{ fields: value, path }, ...inner.flatMap(([key, it]) => objectsIn(it, [...path, key]))];
}

/** The fields that a key is named after. `id` and `planId` stand for each other under `/plans`. */
export function fieldsNamedAs({ field, tool }: KeyedTool, fields: Fields): string[] {
  const { source } = tool.operation;
  const kind = ownKeyKind(field, source);
  const alike = Object.keys(fields).filter((name) => kind && ownKeyKind(name, source) === kind);
  return [field, ...alike].filter((name) => isScalar(fields[name]));
}

/** An id is a number in one reply and a text in another. */
const isEqual = (a: unknown, b: unknown): boolean =>
  isScalar(a) && isScalar(b) && String(a) === String(b);

/** For an unknown id, some services answer with an object whose fields are all null. */
function holdsAnything(record: unknown): record is Fields {
  return isFields(record) && Object.values(record).some((value) => value !== null);
}

function withChildren(row: Fields): Fields[] {
  const children = Array.isArray(row.children) ? row.children.filter(isFields) : [];
  return [row, ...children.flatMap(withChildren)];
}
