import type { Input, Output } from "../generated/handlers/check_drug.js";
import { CATALOG_URI, clauseText, clauseUri } from "./catalog.js";
import { type Clause, type Drug, normalize, type Rules } from "./rules.js";

type Decision = Omit<Output, "rulesVersion">;

/** Only a clause can say "not covered". Whatever the rules leave open goes to a person. */
export function decide(rules: Rules, question: Input): Decision {
  const { diagnosis, region } = question;
  const drug = rules.drugs.find(({ name, aliases }) => has([name, ...aliases], question.drug));
  if (!drug) return undecided(`The catalogue has no drug called ${question.drug}.`);

  const clauses = drug.clauses.filter(({ diagnoses }) => has(diagnoses, diagnosis));
  if (region === "全国" && clauses.some((each) => each.region)) {
    return undecided(
      `Cover of ${drug.name} for ${diagnosis} differs by region. Give the policy's.`,
    );
  }
  const clause =
    clauses.find((each) => each.region === region) ?? clauses.find((each) => !each.region);
  if (!clause) return undecided(`No clause on ${drug.name} names ${diagnosis} in ${region}.`);
  return apply(drug, clause, question.markers);
}

function apply(drug: Drug, clause: Clause, markers: Input["markers"]): Decision {
  const answer = (decision: Decision["decision"], finding = ""): Decision => ({
    decision,
    reason: `${clauseText(drug, clause)} ${finding}`.trim(),
    citation: clauseUri(clause),
  });
  const { covered, marker } = clause;
  if (!marker) return answer(covered ? "covered" : "not_covered");

  const results = new Set(markers.filter(({ name }) => has([marker], name)).map((m) => m.result));
  if (results.size === 0) return answer("insufficient_information", "No result was given.");
  if (results.size > 1) return answer("insufficient_information", "The results disagree.");
  return results.has("positive")
    ? answer("covered", "It is positive.")
    : answer("not_covered", "It is negative.");
}

function undecided(reason: string): Decision {
  return { decision: "insufficient_information", reason, citation: CATALOG_URI };
}

function has(names: string[], name: string): boolean {
  return names.map(normalize).includes(normalize(name));
}
