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
export interface Remark extends Omit<Finding, "location" | "capability"> {
  /** Keys into the manifest. The nearest that exists gives the line. */
  at: string[];
}

export type Locate = (path: string[]) => Location;

export type Rule = (server: Server) => Iterable<Remark>;

/** A remark on one entry of the manifest, or on one of its keys. It is a warning unless it says otherwise. */
export function about(
  { name }: CapabilityPlan,
  remark: Pick<Remark, "code" | "message" | "fix"> & Partial<Pick<Remark, "severity" | "at">>,
  section: Section = "tools",
): Remark {
  return {
    severity: "warning",
    ...remark,
    message: `${name} ${remark.message}`,
    at: [section, name, ...(remark.at ?? [])],
  };
}

/** The server's own tools that `tools/list` shows by default. */
export function listedTools({ tools, toolMode }: Server): ToolPlan[] {
  return toolMode === "list" ? tools : tools.filter(({ pinned }) => pinned);
}

/** Where the manifest describes one of a tool's arguments. */
export function argumentKey({ operation }: ToolPlan): "args" | "input" {
  return operation ? "args" : "input";
}

const MOST_NAMED = 5;

export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}

export function figure(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}
