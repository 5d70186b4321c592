import type { ZodType } from "zod";
import { memoize } from "../../base/lazy.js";
import type { Operation } from "../../contract/operation.js";
import { decode } from "./decode.js";
import { explain, invalidArguments, type Issue, plainMessage } from "./issues.js";
import { FEW_VALUES, firstIssues, hasMoreValues, tooDeep } from "./large.js";
import { isRounded, ROUNDED } from "../../wire/schema/numbers.js";
import { DEEPEST, forValidation, isRecord } from "../../wire/schema/values.js";

// From here on JavaScript writes an exponent: such a number is a magnitude, not an identifier.
const MAGNITUDE = 1e21;

/** The schema of a tool's or an operation's arguments, built on first use. */
export const schemaOf = memoize((owner: Pick<Operation, "input">) => owner.input() as ZodType);

/**
 * The caller's own arguments, with any JSON text decoded. Throws `INVALID_ARGUMENTS`.
 * With `defaults`, which is for a handler's input, the result is what Zod makes of them.
 */
export function checkArguments(
  schema: ZodType,
  raw: unknown,
  { defaults = false }: { defaults?: boolean } = {},
): Record<string, unknown> {
  let value: unknown = raw ?? {};
  let rounded = findRounded(value);
  const isFaulty = hasMoreValues(value, FEW_VALUES) && firstIssues(schema, value).length > 0;
  let result = isFaulty ? undefined : schema.safeParse(value);
  // Text that needs decoding always fails as it stands, so a valid call pays for none of this.
  if (!result?.success) {
    value = decode(schema, value, !defaults);
    rounded = findRounded(value);
    const issues = hasMoreValues(value, FEW_VALUES) ? firstIssues(schema, value) : [];
    if (issues.length > 0) throw invalidArguments([...rounded, ...issues], true);
    result = schema.safeParse(forValidation(value), { error: plainMessage });
  }
  if (!result.success || rounded.length > 0) {
    throw invalidArguments([...rounded, ...explain(result.error?.issues ?? [], schema)]);
  }
  return (defaults ? result.data : value) as Record<string, unknown>;
}

function findRounded(value: unknown, path: PropertyKey[] = [], found: Issue[] = []): Issue[] {
  if (typeof value === "number" && isRounded(value) && Math.abs(value) < MAGNITUDE) {
    found.push({ path: [...path], message: ROUNDED });
  } else if (Array.isArray(value) || isRecord(value)) {
    if (path.length > DEEPEST) throw tooDeep(path.slice(0, 1));
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      findRounded(member, path, found);
      path.pop();
    }
  }
  return found;
}
