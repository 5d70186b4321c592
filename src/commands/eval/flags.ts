import { type Command, Option } from "commander";
import { oneOf, runs } from "../flags.js";

export function declareEval(command: Command): void {
  command
    .description("Check that a model picks the right tools for the requests in evals.yaml.")
    .argument("[dir]", "the project (default: this folder)")
    .option("--model <name>", "the model to ask")
    .addOption(
      oneOf("--provider <api>", "the API that it speaks (default: openai)", [
        "openai",
        "anthropic",
      ]),
    )
    .option("--model-url <url>", "its address (default: OPENAI_BASE_URL or ANTHROPIC_BASE_URL)")
    .option("--repeat <times>", "attempts for each case (default: 1)")
    .option("--real-api", "call the real API in place of the project's mock")
    .option("--allow-writes", "make and confirm writes that the mock would not take")
    .addOption(
      new Option(
        "--search-only",
        "use no model: each case's tools must be among search's first five",
      ).conflicts(["model", "repeat", "realApi", "allowWrites"]),
    )
    .option("--file <path>", "the cases (default: evals.yaml in the project)")
    .option("--save <file>", "write the report there, as JSON")
    .option("--compare <file>", "show how each case differs from a saved run")
    .option("--json", "print the report as JSON");
  runs(command, () => import("./eval.js"), { ok: false });
}
