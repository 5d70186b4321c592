import type { ZodType } from "zod";
import { isFields } from "../../base/fields.js";
import { memoize } from "../../base/lazy.js";
import type { Operation } from "../../contract/operation.js";
import { isRounded, ROUNDED } from "../../wire/schema/numbers.js";
import { DEEPEST, forValidation } from "../../wire/schema/values.js";
import { explainIssues, invalidArguments, type Issue, plainMessage } from "./issues.js";
import { FEW_VALUES, firstIssues, hasMoreValues, tooDeep } from "./large.js";
import { type Leeway, mend } from "./mend.js";

// From here on JavaScript writes an exponent: such a number is a magnitude, not an identifier.
const MAGNITUDE = 1e21;

/** The schema of a tool's or an operation's arguments, built on first use. */
export const inputSchemaOf = memoize((owner: Pick<Operation, "input">) => owner.input() as ZodType);

export interface CheckOptions extends Omit<Leeway, "keepDigits"> {
  /** The result is what Zod makes of the arguments, as a handler's input is. */
  defaults?: boolean;
  /** By argument, the value to use when it is left out. */
  fallbacks?: Record<string, unknown>;
}

/** The caller's own arguments, mended. Throws `INVALID_ARGUMENTS`. */
export function checkArguments(
  schema: ZodType,
  raw: unknown,
  { defaults = false, fallbacks, ...leeway }: CheckOptions = {},
): Record<string, unknown> {
  const filled = (args: unknown): unknown =>
    fallbacks ? { ...fallbacks, ...(args as object) } : args;
  let value = filled(raw ?? {});
  let rounded = findRounded(value);
  // All else that needs mending fails as it stands, so a valid call pays for none of it.
  const isDoubtful =
    leeway.isEcho !== undefined ||
    ((leeway.isRead || leeway.takesFiller) && hasBlank(value)) ||
    (hasMoreValues(value, FEW_VALUES) && firstIssues(schema, value).length > 0);
  let result = isDoubtful ? undefined : schema.safeParse(value);
  if (!result?.success) {
    value = filled(mend(schema, value, { ...leeway, keepDigits: !defaults }));
    rounded = findRounded(value);
    const issues = hasMoreValues(value, FEW_VALUES) ? firstIssues(schema, value) : [];
    if (issues.length > 0) throw invalidArguments([...rounded, ...issues], true);
    result = schema.safeParse(forValidation(value), { error: plainMessage });
  }
  if (!result.success || rounded.length > 0) {
    throw invalidArguments([...rounded, ...explainIssues(result.error?.issues ?? [], schema)]);
  }
  return (defaults ? result.data : value) as Record<string, unknown>;
}

function findRounded(value: unknown, path: PropertyKey[] = [], found: Issue[] = []): Issue[] {
  if (typeof value === "number" && isRounded(value) && Math.abs(value) < MAGNITUDE) {
    found.push({ path: [...path], message: ROUNDED });
  } else if (Array.isArray(value) || isFields(value)) {
    if (path.length > DEEPEST) throw tooDeep(path.slice(0, 1));
    for (const [key, member] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      path.push(key);
      findRounded(member, path, found);
      path.pop();
    }
  }
  return found;
}

function hasBlank(value: unknown): boolean {
  if (Array.isArray(value)) return value.some(hasBlank);
  return isFields(value) ? Object.values(value).some(hasBlank) : value === "";
}
