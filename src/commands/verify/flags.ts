import type { Command } from "commander";
import { repeated, runs } from "../flags.js";

export function declareVerify(command: Command): void {
  command
    .description("Try the server's reads on its real API, and report what differs from its spec.")
    .argument("[dir]", "the project (default: this folder)")
    .option("--set <name=value>", "a value for arguments of that name; repeats", repeated)
    .option("--include <selector>", "try only these operations or tools; repeats", repeated)
    .option("--max-requests <n>", "the most requests to send (default: 2000)")
    .option(
      "--writes <selector>",
      "also try these writes, on records made for it; repeats",
      repeated,
    )
    .option("--fix", "write what was proved into mcp.yaml or an overlay, and regenerate")
    .option("--json", "print the report as JSON")
    .option("--junit <file>", "write a JUnit report")
    .option("--html <file>", "write the report as one web page");
  runs(command, () => import("./command.js"), { ok: false });
}
