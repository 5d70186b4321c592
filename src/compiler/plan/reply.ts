import { parsePath, pathBelow } from "../../base/dotted-path.js";
import { resolve } from "../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../api/schema/schema.js";
import { suggest } from "../diagnostics/suggest.js";
import type { Envelope } from "../../contract/api-settings.js";
import type { EntryScope } from "./context.js";

/** The schema of what is left of a reply once its envelope is off. */
export function unwrapped(
  reply: Schema | undefined,
  envelope: Envelope | false | undefined,
  schemas: NamedSchemas,
): Schema | undefined {
  if (!reply || !envelope) return reply;
  const wrapper = resolve(reply, schemas);
  if (wrapper.kind !== "object") return reply;
  // An untyped wrapper, such as a map, says nothing about what it holds.
  if (wrapper.properties.length === 0) return { kind: "any", pointer: reply.pointer };
  if (!wrapper.properties.some(({ name }) => name === envelope.field)) return reply;

  const own = [envelope.field, envelope.message, envelope.code, ...(envelope.ignore ?? [])];
  const properties = wrapper.properties.filter(({ name }) => !own.includes(name));
  const [only, sibling] = properties;
  if (!only) return { kind: "any", pointer: reply.pointer };
  return !sibling && only.name === envelope.data ? only.schema : { ...wrapper, properties };
}

/** Warns of each `select` path that the reply's schema does not have. Specs can be wrong, so it is kept. */
export function checkSelect(
  scope: EntryScope,
  select: readonly string[],
  reply: Schema | undefined,
): void {
  select.forEach((path, index) => {
    const missing = reply && findMissing(reply, parsePath(path), scope.planning.schemas);
    warnOfField(scope, ["select", index], path, missing);
  });
}

/** The paths to decode. It warns of those that the reply's schema does not have. */
export function planDecode(
  scope: EntryScope,
  decode: object,
  reply: Schema | undefined,
  envelope: Envelope | false | undefined,
): string[] {
  const data = envelope ? envelope.data : undefined;
  const lacks = (path: string): ReturnType<typeof findMissing> =>
    reply && findMissing(reply, parsePath(path), scope.planning.schemas);
  return Object.keys(decode).map((key) => {
    const stated = parsePath(key).join(".");
    // A path that was drafted from the spec still leads through the envelope.
    const isWrapped = data !== undefined && stated.startsWith(`${data}.`) && lacks(stated);
    const path = isWrapped ? stated.slice(data.length + 1) : stated;
    warnOfField(scope, ["decode", key], key, lacks(path));
    return path;
  });
}

/** Warns if the `path` that the setting `at` names has a key that is `missing` from the reply. */
export function warnOfField(
  scope: EntryScope,
  at: [setting: string, key: string | number],
  path: string,
  missing: ReturnType<typeof findMissing>,
): void {
  if (!missing) return;
  scope.warn({
    at,
    code: "unknown-reply-field",
    message: `${at[0]} names "${path}", but the reply is not known to have "${missing.key}".`,
    fix: suggest(missing.key, missing.known),
  });
}

/** In a path, the step from a list to its items. */
export const EACH_ITEM = "[]";

/** The first key of a path that the schema rules out, and the keys it has there. */
export function findMissing(
  schema: Schema,
  path: readonly string[],
  schemas: NamedSchemas,
): { key: string; known: string[] } | undefined {
  const search = (
    candidates: Schema[],
    keys: readonly string[],
  ): ReturnType<typeof findMissing> => {
    const [key] = keys;
    if (key === undefined) return undefined;
    if (key === EACH_ITEM) {
      // A template may also loop over the values of an object.
      const areLists = candidates.every((each) => resolve(each, schemas).kind === "array");
      return areLists ? search(candidates, keys.slice(1)) : undefined;
    }
    const properties = propertiesOf(candidates, schemas);
    if (!properties) return undefined;
    const known = [...new Set(properties.map(({ name }) => name))];
    const misses = known.flatMap((name) => {
      const rest = pathBelow(keys, name);
      const named = rest && properties.filter((each) => each.name === name);
      return named
        ? [
            search(
              named.map((each) => each.schema),
              rest,
            ),
          ]
        : [];
    });
    return misses.includes(undefined) ? undefined : (misses[0] ?? { key, known });
  };
  return search([schema], path);
}

/** The properties that any of these may have, inside arrays too. Undefined when one may have any. */
function propertiesOf(candidates: Schema[], schemas: NamedSchemas): Property[] | undefined {
  const queue = [...candidates];
  const seen = new Set<string>();
  const properties: Property[] = [];
  for (const candidate of queue) {
    if (candidate.kind === "ref" && seen.has(candidate.name)) continue;
    if (candidate.kind === "ref") seen.add(candidate.name);
    const schema = resolve(candidate, schemas);
    if (schema.kind === "any") return undefined;
    if (schema.kind === "array") queue.push(schema.items);
    if (schema.kind === "union" || schema.kind === "intersection") queue.push(...schema.members);
    if (schema.kind !== "object") continue;
    if (schema.additional || schema.properties.length === 0) return undefined;
    properties.push(...schema.properties);
  }
  return properties;
}

/** The reply as `select` leaves it. */
export function selected(
  schema: Schema,
  paths: readonly string[][],
  schemas: NamedSchemas,
  depth = 0,
): Schema {
  if (paths.some((path) => path.length === 0)) return schema;
  const current = resolve(schema, schemas);
  if (current.kind === "array" && depth < 8)
    return { ...current, items: selected(current.items, paths, schemas, depth + 1) };
  if (current.kind !== "object") return { kind: "any", pointer: schema.pointer };
  const properties = current.properties.flatMap((property) => {
    const rests = paths
      .map((path) => pathBelow(path, property.name))
      .filter((rest) => rest !== undefined);
    return rests.length > 0
      ? [{ ...property, schema: selected(property.schema, rests, schemas) }]
      : [];
  });
  return { ...current, properties };
}
