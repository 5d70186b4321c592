import { type Lookup, valueFrom } from "./environment.js";
import { ToolError } from "../../base/errors.js";
import { type Fields, isFields, own, valueAt } from "../../base/fields.js";
import type { Merge, Parameter } from "../../contract/operation.js";
import { argumentOf } from "./arguments.js";
import { gatherBody } from "./body.js";
import type { RequestShape } from "./request.js";
import { plainText } from "./text.js";

export type MergeShape = Omit<Merge, "read">;

/** A whole value such as `138****1234` or `张**`, as services that hide personal data give it. */
const MASKED_BY_SERVICE = /^[^\s*]{0,16}\*{2,}[^\s*]{0,32}$/;

export function readArguments(merge: MergeShape, args: Fields, lookup: Lookup): Fields {
  const entries = Object.entries(merge.arguments ?? {}).map(([name, source]) => [
    name,
    typeof source === "string" ? own(args, source) : valueFrom(source.value, lookup),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value != null));
}

/**
 * The write for one call: what the arguments leave out becomes a fixed value from the stored record.
 * Both are in their wire form, so stored dates and digits go back as they came.
 */
export function withStored(
  operation: RequestShape,
  merge: MergeShape,
  wire: Fields,
  record: Fields,
): RequestShape {
  const { body, parameters = [] } = operation;
  const stored = writable(merge, record);
  if (!body) return { ...operation, parameters: fillQuery(parameters, merge, wire, stored) };

  const given = gatherBody(body, parameters, wire);
  checkComplete(merge, stored, isFields(given) ? given : {});
  // A hidden field has been taken out of the arguments by now, and keeps its stored value.
  const valued = body.fixed?.filter(({ value }) => value !== undefined) ?? [];
  const fixed = [{ path: [], value: overlay(stored, given) }, ...valued];
  return { ...operation, body: { ...body, fixed } };
}

function writable({ fields, keepsOthers, omit = [] }: MergeShape, record: Fields): Fields {
  const known = fields.map((name) => [name, valueAt(record, name)] as const);
  const taken = keepsOthers
    ? record
    : Object.fromEntries(known.filter(([, value]) => value !== undefined));
  return omit.reduce<unknown>(without, taken) as Fields;
}

function without(value: unknown, path: readonly string[]): unknown {
  if (Array.isArray(value)) return value.map((item) => without(item, path));
  const [key, ...rest] = path;
  if (key === undefined || !isFields(value) || !Object.hasOwn(value, key)) return value;
  const { [key]: child, ...others } = value;
  return rest.length === 0 ? others : { ...value, [key]: without(child, rest) };
}

function fillQuery(
  parameters: readonly Parameter[],
  merge: MergeShape,
  wire: Fields,
  stored: Fields,
): Parameter[] {
  const query = parameters.filter((parameter) => parameter.in === "query");
  const given = Object.fromEntries(
    query.map((parameter) => {
      const argument = argumentOf(parameter);
      return [parameter.name, argument === undefined ? parameter.value : own(wire, argument)];
    }),
  );
  checkComplete(merge, stored, given);
  return parameters.map((parameter) => {
    if (parameter.in !== "query") return parameter;
    const value = overlay(own(stored, parameter.name), own(given, parameter.name));
    return value === undefined ? parameter : { ...parameter, value };
  });
}

/** Objects are merged at every depth. Anything else that is given, a list included, replaces. */
function overlay(stored: unknown, given: unknown): unknown {
  if (given === undefined) return stored;
  if (!isFields(stored) || !isFields(given)) return given;
  const members = Object.entries(given).map(([key, value]) => {
    const old = own(stored, key);
    return [key, isAnotherRecord(old, value) ? value : overlay(old, value)];
  });
  return { ...stored, ...Object.fromEntries(members) };
}

/** `department: { id: 7 }` points at another record, which must not get the old one's fields. */
function isAnotherRecord(stored: unknown, given: unknown): boolean {
  const [old, next] = [valueAt(stored, "id"), valueAt(given, "id")];
  return old != null && next !== undefined && plainText(old) !== plainText(next);
}

function checkComplete({ needs = [] }: MergeShape, stored: Fields, given: Fields): void {
  const missing = needs.filter(
    (name) => own(given, name) === undefined && own(stored, name) === undefined,
  );
  if (missing.length > 0) {
    throw incomplete(`The stored record came without ${missing.join(", ")}`);
  }
  const masked = maskedPaths(stored, given, "");
  if (masked.length > 0) {
    throw incomplete(
      `The API itself masks ${masked.join(", ")}, and saving the record would store the mask`,
    );
  }
}

/** The stored values that would be written back and that look masked. */
function maskedPaths(stored: unknown, given: unknown, path: string): string[] {
  if (given !== undefined && (!isFields(given) || (path && isAnotherRecord(stored, given))))
    return [];
  if (typeof stored === "string") return MASKED_BY_SERVICE.test(stored) ? [path] : [];
  if (Array.isArray(stored))
    return [...new Set(stored.flatMap((item) => maskedPaths(item, undefined, `${path}[]`)))];
  if (!isFields(stored)) return [];
  return Object.entries(stored).flatMap(([key, value]) =>
    maskedPaths(value, own(given, key), path ? `${path}.${key}` : key),
  );
}

function incomplete(problem: string): ToolError {
  return new ToolError("INVALID_ARGUMENTS", `${problem}.`, {
    hint: "Nothing was written. Call again with the real value of each, and ask the user rather than guess.",
  });
}
