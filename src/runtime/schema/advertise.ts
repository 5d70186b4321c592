import * as z from "zod";
import { listOf } from "../../base/json.js";
import { parsePath, pathBelow } from "../../base/dotted-path.js";
import type { Dates } from "../../contract/api-settings.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { fitForHosts } from "../../wire/host-schema/fit.js";
import { type FindRef, flatten, recordOf } from "../../wire/host-schema/forms.js";
import { invalidArguments } from "./issues.js";
import { nearest } from "../../base/nearest.js";

// An expansion is read once, as a result, so it may be larger than a listing.
const EXPANDED_BYTES = 16_000;

/**
 * A Zod schema as every host accepts it. With `path`, such as `items.price_data`, it is that part
 * alone, in more detail. Throws `INVALID_ARGUMENTS` when there is no such part.
 */
export function advertiseZod(
  schema: z.ZodType,
  options: { path?: string; dates?: Dates } = {},
): JsonSchema {
  return advertise(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), options);
}

/** The same, for a schema that is already JSON. */
export function advertise(
  root: JsonSchema,
  options: { path?: string; dates?: Dates } = {},
): JsonSchema {
  const find: FindRef = (ref) =>
    ref
      .split("/")
      .slice(1)
      .reduce<unknown>((node, key) => (node as JsonSchema | undefined)?.[key], root);
  const source = { find, dates: options.dates };
  if (!options.path) return fitForHosts({ $ref: "#" }, source);

  const part = partAt(root, parsePath(options.path), find);
  const holder = fitForHosts({ type: "object", properties: { part } }, source, EXPANDED_BYTES);
  return recordOf(recordOf(holder.properties).part);
}

function partAt(schema: unknown, path: string[], find: FindRef): unknown {
  const fields = fieldsWithin(schema, find, new Set());
  const name = fields
    .map(([each]) => each)
    .filter((each) => pathBelow(path, each))
    .sort((a, b) => b.length - a.length)[0];
  if (name === undefined) {
    const names = [...new Set(fields.map(([each]) => each))];
    const guess = nearest(path[0] ?? "", names);
    const help = guess ? `Did you mean "${guess}"?` : `Its fields: ${names.join(", ") || "none"}`;
    throw invalidArguments([{ path: ["path"], message: `The schema has no such part. ${help}` }]);
  }
  const part = { anyOf: fields.filter(([each]) => each === name).map(([, field]) => field) };
  const rest = pathBelow(path, name) ?? [];
  return rest.length === 0 ? part : partAt(part, rest, find);
}

/** The properties of a schema's variants, seen through arrays and maps. */
function fieldsWithin(schema: unknown, find: FindRef, seen: Set<unknown>): [string, unknown][] {
  if (typeof schema !== "object" || seen.has(schema)) return [];
  seen.add(schema);
  return flatten(schema, find).forms.flatMap(({ node }) => [
    ...Object.entries(recordOf(node.properties)),
    ...[node.items, node.additionalProperties, ...listOf(node.prefixItems)].flatMap((inner) =>
      fieldsWithin(inner, find, seen),
    ),
  ]);
}
