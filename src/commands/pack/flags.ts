import { Argument, type Command } from "commander";
import { runs } from "../flags.js";

export function declarePack(command: Command): void {
  command
    .description(
      "Pack the server for npm, for Claude Desktop or as a Worker. Nothing is published.",
    )
    .addArgument(new Argument("<form>").choices(["npm", "mcpb", "worker"]))
    .option("--dir <dir>", "the project (default: this folder)")
    .option("--out <dir>", "where to write (default: packed/<form> in the project)");
  runs(command, () => import("./pack.js"));
}
