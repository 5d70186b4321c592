import type { Command } from "commander";
import { runs, withSourceOptions } from "../flags.js";

export function declareLint(command: Command): void {
  command
    .description("Judge the server as hosts and models see it.")
    .argument("[dir]", "the project (default: this folder)")
    .option("--json", "print the findings as JSON")
    .option("--strict", "exit 1 on a warning")
    .option("--offline", "read the snapshot instead of the source");
  runs(withSourceOptions(command), () => import("./lint.js"), { ok: false });
}
