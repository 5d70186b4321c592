import { ToolError } from "../../base/errors.js";
import { type Fields, isFields, own, valueAt } from "../../base/fields.js";
import type { Edit, RecordRead, Variants } from "../../contract/operation.js";
import { holdsServiceMask, isPassword } from "../service-masks.js";
import { valueOf } from "./arguments.js";
import { gatherBody } from "./body.js";
import { type VariableLookup, valueFrom } from "./environment.js";
import type { RequestShape } from "./request.js";
import { scalarText } from "./text.js";

export type EditShape = Omit<Edit, "read">;

/** The gap of a record whose fields are not described. */
export const ANY_FIELD = "*";

/** The record that an update sends. */
interface Merged {
  record: unknown;
  /** The dotted paths that the call leaves out, and whose stored values cannot be sent back. */
  lost: string[];
}

/** The value of each source that has one, taken from the write's arguments or from its fixed values. */
export function valuesFrom(
  sources: RecordRead["arguments"],
  args: Fields,
  lookup: VariableLookup,
): Fields {
  const entries = Object.entries(sources ?? {}).map(([name, source]) => [
    name,
    typeof source === "string" ? valueAt(args, source) : valueFrom(source.value, lookup),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value != null));
}

/** The part of the record that a call gives: its body, or its query if it has no body. */
export function givenRecord({ body, parameters = [] }: RequestShape, args: Fields): unknown {
  if (body) return gatherBody(body, parameters, args) ?? {};
  const query = parameters.filter((parameter) => parameter.in === "query");
  const entries = query.map((parameter) => [parameter.name, valueOf(parameter, args)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The request that sends `record` in place of what its arguments give. */
export function withRecord(operation: RequestShape, record: unknown): RequestShape {
  const { body, parameters = [] } = operation;
  if (body) {
    // A hidden field was taken out of the arguments only, so its stored value stays.
    const valued = body.fixed?.filter(({ value }) => value !== undefined) ?? [];
    return { ...operation, body: { ...body, fixed: [{ path: [], value: record }, ...valued] } };
  }
  const filled = parameters.map((parameter) => {
    const value = parameter.in === "query" ? valueAt(record, parameter.name) : undefined;
    return value === undefined ? parameter : { ...parameter, value };
  });
  return { ...operation, parameters: filled };
}

/**
 * Lays what a call gives over the stored record, if one was read. Stored dates and digits go back
 * as they came, and masked values are left out. Throws when a field that the write requires is in
 * neither.
 */
export function mergeRecord(edit: EditShape, given: unknown, stored?: Fields): Merged {
  if (!isFields(given)) return { record: given, lost: [] };
  const masked = new Set<string>();

  /** Objects are merged at every depth. Anything else that is given, a list included, replaces. */
  function overlay(old: unknown, next: unknown, path: string[]): unknown {
    const [field = ""] = path.slice(-1);
    const isMasked = typeof old === "string" && holdsServiceMask(old);
    // A call may name the record as `me`, so the id that has been checked goes back as it was read.
    if (path.length === 1 && isCheckedId(edit, field) && old != null && !isMasked) return old;
    if (next !== undefined) {
      if (!isFields(old) || !isFields(next) || replacesStored(edit, path, old, next)) return next;
    } else if (isMasked) {
      if (!isPassword(field)) masked.add(path.join("."));
      return undefined;
    } else if (Array.isArray(old)) {
      const items = old.map((item) => overlay(item, undefined, path));
      return items.includes(undefined) ? undefined : items;
    }
    if (!isFields(old)) return old;
    const members = Object.keys({ ...old, ...next }).map((name) => [
      name,
      overlay(own(old, name), own(next, name), [...path, name]),
    ]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined));
  }

  const record = overlay(writable(edit, given, stored ?? {}), given, []) as Fields;
  const missing = edit.needs?.filter((name) => own(record, name) === undefined) ?? [];
  if (missing.length > 0) {
    const cause = stored ? "The API does not give the stored value of" : "The call needs";
    throw new ToolError("INVALID_ARGUMENTS", `${cause} ${missing.join(", ")}.`, {
      hint: "Nothing was written. Call again with the real value of each, and ask the user rather than guess.",
    });
  }
  const gaps = (edit.gaps ?? []).filter(
    (path) => lacks(record, stored && given, path) && isOfVariant(edit, record, path[0] ?? ""),
  );
  const unloaded = edit.relations?.filter(
    (name) => own(given, name) === undefined && own(record, name) == null,
  );
  const lost = [...masked, ...gaps.map((path) => path.join(".")), ...(unloaded ?? [])];
  return { record, lost: [...new Set(lost)] };
}

/** Whether a field belongs to the smallest variant that the record fits, if it has variants. */
function isOfVariant({ variants }: EditShape, record: Fields, field: string): boolean {
  const branches = variants?.find(({ path }) => path.length === 0)?.branches ?? [];
  const present = Object.keys(record).filter((name) => branches.flat().includes(name));
  const fitting = branches.filter((branch) => present.every((name) => branch.includes(name)));
  return fitting.toSorted((a, b) => a.length - b.length)[0]?.includes(field) ?? true;
}

/** Whether a field is the record's id. Any other part of its identity, such as a user name, may be changed. */
export function isCheckedId({ identity }: EditShape, field: string): boolean {
  return own(identity, field) !== undefined && /id$/i.test(field);
}

/** The stored fields that go back with the write. */
function writable(edit: EditShape, given: Fields, stored: Fields): Fields {
  const { fields, resets = fields, keepsOthers, omit = [], variants } = edit;
  const known = resets.map((name) => [name, valueAt(stored, name)] as const);
  const taken = keepsOthers
    ? stored
    : Object.fromEntries(known.filter(([, value]) => value !== undefined));
  // A record that becomes another variant keeps only what all variants share.
  const left = variants?.find((each) => each.path.length === 0 && switches(each, stored, given));
  const particular = (left?.branches.flat() ?? []).filter(
    (name) => !left?.branches.every((branch) => branch.includes(name)),
  );
  return [...omit, ...particular.map((name) => [name])].reduce<unknown>(without, taken) as Fields;
}

function without(value: unknown, path: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, path));
  const [key, ...rest] = path;
  if (key === undefined || !isFields(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: child, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: without(child, rest) };
}

/** Whether the record goes without a value at the path. What the call gave whole lacks nothing. */
function lacks(value: unknown, whole: unknown, path: readonly string[]): boolean {
  const [key = "", ...rest] = path;
  if (value === whole) return false;
  if (Array.isArray(value)) return value.some((item) => lacks(item, undefined, path));
  if (!isFields(value)) return false;
  if (rest.length === 0) return own(value, key) === undefined;
  return lacks(own(value, key), isFields(whole) ? own(whole, key) : undefined, rest);
}

/** Whether a nested object is another record or another variant, which must not get the old one's fields. */
export function replacesStored(
  { variants = [] }: EditShape,
  path: readonly string[],
  stored: Fields,
  given: Fields,
): boolean {
  const field = path.at(-1);
  if (field === undefined) return false;
  const union = variants.find((each) => each.path.join(".") === path.join("."));
  if (union && switches(union, stored, given)) return true;
  const key = keysOf(field, stored).find((name) => own(given, name) !== undefined);
  return key !== undefined && differs(stored, given, key);
}

/** The fields that say which record a nested object is, as `deptId` does in `dept`. Its id comes first. */
function keysOf(field: string, object: Fields): string[] {
  const names = Object.keys(object);
  const plain = (name: string): string => name.toLowerCase().replaceAll(/[_-]/g, "");
  const isNamed = names.some((name) => /^(?:id|name|label|title)$/i.test(name));
  const ids = ["id", "uid", "uuid", "guid", `${plain(field)}id`, "sku"];
  const codes = ["code", "no", "key", "number"].flatMap((key) => [
    plain(field) + key,
    isNamed && key,
  ]);
  const keys = [...ids, ...codes].flatMap((key) => names.filter((name) => plain(name) === key));
  if (keys.length > 0) return keys;
  // `manager: { userId, userName }` starts with its key, while `address: { cityId, street }` has none.
  const [first = ""] = names;
  const isKey =
    /(?:Id|_id|No|_no|Code|_code|^login)$/.test(first) &&
    !/addr|location|zip|postal/i.test(field + first);
  return isKey && names.some((name) => /name$/i.test(name)) ? [first] : [];
}

function switches({ tags = [], branches }: Variants, stored: Fields, given: Fields): boolean {
  if (tags.some((tag) => differs(stored, given, tag))) return true;
  if (tags.some((tag) => own(stored, tag) != null && own(given, tag) != null)) return false;
  const present = [...Object.entries(stored), ...Object.entries(given)].filter(
    ([name, value]) => value != null && branches.some((branch) => branch.includes(name)),
  );
  return !branches.some((branch) => present.every(([name]) => branch.includes(name)));
}

function differs(stored: Fields, given: Fields, key: string): boolean {
  const [old, next] = [own(stored, key), own(given, key)];
  return old != null && next !== undefined && scalarText(old) !== scalarText(next);
}
