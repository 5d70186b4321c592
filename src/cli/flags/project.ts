import { Argument, type Command, Option } from "commander";
import { envelopeOption, withSourceOptions, repeated, runs } from "./shared.js";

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
      new Option("--fail-on <kind>", "write nothing, and exit 1, on such a change").choices([
        "breaking",
      ]),
    )
    .option("--json", "print the report as JSON");
  runs(withSourceOptions(command), () => import("../generate.js"));
}

export function declareLint(command: Command): void {
  command
    .description("Judge the server as hosts and models see it.")
    .argument("[dir]", "the project (default: this folder)")
    .option("--json", "print the findings as JSON")
    .option("--strict", "exit 1 on a warning")
    .option("--offline", "read the snapshot instead of the source");
  runs(withSourceOptions(command), () => import("../lint.js"));
}

export function declareOpenApi(command: Command): void {
  command
    .description("Print any source as one OpenAPI 3.1 document, with its repairs.")
    .argument("<source>", "a spec file or URL, a running service or Spring source")
    .option("--out <file>", "write it here instead of stdout")
    .option("--group <name>", "one application or spec group of the source")
    .option("--overlay <file>", "apply an OpenAPI Overlay; repeats", repeated)
    .addOption(envelopeOption());
  runs(withSourceOptions(command), () => import("../openapi.js"));
}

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
  runs(withSourceOptions(command), () => import("../add.js"));
}
