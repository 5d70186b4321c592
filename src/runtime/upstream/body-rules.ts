import { isLosslessNumber, isSafeNumber } from "lossless-json";
import { ToolError } from "../errors.js";
import type { Operation } from "../operation.js";
import { gatherBody } from "./layout/body.js";
import type { Fields } from "./values.js";

const MAX_PROBLEMS = 10;

/** Builds the check of the rules that hold for a body as a whole, if it has any. */
export function bodyRulesCheck({
  body,
  parameters = [],
}: Operation): ((args: Fields) => void) | undefined {
  if (body?.rules === undefined) return undefined;
  const rules = body.rules();
  const fixed = body.fixed?.map(({ path, value }) => ({ path, value: asArgument(value) }));
  return (args) => {
    const value = gatherBody({ ...body, fixed }, parameters, args);
    const issues = value === undefined ? undefined : rules.safeParse(value).error?.issues;
    if (issues === undefined) return;
    const problems = issues
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) => (path.length === 0 ? message : `${path.join(".")}: ${message}`));
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The arguments do not make a valid request body. ${problems.join("; ")}`,
    );
  };
}

/** The rules judge arguments, in which a number is plain or else a string of digits. */
function asArgument(value: unknown): unknown {
  if (!isLosslessNumber(value)) return value;
  return isSafeNumber(value.value) ? Number(value.value) : value.value;
}
