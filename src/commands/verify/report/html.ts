// The page on which a server is signed off. Its text is in `templates/verify/`.
import { createHash } from "node:crypto";
import Handlebars from "handlebars";
import { groupBy, sortedBy } from "../../../base/order.js";
import { templateText } from "../../../compiler/emit/templates.js";
import { VERSION } from "../../../version.js";
import type { VerifyFinding, VerifyResult } from "../result.js";
import { findingKinds, statusCounts, wantedValues } from "./digest.js";
import { languageHelpers } from "./languages.js";
import { type ReportRow, reportRows, TOOL_TRAITS } from "./rows.js";

/** A longer list of faults or of their tools starts folded. */
const MOST_UNFOLDED = 12;

export function formatHtml(result: VerifyResult): string {
  const { findings, notes, stopped, ok } = result;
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
  const isPartial = stopped !== undefined && stopped !== "connection";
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
    verdict: result.isMock ? "mocked" : isPartial ? "partial" : !ok ? "faulty" : tried(rows) === 0 ? "untried" : "sound",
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
