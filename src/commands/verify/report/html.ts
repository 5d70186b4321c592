// The page on which a server is signed off. Its text is in `templates/verify/`.
import { createHash } from "node:crypto";
import Handlebars from "handlebars";
import { parse } from "yaml";
import { isRead } from "../project.js";
import { memoizeByText } from "../../../base/lazy.js";
import { clip, oneLine } from "../../../base/line.js";
import { groupBy, sortedBy } from "../../../base/order.js";
import { requestFacts } from "../../../compiler/emit/review.js";
import { templateText } from "../../../compiler/emit/templates.js";
import type { Evidence } from "../../../compiler/plan/inference.js";
import { maskedFields } from "../../../compiler/plan/masking/redaction.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { VERSION } from "../../../version.js";
import { HAZARDS } from "../../../wire/hazards.js";
import type { ToolVerdict, VerifyFinding, VerifyResult } from "../result.js";
import { FINDING_TITLES, findingKinds, statusCounts, wantedValues } from "./summary.js";

/** A longer list of faults or of their tools starts folded. */
const MOST_UNFOLDED = 12;

export function formatHtml(result: VerifyResult): string {
  const { findings, notes } = result;
  const rows = reportRows(result);
  const having = (trait: string): ReportRow[] =>
    rows.filter(({ traits }) => traits.some((each) => each === trait));
  const tried = (some: ReportRow[]): number =>
    some.filter(({ status }) => status === "passed" || status === "failed").length;
  const ids = new Map(rows.map(({ name, id }) => [name, id]));
  const kindsOf = (some: VerifyFinding[], isNote: boolean): object[] =>
    findingKinds(some).map(({ faults, ...kind }) => ({
      ...kind,
      isNote,
      isOpen: !isNote && !kind.fixed && faults.length <= MOST_UNFOLDED,
      faults: faults.map((fault) => ({
        ...fault,
        hasMany: fault.tools.length > MOST_UNFOLDED,
        tools: fault.tools.map((name) => ({ name, id: ids.get(name) })),
      })),
    }));

  const script = templateText("verify/report.js");
  const time = new Date().toISOString();
  const chinese = rows.filter(({ title }) => /\p{sc=Han}/u.test(title));
  const byTag = groupBy(
    sortedBy(rows, (row) => row.tag),
    (row) => row.tag,
  );
  const traits = TOOL_TRAITS.map((value) => ({ value, count: having(value).length }));
  const values = {
    ...result,
    language: chinese.length * 2 > rows.length ? "zh" : "en",
    style: templateText("verify/report.css"),
    script,
    scriptHash: createHash("sha256").update(script).digest("base64"),
    mcpkiln: VERSION,
    time,
    shownTime: `${time.slice(0, 16).replace("T", " ")} UTC`,
    verdict: verdictOf(result, tried(rows)),
    failedCount: rows.filter(({ status }) => status === "failed").length,
    openCount: findings.filter(({ fixed }) => !fixed).length,
    fixedCount: findings.filter(({ fixed }) => fixed).length,
    untriedCount: rows.length - tried(rows),
    bars: traits.slice(0, 2).flatMap(({ value: label, count }) => {
      const some = having(label);
      return count > 0 ? { label, count, tried: tried(some), parts: statusCounts(some) } : [];
    }),
    groups: Array.from(byTag, ([tag, tools]) => ({ tag, tools })),
    hasFlagged: rows.some(({ hasOpen }) => hasOpen),
    wanted: wantedValues(result),
    kinds: [...kindsOf(findings, false), ...kindsOf(notes, true)],
    filters: [
      { name: "status", legend: "Result", choices: statusCounts(rows) },
      { name: "trait", legend: "Kind", choices: traits },
    ],
    tools: rows,
  };
  // Unlike the templates of files, this one escapes every value.
  const page = Handlebars.compile(templateText("verify/report.html"));
  return page(values, { helpers: languageHelpers() });
}

function verdictOf({ isMock, stopped, ok }: VerifyResult, triedCount: number): string {
  if (isMock) return "mocked";
  if (stopped !== undefined && stopped !== "connection") return "partial";
  if (!ok) return "faulty";
  return triedCount === 0 ? "untried" : "sound";
}

const TOOL_TRAITS = ["reads", "writes", "asks", "merges", "masks"] as const;
type Trait = (typeof TOOL_TRAITS)[number];

/** The facts that the generated README gives of a tool, beside its result. The template reads more than these. */
interface ReportRow extends ToolVerdict {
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
function reportRows({ server, tools, findings }: VerifyResult): ReportRow[] {
  const plans = new Map(server.tools.map((tool) => [tool.name, tool]));
  const maskedIn = maskedFields(server, { hasBuiltIn: true });
  const findingsOf = groupBy(findings, ({ tool = "" }) => tool);
  const rows = tools.map((verdict, index) => {
    const plan = plans.get(verdict.name);
    const { reveal, definition } = plan?.listing ?? {};
    const masked = new Set([...(plan ? maskedIn(plan, reveal) : []), ...(verdict.masked ?? [])]);
    const own = findingsOf.get(verdict.name) ?? [];
    const guards = plan ? guardsOf(plan) : [];
    const reads = plan !== undefined && isRead(plan);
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

/** A longer sentence stays in English, since matching it could take long. */
const LONGEST = 400;

/**
 * The page holds each text in English and in Chinese, and shows one of them. `{{say}}` writes one
 * of its labels, and `{{sentence}}` one from the planner or the run.
 */
function languageHelpers(): Record<string, Handlebars.HelperDelegate> {
  const words = tableOf<string | string[]>("verify/words.yaml");
  const patterns = Array.from(tableOf<string>("verify/sentences.yaml"), ([en, zh]) => {
    const source = en.replace(/[.*+?^${}()|[\]\\]/g, "\\$&").replaceAll("%s", "(.+?)");
    return { pattern: new RegExp(`^${source}$`), zh };
  });
  // What stands for a `%s` may be a known clause too. Anything unknown stays as it is.
  const inChinese = memoizeByText((text: string): string => {
    const known = text.length < LONGEST && patterns.find(({ pattern }) => pattern.test(text));
    return known ? filled(known.zh, known.pattern.exec(text)!.slice(1).map(inChinese)) : text;
  });
  return {
    say(text: string, ...values: unknown[]) {
      const known = words.get(text) ?? text;
      const [en = "", zh = ""] = Array.isArray(known) ? known : [text, known];
      return inBoth(filled(en, values), filled(zh, values));
    },
    sentence: (text: string = "") => inBoth(text, inChinese(text)),
  };
}

function tableOf<Value>(template: string): Map<string, Value> {
  return new Map(Object.entries<Value>(parse(templateText(template))));
}

function filled(text: string, values: unknown[]): string {
  let next = 0;
  return text.replaceAll("%s", () => String(values[next++]));
}

function inBoth(...texts: [en: string, zh: string]): Handlebars.SafeString {
  const [en, zh] = texts.map((text) => Handlebars.escapeExpression(text));
  return new Handlebars.SafeString(
    en === zh
      ? `<span lang="en">${en}</span>`
      : `<span class="en">${en}</span><span class="zh">${zh}</span>`,
  );
}
