import { DomUtils, parseDocument } from "htmlparser2";
import { expect, test } from "vitest";
import { formatHtml } from "../../../src/commands/verify/report/html.js";
import { formatJunit } from "../../../src/commands/verify/report/junit.js";
import { formatSummary, wantedValues } from "../../../src/commands/verify/report/summary.js";
import { hostileResult, MARKUP } from "./hostile-result.js";

const result = await hostileResult();

test("the summary has the worst first, and no control character", () => {
  const summary = formatSummary(result);
  expect(summary.split("\n\n").map((paragraph) => paragraph.split("\n")[0])).toEqual([
    "Private data is not masked (private-field)",
    "1 tool failed",
    "Failures inside an HTTP 200 (envelope)",
    "Fixed: Paging is wrong (paging)",
    "To reach more tools",
    "Not OK: 1 passed, 1 failed, 1 unreached, 2 skipped, in 9 requests.",
  ]);
  expect(summary).not.toContain("\u001b");
});

test("a --set counts only the tools that it gives all they lack", () => {
  const lacking = ["owner repo", "repo owner", "owner repo", "owner", "owner repo sha", "org"];
  const tools = lacking.map((name) => ({
    name,
    status: "unreached" as const,
    missing: name.split(" "),
  }));
  expect(wantedValues({ ...result, tools }).slice(0, 2)).toEqual([
    { flags: "--set owner=<value> --set repo=<value>", count: 4 },
    { flags: "--set org=<value>", count: 1 },
  ]);
});

test("JUnit fails a tool for an open finding, and keeps a finding of no tool", () => {
  const xml = formatJunit(result);
  const find = (name: string) =>
    DomUtils.getElementsByTagName(name, parseDocument(xml, { xmlMode: true }));
  expect(find("testsuite")[0]?.attribs).toMatchObject({ tests: "6", failures: "3", skipped: "3" });
  const failures = find("failure");
  expect(failures.map(({ attribs }) => attribs.type)).toEqual([
    "envelope",
    "private-field",
    "failed",
  ]);
  expect(failures[1]?.attribs.message).toContain(MARKUP);
  expect(xml).not.toMatch(/<img|(?!\n)\p{Cc}|\p{Surrogate}/u);
});

test("the page signs nothing off on a mock", () => {
  const page = formatHtml({ ...result, ok: true, isMock: true });
  expect(page).toContain("proves nothing about the API");
  expect(page).not.toContain("Every tool that was tried works");
});

test("the page keeps markup as text", () => {
  const page = parseDocument(formatHtml(result));
  expect(DomUtils.getElementsByTagName("img", page)).toEqual([]);
  expect(DomUtils.getElementsByTagName("script", page)).toHaveLength(1);
  expect(DomUtils.textContent(page)).toContain(`会员 ${MARKUP}`);
});
