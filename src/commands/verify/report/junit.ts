import Builder from "fast-xml-builder";
import { oneLine } from "../../../base/line.js";
import type { ToolVerdict, VerifyFinding, VerifyResult } from "../result.js";

/** XML cannot hold these even as references. */
const xmlText = (text: string): string =>
  oneLine(text).replace(/[\p{Surrogate}\ufffe\uffff]/gu, "\ufffd");

/** A test case for each tool, and one for each finding of no tool, so that it fails whenever `verify` does. */
export function formatJunit({ server, tools, findings, stopped }: VerifyResult): string {
  const name = xmlText(server.name);
  const lineOf = ({ code, message, fix = "" }: VerifyFinding): string =>
    xmlText(`${code}: ${message} ${fix}`);

  function testCase(verdict: ToolVerdict, own: VerifyFinding[]): Record<string, unknown> {
    const { status, reason = "" } = verdict;
    const open = own.filter(({ fixed }) => !fixed);
    const faults = [...open.map(lineOf), ...(status === "failed" ? [xmlText(reason)] : [])];
    const fixed = own.filter((each) => each.fixed).map((each) => `Fixed ${lineOf(each)}`);
    const type = open[0]?.code ?? status;
    const outcome =
      faults.length > 0
        ? { failure: { "@_type": type, "@_message": faults[0], "#text": faults.join("\n") } }
        : status !== "passed" && { skipped: { "@_message": xmlText(`${status}: ${reason}`) } };
    const output = fixed.length > 0 && { "system-out": fixed.join("\n") };
    return { "@_classname": name, "@_name": xmlText(verdict.name), ...outcome, ...output };
  }

  const names = new Set(tools.map((tool) => tool.name));
  const ending = stopped === "budget" ? "skipped" : "failed";
  const stop = {
    name: "the run",
    status: ending,
    reason: `It stopped early: ${stopped}.`,
  } as const;
  const cases = [
    ...(stopped ? [testCase(stop, [])] : []),
    ...findings
      .filter(({ tool = "" }) => !names.has(tool))
      .map((each) => {
        const title = [each.code, each.field].filter(Boolean).join(" ");
        return testCase({ name: title, status: "passed" }, [each]);
      }),
    ...tools.map((tool) =>
      testCase(
        tool,
        findings.filter((each) => each.tool === tool.name),
      ),
    ),
  ];
  const counts = {
    "@_name": name,
    "@_tests": cases.length,
    "@_failures": cases.filter((each) => each.failure).length,
    "@_errors": 0,
    "@_skipped": cases.filter((each) => each.skipped).length,
  };
  const builder = new Builder({
    ignoreAttributes: false,
    format: true,
    suppressEmptyNode: true,
    suppressBooleanAttributes: false,
  });
  const testsuites = { ...counts, testsuite: { ...counts, testcase: cases } };
  return `<?xml version="1.0" encoding="UTF-8"?>\n${builder.build({ testsuites })}`;
}
