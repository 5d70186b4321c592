import { type Command, Option } from "commander";
import { repeated, runs } from "../flags.js";

const ARGS = ["--args <json>", "a JSON object, @file, or @- for stdin"] as const;

export function declareClient(program: Command): void {
  const list = program
    .command("list")
    .description("List a server's tools, resources and prompts.")
    .addOption(new Option("--all", "list every tool, even in search mode").conflicts("url"));
  runs(withServerOptions(list), async () => ({ run: (await import("./run.js")).list }));

  const call = program
    .command("call")
    .description("Call a tool.")
    .argument("<tool>")
    .option(...ARGS);
  runs(withServerOptions(call), async () => ({ run: (await import("./run.js")).call }));

  const read = program
    .command("read")
    .description("Read a resource.")
    .argument("<uri>", "a URI, or a URI template to fill from --args")
    .option(...ARGS);
  runs(withServerOptions(read), async () => ({ run: (await import("./run.js")).read }));

  const prompt = program
    .command("prompt")
    .description("Get a prompt's messages.")
    .argument("<name>")
    .option(...ARGS);
  runs(withServerOptions(prompt), async () => ({ run: (await import("./run.js")).prompt }));
}

function withServerOptions(command: Command): Command {
  return command
    .option("--dir <dir>", "the project (default: this folder)")
    .addOption(new Option("--url <url>", "a running server's HTTP endpoint").conflicts("dir"))
    .option("--header <header>", '"Name: value" to send to --url; repeats', repeated)
    .option("--json", "print the whole result as JSON")
    .option("--trace", "show the JSON-RPC exchange on stderr");
}
