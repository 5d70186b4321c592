// One row of the page for each tool: the facts that the generated README gives, beside its result.
import { clip, oneLine } from "../../../base/line.js";
import { groupBy } from "../../../base/order.js";
import { requestFacts } from "../../../compiler/emit/review.js";
import type { Evidence } from "../../../compiler/plan/inference.js";
import { maskedFields } from "../../../compiler/plan/masking/redaction.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { HAZARDS } from "../../../wire/hazards.js";
import type { ToolVerdict, VerifyResult } from "../result.js";
import { FINDING_TITLES } from "./digest.js";

export const TOOL_TRAITS = ["reads", "writes", "asks", "merges", "masks"] as const;
type Trait = (typeof TOOL_TRAITS)[number];

/** The template reads more of it than this. */
export interface ReportRow extends ToolVerdict {
  id: string;
  tag: string;
  title: string;
  traits: Trait[];
  hasOpen: boolean;
}

/** What the planner says of a tool, and why. */
interface Judgement extends Evidence {
  answer: string;
  hazard?: string;
  asks?: boolean;
}

const UPDATES = {
  yes: "Merged with the stored record",
  no: "Sent as given",
  unknown: "Asks if a field is left out",
};

/** The worst comes first. */
export function reportRows({ server, tools, findings }: VerifyResult): ReportRow[] {
  const plans = new Map(server.tools.map((tool) => [tool.name, tool]));
  const maskedIn = maskedFields(server, { hasBuiltIn: true });
  const findingsOf = groupBy(findings, ({ tool = "" }) => tool);
  const rows = tools.map((verdict, index) => {
    const plan = plans.get(verdict.name);
    const { reveal, definition } = plan?.listing ?? {};
    const masked = new Set([...(plan ? maskedIn(plan, reveal) : []), ...(verdict.masked ?? [])]);
    const own = findingsOf.get(verdict.name) ?? [];
    const guards = plan ? guardsOf(plan) : [];
    const reads = plan?.effects.onlyReads.answer === "yes";
    const asks = guards.some((each) => each.asks);
    const merges = plan?.merges?.answer === "yes";
    const has = { reads, writes: plan && !reads, asks, merges, masks: masked.size > 0 };
    const facts = plan ? requestFacts(plan, oneLine) : [];
    const effect = plan?.effects.onlyReads.evidence;
    return {
      ...verdict,
      id: `tool-${index}`,
      tag: plan?.group.tag ?? "",
      title: clip(oneLine(definition?.title ?? ""), 160),
      route: plan?.operation?.source.route,
      facts: facts.flatMap(([label, value]) =>
        value && label !== "Route" ? { label, value } : [],
      ),
      effect: effect && { answer: reads ? "reads" : "writes", ...effect },
      guards,
      masked: [...masked],
      revealed: [...(server.redact?.reveal ?? []), ...(reveal ?? [])],
      traits: TOOL_TRAITS.filter((trait) => has[trait]),
      // The reason for skipping a write would only repeat its effect.
      reason: effect && verdict.reason?.includes(effect.reason) ? undefined : verdict.reason,
      findings: own.map((each) => ({ ...each, title: FINDING_TITLES[each.code] })),
      hasOpen: own.some(({ fixed }) => !fixed),
    };
  });
  const rank = ({ status, hasOpen }: ReportRow): number =>
    status === "failed" ? 0 : hasOpen ? 1 : 2 + ["unreached", "passed", "skipped"].indexOf(status);
  return rows.sort((a, b) => rank(a) - rank(b));
}

function guardsOf({ effects, merges }: ToolPlan): Judgement[] {
  const { onlyReads, asks, hazard, triggers } = effects;
  const own = { hazard: hazard && HAZARDS[hazard], ...asks.evidence };
  const guards: Judgement[] = [];
  if (asks.answer === "yes") guards.push({ answer: "Always asks", asks: true, ...own });
  for (const [deed, same] of groupBy(triggers, (each) => HAZARDS[each.hazard])) {
    const reason = same.map(({ path }) => path.join(".")).join(", ");
    guards.push({
      answer: "Asks for some arguments",
      asks: true,
      hazard: deed,
      from: "spec",
      reason,
    });
  }
  const mayAsk = merges?.answer === "unknown";
  if (guards.length === 0 && !mayAsk && onlyReads.answer !== "yes")
    guards.push({ answer: "Does not ask", ...own });
  if (merges) guards.push({ answer: UPDATES[merges.answer], asks: mayAsk, ...merges.evidence });
  return guards;
}
