import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { clip, oneLine } from "../../base/line.js";
import { counted } from "../../base/plural.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { CapabilityChange, ChangeDetail } from "../diff/compare.js";
import type { Section } from "../plan/server.js";
import type { FileChange } from "./changes.js";
import type { DependencyAdvice } from "./dependencies.js";
import { type FileContent, LOCK, isSnapshot } from "./disk.js";

/** One thing that `--adopt` did to the manifest. */
export interface ManifestEdit {
  action: "added" | "skipped" | "moved" | "aliased" | "commented-out";
  section: Section | "skip";
  name: string;
  message: string;
}

/** The outcome of `generate`, and what `--json` prints. */
export interface GenerateReport {
  /** The command exits with 0. */
  ok: boolean;
  /** `stale`: there is something to write, and it was not written. */
  status: "unchanged" | "written" | "stale";
  breaking: boolean;
  /** A change lets the server do or show more, or alters what a code means. */
  risky: boolean;
  /** Since the last run. Empty when there is no lock to compare with. */
  changes: CapabilityChange[];
  /** Operations that the manifest neither names nor skips. They are not exposed. */
  unassigned: { route: string; operationId?: string; summary?: string; tags: string[] }[];
  manifestEdits: ManifestEdit[];
  handlers: { affected: string[]; orphaned: string[] };
  files: Pick<FileChange, "path" | "action" | "owner" | "edited">[];
  dependencies: DependencyAdvice;
  /** Where edited or converted files were first copied to. */
  backup?: string;
  /** With `--dry-run`. */
  diff?: string;
  diagnostics: Diagnostic[];
}

const MOST_SAFE_DETAILS = 12;
const LONGEST_SAFE_DETAIL = 240;
const MOST_FILES = 30;
const SIGNS = { added: "+", removed: "-", changed: "~" };
const NOUNS = { tools: "tool", resources: "resource", prompts: "prompt", server: "server" };

/** The report for people. Diagnostics are not in it. Nothing that is breaking or risky is ever cut. */
export function formatReport(report: GenerateReport, options: { verbose?: boolean } = {}): string {
  const cut = (lines: string[], limit: number): string[] =>
    options.verbose || lines.length <= limit + 1
      ? lines
      : [...lines.slice(0, limit), `and ${lines.length - limit} more (--verbose lists them)`];
  const changes = report.changes.flatMap((change) => {
    const details = (isSafe: boolean): string[] =>
      change.details.filter((detail) => (verdict(detail) === "safe") === isSafe).map(formatDetail);
    const safe = details(true).map((line) =>
      options.verbose ? line : clip(line, LONGEST_SAFE_DETAIL),
    );
    const lines = [...details(false), ...cut(safe, MOST_SAFE_DETAILS)];
    return [oneLine(formatHeading(change)), ...lines.map((line) => `    ${line}`)];
  });
  const files = report.files.map(
    ({ action, path, edited }) => `${action} ${oneLine(path)}${edited ? " (edited)" : ""}`,
  );
  return [
    section(
      "Changes to mcp.yaml",
      report.manifestEdits.map(({ message }) => oneLine(message)),
    ),
    section("Capabilities", changes),
    section("Handlers affected", report.handlers.affected),
    section(
      "Handlers that no capability uses (kept, with their tests skipped; delete both when you are sure)",
      report.handlers.orphaned,
    ),
    section(
      "Operations not exposed (--adopt adds them; listing them under skip silences this)",
      report.unassigned.map(({ route, summary }) =>
        oneLine(summary ? `${route} - ${summary}` : route),
      ),
    ),
    section(report.status === "written" ? "Files" : "Files out of date", cut(files, MOST_FILES)),
    section("Edited or converted files were first copied to", report.backup ? [report.backup] : []),
    section("The generated code needs other dependencies", formatAdvice(report.dependencies)),
    report.diff ? `${report.diff}\n` : "",
    `${summary(report)}\n`,
  ].join("");
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : `${title}:\n${lines.map((line) => `  ${line}\n`).join("")}\n`;
}

function formatHeading(change: CapabilityChange): string {
  const subject = `${NOUNS[change.section]} ${change.name}${change.route ? ` (${change.route})` : ""}`;
  return `${SIGNS[change.change]} ${subject} ${change.change}: ${verdict(change)}`;
}

function formatDetail(detail: ChangeDetail): string {
  const { part, path, route, message } = detail;
  const subject = {
    capability: "",
    argument: path ? `argument ${path}` : "the input",
    reply: path ? `reply field ${path}` : "the reply",
    uses: `the call of ${route}${path ? `: ${path}` : ""}`,
  }[part];
  return `${verdict(detail).padEnd(9)} ${oneLine(`${subject} ${message}`)}`;
}

function formatAdvice({ packages, commands }: DependencyAdvice): string[] {
  return [
    ...packages.map(
      ({ name, needed, found }) =>
        `${name} ${needed} (package.json has ${oneLine(found ?? "none")})`,
    ),
    ...commands.map((command) => `Run: ${command}`),
  ];
}

function verdict({ breaking, risky }: Pick<ChangeDetail, "breaking" | "risky">): string {
  return [breaking && "breaking", risky && "risky"].filter(Boolean).join(", ") || "safe";
}

function summary({ status, files, changes }: GenerateReport): string {
  const totals = (["breaking", "risky"] as const).map((kind) => {
    const total = changes.filter((change) => change[kind]).length;
    return total > 0
      ? ` ${counted(total, "capability has", "capabilities have")} ${kind} changes.`
      : "";
  });
  if (status === "unchanged") return `Up to date.${totals.join("")}`;
  const count = counted(files.length, "file");
  return status === "written"
    ? `Changed ${count}.${totals.join("")}`
    : `${count} would change.${totals.join("")} Nothing was written.`;
}

/** Past this many changed lines, finding the shortest diff takes longer than it is worth. */
const MOST_EDITS = 4000;

/** A unified diff. It leaves out the lock and the snapshot, which repeat the rest at length. */
export function diffOf(changes: FileChange[]): string {
  return changes
    .filter(
      ({ path, edited, converted }) => edited || (!converted && path !== LOCK && !isSnapshot(path)),
    )
    .map(({ path, before, after }) => {
      const from = before === undefined ? "/dev/null" : `a/${path}`;
      const to = after === undefined ? "/dev/null" : `b/${path}`;
      return patch(from, to, text(before), text(after));
    })
    .join("");
}

function patch(from: string, to: string, before: string, after: string): string {
  const options = { context: 3, maxEditLength: MOST_EDITS, headerOptions: FILE_HEADERS_ONLY };
  const shortest =
    before && after && createTwoFilesPatch(from, to, before, after, undefined, undefined, options);
  if (shortest) return shortest;
  const [olds, nexts] = [linesOf(before), linesOf(after)];
  const span = (lines: string[]): string => `${Math.min(lines.length, 1)},${lines.length}`;
  const body = [...olds.map((line) => `-${line}\n`), ...nexts.map((line) => `+${line}\n`)].join("");
  return `--- ${from}\n+++ ${to}\n@@ -${span(olds)} +${span(nexts)} @@\n${body}`;
}

function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\n$/, "").split("\n");
}

function text(content: FileContent = ""): string {
  return Buffer.from(content).toString().replaceAll("\r\n", "\n");
}
