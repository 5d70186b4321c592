import type { Command } from "commander";
import { oneOf, runs } from "../flags.js";

export function declareConnect(command: Command): void {
  command
    .description("Print a host's configuration for this server, or merge it in.")
    .argument("<host>", "claude-code, claude-desktop, cursor, vscode, codex, gemini or opencode")
    .option("--write", "merge it into the host's file")
    .option("--dir <dir>", "the project (default: this folder)")
    .option("--url <url>", "connect over HTTP instead of starting the project")
    .option("--token-env <variable>", "the variable that holds the bearer token for --url")
    .option(
      "--host-confirms",
      "rely on this host's own approval, in place of the server's question",
    )
    .option("--name <name>", "the entry's name (default: the server's)")
    .addOption(
      oneOf("--scope <scope>", "which of the host's files (default: project)", ["project", "user"]),
    )
    .option("--file <path>", "use this file instead of the host's usual one");
  runs(command, () => import("./connect.js"));
}
