import type { Clause, Drug, Rules } from "./rules.js";

export const CATALOG_URI = "drugs://catalog";

export function clauseUri({ id }: Clause): string {
  return `drugs://clause/${id}`;
}

/** Written from the rule itself, so that what is cited cannot drift from what is applied. */
export function clauseText({ name }: Drug, clause: Clause): string {
  const { id, diagnoses, covered, marker, region } = clause;
  const cover = `${covered ? "covered" : "not covered"} for ${diagnoses.join(" or ")}`;
  const place = region ? `in ${region}` : "nationwide";
  const condition = marker ? `, only if the ${marker} test is positive` : "";
  return `Clause ${id}: ${name} is ${cover} ${place}${condition}.`;
}

export function catalogText({ version, drugs }: Rules): string {
  const sections = drugs.flatMap((drug) => [
    `## ${[drug.name, ...drug.aliases].join(" / ")}`,
    drug.clauses.map((clause) => `- ${clauseText(drug, clause)}`).join("\n"),
  ]);
  return [
    `# Drug catalogue ${version}`,
    "A regional clause takes the place of a nationwide one. Where no clause applies, a person decides.",
    ...sections,
  ].join("\n\n");
}
