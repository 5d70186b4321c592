// Finds the run's own record at the service, and gives the arguments that name it.
import { words } from "../../../base/case.js";
import { type Fields, isFields, isScalar } from "../../../base/fields.js";
import { ownKeyKind } from "../../../compiler/plan/edits/keys.js";
import { pagingRoleOf } from "../../../wire/paging-fields.js";
import { type Answer, rowsIn } from "../answer.js";
import { asArgument, withArgument } from "../arguments.js";
import type { Run } from "../run.js";
import {
  type Cycle,
  type DirectTool,
  type KeyedTool,
  parentArguments,
  pathArguments,
} from "./cycles.js";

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
export class Records {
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
  async find(created: Answer, draft: Fields): Promise<{ own?: OwnRecord; listed?: Listed }> {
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

  #read(read: KeyedTool, key: unknown): Promise<Answer> {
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
