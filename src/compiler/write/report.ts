import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Section } from "../plan/server.js";
import { oneLine } from "../../base/line.js";
import { counted } from "../../base/plural.js";
import type { FileChange } from "./changes.js";
import type { DependencyAdvice } from "./dependencies.js";
import type { CapabilityChange, Detail } from "../diff/compare.js";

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
  /** Since the last run. Empty when there is no lock to compare with. */
  changes: CapabilityChange[];
  /** Operations that the manifest neither names nor skips. They are not exposed. */
  unassigned: { route: string; operationId?: string; summary?: string; tags: string[] }[];
  manifestEdits: ManifestEdit[];
  handlers: { affected: string[]; orphaned: string[] };
  files: Pick<FileChange, "path" | "action" | "owner" | "edited">[];
  dependencies: DependencyAdvice;
  /** Where `--force` saved the edited files. */
  backup?: string;
  /** With `--dry-run`. */
  diff?: string;
  diagnostics: Diagnostic[];
}

const MOST_SAFE_DETAILS = 12;
const MOST_FILES = 30;
const SIGNS = { added: "+", removed: "-", changed: "~" };
const NOUNS = { tools: "tool", resources: "resource", prompts: "prompt", server: "server" };

/** The report for people. Diagnostics are not in it. Nothing that is breaking is ever cut. */
export function formatReport(report: GenerateReport, options: { verbose?: boolean } = {}): string {
  const cut = (lines: string[], limit: number): string[] =>
    options.verbose || lines.length <= limit + 1
      ? lines
      : [...lines.slice(0, limit), `and ${lines.length - limit} more (--verbose lists them)`];
  const changes = report.changes.flatMap((change) => {
    const details = (breaking: boolean): string[] =>
      change.details.filter((detail) => detail.breaking === breaking).map(formatDetail);
    const lines = [...details(true), ...cut(details(false), MOST_SAFE_DETAILS)];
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
    section("Edited files were first copied to", report.backup ? [report.backup] : []),
    section("The generated code needs other dependencies", formatAdvice(report.dependencies)),
    report.diff ? `${report.diff}\n` : "",
    `${summary(report)}\n`,
  ].join("");
}

function section(title: string, lines: string[]): string {
  return lines.length === 0 ? "" : `${title}:\n${lines.map((line) => `  ${line}\n`).join("")}\n`;
}

function formatHeading({
  section: where,
  name,
  change,
  breaking,
  route,
}: CapabilityChange): string {
  const subject = `${NOUNS[where]} ${name}${route ? ` (${route})` : ""}`;
  return `${SIGNS[change]} ${subject} ${change}: ${verdict(breaking)}`;
}

function formatDetail({ part, path, route, breaking, message }: Detail): string {
  const subject = {
    capability: "",
    argument: path ? `argument ${path}` : "the input",
    reply: path ? `reply field ${path}` : "the reply",
    uses: `the handler's call of ${route}${path ? `: ${path}` : ""}`,
  }[part];
  return `${verdict(breaking).padEnd(9)} ${oneLine(`${subject} ${message}`)}`;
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

function verdict(breaking: boolean): string {
  return breaking ? "breaking" : "safe";
}

function summary({ status, files, changes }: GenerateReport): string {
  if (status === "unchanged") return "Up to date.";
  const count = counted(files.length, "file");
  const broken = changes.filter(({ breaking }) => breaking).length;
  const risk =
    broken > 0
      ? ` ${counted(broken, "capability has", "capabilities have")} breaking changes.`
      : "";
  return status === "written"
    ? `Changed ${count}.${risk}`
    : `${count} would change.${risk} Nothing was written.`;
}
