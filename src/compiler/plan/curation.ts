import type { ApiOperation } from "../api/api.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { JsonObject } from "../../base/json.js";
import { groupBy } from "../../base/order.js";
import { someOf } from "../../base/plural.js";
import { isClearWrite } from "./effects/effects.js";
import type { Section } from "./server.js";

/** The settings that a spec's own extensions give to a new entry. */
export function draftCuration(operation: ApiOperation, section: Section): JsonObject {
  const { readOnly, destructive, idempotent, ...shared } = operation.curation?.settings ?? {};
  if (section !== "tools") return shared;
  // Only loosenings are written down, and a hint must not get a write past MCP_READ_ONLY.
  const reads = readOnly === true && destructive !== true && !isClearWrite(operation);
  return {
    ...shared,
    ...(reads && { readOnly }),
    ...(destructive === false && { destructive }),
    ...(idempotent === true && { idempotent }),
  };
}

/** Says which extensions decided what is hidden, and what is named or described. */
export function reportCuration(
  skipped: readonly ApiOperation[],
  exposed: readonly ApiOperation[],
  report: Report,
): void {
  const routesOf = (operations: ApiOperation[]): string => someOf(operations.map((it) => it.route));
  const hidden = skipped.filter(({ curation }) => curation?.hiddenBy);
  for (const [extension, operations] of groupBy(hidden, (it) => it.curation?.hiddenBy ?? "")) {
    report({
      severity: "info",
      code: "curated-skip",
      message: `Put under skip, as ${extension} in the spec asks: ${routesOf(operations)}.`,
      fix: "To expose one, move it to tools in mcp.yaml.",
    });
  }
  const described = exposed.filter(({ curation }) => curation?.sources.length);
  if (described.length === 0) return;
  const extensions = new Set(described.flatMap(({ curation }) => curation?.sources ?? []));
  report({
    severity: "info",
    code: "curated-entry",
    message: `Took names, descriptions and hints from ${[...extensions].join(" and ")}: ${routesOf(described)}.`,
    fix: "They are in mcp.yaml now, and are yours to change.",
  });
}
