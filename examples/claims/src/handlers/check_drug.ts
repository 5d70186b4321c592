import { decide } from "../drugs/decide.js";
import { loadRules } from "../drugs/rules.js";
import type { Handler } from "../generated/handlers/check_drug.js";

const handler: Handler = async (input, context) => {
  const rules = await loadRules(context);
  return { ...decide(rules, input), rulesVersion: rules.version };
};

export default handler;
