import type { Operation } from "../../contract/operation.js";
import { explain, invalidArguments, plainMessage } from "../schema/issues.js";
import { forValidation } from "../../contract/schema/values.js";
import { gatherBody } from "../../contract/request/body.js";
import type { Fields } from "../../contract/fields.js";

/** Builds the check of the rules that hold for a body as a whole, if it has any. */
export function bodyRulesCheck({
  body,
  parameters = [],
}: Operation): ((args: Fields) => void) | undefined {
  if (body?.rules === undefined) return undefined;
  const rules = body.rules();
  return (args) => {
    const value = gatherBody(body, parameters, args);
    if (value === undefined) return;
    const { error } = rules.safeParse(forValidation(value), { error: plainMessage });
    if (error) throw invalidArguments(explain(error.issues, rules));
  };
}
