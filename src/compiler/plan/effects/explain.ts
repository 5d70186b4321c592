import type { ApiOperation } from "../../api/api.js";
import type { Report } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../../base/plural.js";
import { draftEffects, judge } from "./effects.js";

/** Why a tool counts as a read or as a write, for the people who review the server. */
export function explainEffect(
  stated: boolean | undefined,
  readOnly: boolean,
  own: ApiOperation | undefined,
  uses: readonly ApiOperation[],
): string {
  const judged = own && judge(own);
  if (stated !== undefined) {
    return judged?.reads === stated ? `mcp.yaml says so, and ${judged.reason}` : "mcp.yaml says so";
  }
  if (judged && judged.reads === readOnly) return judged.reason;
  if (judged && own.method === "POST")
    return `it is a POST without readOnly in mcp.yaml, though ${judged.reason}`;
  const write = uses.find((each) => !judge(each).reads);
  return write ? `its handler uses ${write.route}` : "mcp.yaml does not say that it only reads";
}

/** Tells whoever creates a server which effects were inferred, and which are only assumed. */
export function reportEffects(exposed: ApiOperation[], report: Report): void {
  const routes = (test: (operation: ApiOperation) => boolean): string[] =>
    exposed.filter(test).map(({ route }) => route);
  const queries = routes((each) => draftEffects(each).readOnly === true);
  const unsure = routes((each) => judge(each).basis === "none");
  if (queries.length > 0) {
    report({
      severity: "info",
      code: "inferred-reads",
      message: `mcp.yaml has \`readOnly: true\` for POSTs that only query: ${someOf(queries)}.`,
      fix: "src/generated/README.md gives the reason for each. Remove the line from any that writes.",
    });
  }
  if (unsure.length > 0) {
    report({
      severity: "info",
      code: "unknown-effect",
      message: `Nothing but the method shows that these only read: ${someOf(unsure)}.`,
      fix: "Set `readOnly: false` on any that changes something. `mcpkiln lint` lists them all.",
    });
  }
}
