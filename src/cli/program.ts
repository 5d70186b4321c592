import { Command, Option } from "commander";
import { PACKAGE_MANAGERS } from "../project/install.js";
import { PRESET_NAMES } from "../spring/presets.js";
import { VERSION } from "../version.js";

/** A command's file. It loads only when the command runs, so that no command pays for another. */
type Loader = () => Promise<{ run: (...args: never[]) => Promise<number> }>;

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function mcpkilnProgram(): Command {
  const program = configured("mcpkiln").description(
    "Turn an OpenAPI spec, a Spring service or a manifest into a typed, tested MCP server.",
  );
  declareCreate(program.command("create"));
  declareGenerate(program.command("generate"));
  declareOpenApi(program.command("openapi"));
  return program;
}

export function createProgram(): Command {
  return declareCreate(configured("create-mcpkiln"));
}

function configured(name: string): Command {
  return new Command(name)
    .version(VERSION)
    .option("--debug", "show stack traces")
    .showHelpAfterError("(--help shows the usage)")
    .exitOverride();
}

function declareCreate(command: Command): Command {
  command
    .description("Make a new project.")
    .argument("<dir>", "a new or empty folder")
    .option("--from <source>", "a spec file or URL, a running service, Spring source or a manifest")
    .option("--name <name>", "the server's name (default: the folder's)")
    .option("--base-url <url>", "where the API answers, with any base path")
    .option("--include <selector>", "expose only these operations; repeats", repeated)
    .option("--exclude <selector>", "leave these operations out; repeats", repeated)
    .option("--resource <selector>", "expose these reads as resources; repeats", repeated)
    .option("--prompt <selector>", "expose these reads as prompts; repeats", repeated)
    .option("--prefix <word>", "put this before every name")
    .addOption(envelopeOption())
    .option("--group <name>", "one application or spec group of the source")
    .option("--deploy", "add a Dockerfile and a Kubernetes Deployment")
    .addOption(
      new Option("--package-manager <name>", "(default: the one that started this)").choices(
        PACKAGE_MANAGERS,
      ),
    )
    .option("-y, --yes", "ask nothing")
    .option("--no-install", "do not install dependencies")
    .addHelpText(
      "after",
      `
A selector is tag:pets, "GET /pets/**", /admin/** or an operationId.

Examples:
  mcpkiln create hello --yes
  mcpkiln create pets --from petstore.yaml --exclude tag:admin --yes
  mcpkiln create claims --from http://localhost:8080/claims --envelope ruoyi --yes`,
    );
  return runs(readsSource(command), () => import("./create.js"));
}

function declareGenerate(command: Command): void {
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
    .option("--source <source>", "read this instead of api.source, for this run")
    .addOption(
      new Option("--fail-on <kind>", "write nothing, and exit 1, on such a change").choices([
        "breaking",
      ]),
    )
    .option("--json", "print the report as JSON");
  runs(readsSource(command), () => import("./generate.js"));
}

function declareOpenApi(command: Command): void {
  command
    .description("Print any source as one OpenAPI 3.1 document, with its repairs.")
    .argument("<source>", "a spec file or URL, a running service or Spring source")
    .option("--out <file>", "write it here instead of stdout")
    .option("--group <name>", "one application or spec group of the source")
    .addOption(envelopeOption());
  runs(readsSource(command), () => import("./openapi.js"));
}

function envelopeOption(): Option {
  return new Option("--envelope <preset>", "the scaffold that wraps the service's replies").choices(
    PRESET_NAMES,
  );
}

function readsSource(command: Command): Command {
  return command
    .option(
      "--header <header>",
      '"Name: value" to fetch the source with; never stored; repeats',
      repeated,
    )
    .option("--allow-remote-refs", "follow a $ref to another origin")
    .option("--verbose", "list every warning");
}

function runs(command: Command, load: Loader): Command {
  return command.action(async (...args: unknown[]) => {
    const { run } = await load();
    process.exitCode = await run(...(args.slice(0, -1) as never[]));
  });
}
