// What each of the reports works out from a result.
import { groupBy } from "../../../base/order.js";
import { shellQuote } from "../../terminal.js";
import type {
  FindingCode,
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

export interface FindingKind {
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
