import { oneLine } from "../../../base/line.js";
import { groupBy } from "../../../base/order.js";
import { counted, someOf } from "../../../base/plural.js";
import type { StopReason, VerifyResult } from "../result.js";
import { type FindingKind, findingKinds, statusCounts, wantedValues } from "./digest.js";

const MOST_LINES = 5;

const STOPS: Record<StopReason, string> = {
  interrupted: "it was interrupted",
  budget: "its requests were used up. Raise --max-requests, or narrow it with --include",
  connection: "the connection must be mended first",
  "rate-limit": "the API kept refusing it for its rate",
};

/** What the terminal gets: a few lines for each kind of fault, the worst first, and then the counts. */
export function formatSummary(result: VerifyResult): string {
  const { tools, findings, notes, requests, stopped, ok } = result;
  const kinds = findingKinds(findings);
  const failed = tools.filter(({ status }) => status === "failed");
  const failures = Array.from(
    groupBy(failed, ({ reason = "" }) => reason),
    ([reason, same]) => [`${someOf(same.map(({ name }) => name))}: ${reason}`],
  );
  const [fixed, open] = [true, false].map((it) => findings.filter((each) => each.fixed === it));
  const fixable = open!.filter((each) => each.fixable).length;
  const counts = statusCounts(tools).map(({ value, count }) => `${count} ${value}`);
  // Only a fault that may have done harm, or that keeps every tool from working, comes before a failed tool.
  const isGrave = ({ code, fixed: isFixed }: FindingKind): boolean =>
    !isFixed && /^(?:connection|credentials|existing|left|lossy|private)/.test(code);
  const paragraphs = [
    ...kinds.filter(isGrave).map(kindText),
    section(`${counted(failed.length, "tool")} failed`, failures),
    ...kinds.filter((kind) => !isGrave(kind)).map(kindText),
    section(
      "To reach more tools",
      wantedValues(result).map(({ flags, count }) => [`${flags} (${counted(count, "tool")})`]),
    ),
    [
      stopped && `This report is partial. The run stopped because ${STOPS[stopped]}.`,
      `${!ok ? "Not OK" : stopped ? "OK so far" : "OK"}: ${counts.join(", ")}, in ${counted(requests, "request")}.`,
      findings.length > 0 && `Findings: ${open!.length} open, ${fixed!.length} fixed.`,
      fixable > 0 && `--fix mends ${fixable} of them.`,
      notes.length > 0 && `--html or --json also shows ${counted(notes.length, "note")}.`,
    ]
      .filter(Boolean)
      .join("\n"),
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

function kindText({ code, title, fixed, faults }: FindingKind): string {
  const entries = faults.map(({ tools, message, fix }, index) => [
    tools.length > 0 ? `${someOf(tools, 3)}: ${message}` : message,
    ...(fix && fix !== faults[index + 1]?.fix ? [fix] : []),
  ]);
  // A record that needs a person's hand is never left out.
  const most = /^(?:existing|left)/.test(code) ? Infinity : MOST_LINES;
  return section(`${fixed ? "Fixed: " : ""}${title} (${code})`, entries, most);
}

/** Each entry is a line, and any advice under it. */
function section(heading: string, entries: string[][], most = MOST_LINES): string {
  if (entries.length === 0) return "";
  const lines = entries
    .slice(0, most)
    .flatMap((entry) => entry.map((line, index) => `${index ? "    " : "  "}${oneLine(line)}`));
  const rest = entries.length - most;
  const more = rest > 0 ? [`  and ${rest} more, which --html or --json lists`] : [];
  return [heading, ...lines, ...more].join("\n");
}
