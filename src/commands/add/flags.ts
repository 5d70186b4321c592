import { Argument, type Command, Option } from "commander";
import { repeated, runs, withSourceOptions } from "../flags.js";

export function declareAdd(command: Command): void {
  command
    .description("Add a capability to mcp.yaml, with its handler and test.")
    .addArgument(new Argument("[kind]", "what to add").choices(["tool", "resource", "prompt"]))
    .argument("[name]", "in snake case, such as check_drug")
    .option("--dir <dir>", "the project (default: this folder)")
    .option("--description <text>", "what it is for, as the model reads it")
    .option("--operation <operation>", '"METHOD /path" or an operationId')
    .option("--handler", "wrap the operation in a handler")
    .option("--uses <operation>", "an operation that its handler may call; repeats", repeated)
    .option(
      "--input <field>",
      "an argument, as name, name:integer or name?:string; repeats",
      repeated,
    )
    .option("--read-only", "it changes nothing")
    .option("--uri <uri>", "a resource's URI or URI template")
    .addOption(
      new Option("--file <path>", "a resource's file in the project").conflicts([
        "operation",
        "text",
      ]),
    )
    .addOption(new Option("--text <text>", "a resource's fixed text").conflicts("operation"))
    .option("--template <text>", "a prompt's Handlebars template")
    .option("--offline", "read the snapshot instead of the source")
    .option("-y, --yes", "ask nothing")
    .addHelpText(
      "after",
      `
Examples:
  mcpkiln add tool check_drug --input drug --uses "GET /drugs/{code}" --read-only
  mcpkiln add resource policy --operation getPolicy --uri "policy://{policyNo}"
  mcpkiln add prompt explain --template "Explain {{topic}} in plain words."`,
    );
  runs(withSourceOptions(command), () => import("./add.js"));
}
