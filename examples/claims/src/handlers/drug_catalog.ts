import { catalogText } from "../drugs/catalog.js";
import { loadRules } from "../drugs/rules.js";
import type { Handler } from "../generated/handlers/drug_catalog.js";

const handler: Handler = async (_input, context) => catalogText(await loadRules(context));

export default handler;
