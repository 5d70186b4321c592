import type { Servers } from "../setup/servers.js";
import type { Specs } from "../setup/specs.js";

export const SUBJECTS = {
  ours: "mcpkiln",
  generator: "openapi-mcp-generator",
  proxy: "@ivotoby",
  fastmcp: "FastMCP",
  floor: "Floor",
};

export type Subject = keyof typeof SUBJECTS;

export interface Row {
  label: string;
  unit: "ms" | "s" | "MB" | "tokens" | "calls/s" | "times";
  values: Partial<Record<Subject, number>>;
  /** The most that ours may be: as a `ratio` to openapi-mcp-generator's, or as a `value`. */
  target?: { ratio: number } | { value: number };
  charted?: boolean;
}

export interface Bench {
  specs: Specs;
  servers: Servers;
  mockUrl: string;
  /** Overrides a measure's own number of rounds. */
  rounds: number | undefined;
}

export type Measure = (bench: Bench) => Promise<Row[]>;
