import { KilnError } from "../diagnostics/diagnostic.js";

/** The source holds several applications. The wizard catches this to ask which one. */
export class GroupRequiredError extends KilnError {
  readonly groups: readonly string[];

  constructor(source: string, groups: readonly string[]) {
    super([
      {
        severity: "error",
        code: "group-required",
        message: `This source holds ${groups.length} applications, and one server wraps one: ${groups.join(", ")}.`,
        fix: `Choose one with --group, or api.group in mcp.yaml. For example: --group ${groups[0]}`,
        location: { file: source },
      },
    ]);
    this.groups = groups;
  }
}
