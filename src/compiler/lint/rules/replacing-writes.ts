import type { Server } from "../../plan/server.js";
import { about, type RawFinding } from "../finding.js";

export function* checkReplacingWrites({ tools }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    if (tool.matchingRead === undefined) continue;
    yield about(tool, {
      // Only the service knows whether it keeps a field that is left out.
      severity: "info",
      code: "replacing-write",
      message: "may replace the whole record, and so wipe each field that the model leaves out.",
      fix: `Add \`mergeFrom: ${tool.matchingRead}\`, which reads the record and changes only what is given.`,
    });
  }
}
