import { type Command, Option } from "commander";
import { oneOf, repeated, runs, withSourceOptions } from "../flags.js";

export function declareGenerate(command: Command): void {
  command
    .description("Bring the code in line with mcp.yaml and its source.")
    .argument("[dir]", "the project (default: this folder)")
    .addOption(
      new Option("--check", "write nothing, and exit 1 if the code is stale").conflicts([
        "adopt",
        "force",
        "watch",
      ]),
    )
    .option("--dry-run", "write nothing, and show the report and the diff")
    .option("--adopt", "add new operations to mcp.yaml, and follow those that moved")
    .addOption(
      new Option("--offline", "read the snapshot instead of the source").conflicts("source"),
    )
    .option("--force", "replace edited generated files, after saving a copy")
    .option("--watch", "regenerate on every change")
    .option(
      "--source <source>",
      "read this instead of api.source, for this run; repeats as name=source",
      repeated,
    )
    .addOption(
      oneOf("--fail-on <kind>", "write nothing, and exit 1, on such a change", [
        "breaking",
        "risky",
      ]),
    )
    .addOption(
      new Option("--since <revision>", "report the changes since this git revision").env(
        "MCPKILN_SINCE",
      ),
    )
    .option("--json", "print the report as JSON");
  runs(withSourceOptions(command), () => import("./run.js"), { ok: false, status: "failed" });
}
