import { oneLine } from "../../../base/line.js";
import { groupBy } from "../../../base/order.js";
import { counted, someOf } from "../../../base/plural.js";
import { shellQuote } from "../../terminal.js";
import type {
  FindingCode,
  StopReason,
  ToolStatus,
  ToolVerdict,
  VerifyFinding,
  VerifyResult,
} from "../result.js";

const MOST_WANTED = 3;

/** The worst comes first. */
export const FINDING_TITLES: Record<FindingCode, string> = {
  connection: "The service cannot be reached",
  credentials: "The credentials do not work",
  "existing-record": "A create gave a record that existed",
  "left-behind": "A record is left behind",
  "lossy-edit": "An edit loses data",
  "private-field": "Private data is not masked",
  envelope: "Failures inside an HTTP 200",
  "ignored-argument": "An argument is ignored",
  paging: "Paging is wrong",
  "date-format": "A date has the wrong format",
  "reply-drift": "A reply differs from its schema",
  "withheld-file": "A file is withheld",
  "extra-field": "A field is not declared",
  "null-field": "A null is not declared",
};

interface FindingKind {
  code: FindingCode;
  title: string;
  fixed: boolean;
  count: number;
  /** Each fault once, with the tools that share it. */
  faults: (VerifyFinding & { tools: string[] })[];
}

/** The open kinds come first, and the worst first among them. */
export function findingKinds(findings: VerifyFinding[]): FindingKind[] {
  const order = Object.keys(FINDING_TITLES);
  const sorted = findings.toSorted(
    (a, b) => Number(a.fixed) - Number(b.fixed) || order.indexOf(a.code) - order.indexOf(b.code),
  );
  return Array.from(groupBy(sorted, ({ code, fixed }) => code + fixed).values(), (same) => {
    const { code, fixed } = same[0]!;
    const faults = Array.from(
      groupBy(same, ({ message, fix }) => message + fix).values(),
      (shared) => ({
        ...shared[0]!,
        tools: [...new Set(shared.flatMap(({ tool }) => tool ?? []))],
      }),
    );
    return { code, title: FINDING_TITLES[code], fixed, count: same.length, faults };
  });
}

/** The `--set` flags that would each give the most unreached tools all that they lack, best first. */
export function wantedValues({ tools }: VerifyResult): { flags: string; count: number }[] {
  let lacking = tools.flatMap(({ status, missing = [] }) =>
    status === "unreached" && missing.length > 0 ? [missing.toSorted()] : [],
  );
  const wanted = [];
  while (wanted.length < MOST_WANTED && lacking.length > 0) {
    const choices = Array.from(groupBy(lacking, String).values(), ([names = []]) => ({
      names,
      reached: lacking.filter((own) => own.every((name) => names.includes(name))),
    }));
    // A longer list of flags always reaches more, so each flag counts against it.
    const [best] = choices.sort(
      (a, b) => b.reached.length / b.names.length - a.reached.length / a.names.length,
    );
    const { names, reached } = best!;
    const flags = names.map((name) => `--set ${shellQuote(`${name}=`)}<value>`).join(" ");
    wanted.push({ flags, count: reached.length });
    lacking = lacking.filter((own) => !reached.includes(own));
  }
  return wanted;
}

export function statusCounts(tools: ToolVerdict[]): { value: ToolStatus; count: number }[] {
  return (["passed", "failed", "unreached", "skipped"] as const).map((value) => ({
    value,
    count: tools.filter(({ status }) => status === value).length,
  }));
}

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
