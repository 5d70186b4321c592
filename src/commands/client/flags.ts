import { type Command, Option } from "commander";
import { repeated, runs } from "../flags.js";

const REQUESTS = [
  ["call", "Call a tool.", "<tool>"],
  ["read", "Read a resource.", "<uri>", "a URI, or a URI template to fill from --args"],
  ["prompt", "Get a prompt's messages.", "<name>"],
] as const;

export function declareClient(program: Command): void {
  const list = program
    .command("list")
    .description("List a server's tools, resources and prompts.")
    .addOption(new Option("--all", "list every tool, even in search mode").conflicts("url"));
  runs(withServerOptions(list), async () => ({ run: (await import("./run.js")).list }));

  for (const [name, description, argument, meaning] of REQUESTS) {
    const command = program
      .command(name)
      .description(description)
      .argument(argument, meaning)
      .option("--args <json>", "a JSON object, @file, or @- for stdin");
    runs(withServerOptions(command), async () => ({ run: (await import("./run.js"))[name] }));
  }
}

function withServerOptions(command: Command): Command {
  return command
    .option("--dir <dir>", "the project (default: this folder)")
    .addOption(new Option("--url <url>", "a running server's HTTP endpoint").conflicts("dir"))
    .option("--header <header>", '"Name: value" to send to --url; repeats', repeated)
    .option("--json", "print the whole result as JSON")
    .option("--trace", "show the JSON-RPC exchange on stderr");
}
