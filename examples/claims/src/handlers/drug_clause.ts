import { clauseText } from "../drugs/catalog.js";
import { loadRules } from "../drugs/rules.js";
import type { Handler } from "../generated/handlers/drug_clause.js";

const handler: Handler = async ({ id }, context) => {
  for (const drug of (await loadRules(context)).drugs) {
    const clause = drug.clauses.find((each) => each.id === id);
    if (clause) return clauseText(drug, clause);
  }
  return undefined;
};

export default handler;
