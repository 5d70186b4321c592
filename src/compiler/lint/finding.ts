import type { Diagnostic, Location } from "../diagnostics/diagnostic.js";
import type { CapabilityPlan, Section, Server, ToolPlan } from "../plan/server.js";

export interface Finding extends Diagnostic {
  /** A warning fails `--strict`. A note may well be as the author wants it. */
  severity: "warning" | "info";
  fix: string;
  /** The tool, resource or prompt, unless the finding is about the whole server. */
  capability?: string;
}

/** A finding before its place is looked up. */
export interface RawFinding extends Omit<Finding, "location" | "capability"> {
  /** Keys into the manifest. The nearest that exists gives the line. */
  at: string[];
}

export type Locate = (path: string[]) => Location;

export type LintRule = (server: Server) => Iterable<RawFinding>;

type Said = Pick<RawFinding, "code" | "message" | "fix"> & Partial<RawFinding>;

/** A finding on one entry of the manifest, or on one of its keys. It is a warning by default. */
export function about(
  { name }: CapabilityPlan,
  finding: Said,
  section: Section = "tools",
): RawFinding {
  return {
    severity: "warning",
    ...finding,
    message: `${name} ${finding.message}`,
    at: [section, name, ...(finding.at ?? [])],
  };
}

/** A finding on the server as a whole. It is a warning by default. */
export function aboutServer(at: string[], finding: Omit<Said, "at">): RawFinding {
  return { severity: "warning", ...finding, at };
}

/** The server's own tools that `tools/list` shows by default. */
export function listedTools({ tools, toolMode }: Server): ToolPlan[] {
  return toolMode === "list" ? tools : tools.filter(({ pinned }) => pinned);
}

/** Where the manifest describes one of a tool's arguments. */
export function argumentKey({ operation }: ToolPlan): "args" | "input" {
  return operation ? "args" : "input";
}

export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
