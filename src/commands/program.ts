import { Command, CommanderError } from "commander";
import { Cancelled, KilnError, UsageError } from "../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../compiler/diagnostics/format.js";
import { VERSION } from "../version.js";
import { declareAdd } from "./add/flags.js";
import { declareClient } from "./client/flags.js";
import { declareConnect } from "./connect/flags.js";
import { declareCreate, refuseFlagsKeptByNpm } from "./create/flags.js";
import { declareEval } from "./eval/flags.js";
import { refuseRepeats } from "./flags.js";
import { declareGenerate } from "./generate/flags.js";
import { declareLint } from "./lint/flags.js";
import { declareOpenApi } from "./openapi/flags.js";
import { declarePack } from "./pack/flags.js";
import { declareVerify } from "./verify/flags.js";

export function mcpkilnProgram(): Command {
  const program = configured("mcpkiln").description(
    "Turn an OpenAPI spec, a Spring service or a manifest into a typed, tested MCP server.",
  );
  declareCreate(program.command("create"));
  declareGenerate(program.command("generate"));
  declareAdd(program.command("add"));
  declareLint(program.command("lint"));
  declareVerify(program.command("verify"));
  declareOpenApi(program.command("openapi"));
  declareClient(program);
  declareConnect(program.command("connect"));
  declarePack(program.command("pack"));
  declareEval(program.command("eval"));
  program.commands.forEach(refuseRepeats);
  return program;
}

export function createProgram(): Command {
  return refuseFlagsKeptByNpm(refuseRepeats(declareCreate(configured("create-mcpkiln"))));
}

function configured(name: string): Command {
  return new Command(name)
    .version(VERSION)
    .option("--debug", "show stack traces")
    .showHelpAfterError("(--help shows the usage)")
    .exitOverride();
}

const BAD_INPUT = 1;
const WRONG_USAGE = 2;
const INTERRUPTED = 130;

/** Runs a program, and turns whatever it throws into a message and an exit status. */
export async function main(program: Command): Promise<void> {
  // A reader such as `head` may leave early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });
  try {
    await program.parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
      return;
    }
    if (error instanceof Cancelled) {
      process.stderr.write("Cancelled. Nothing was changed.\n");
      process.exitCode = INTERRUPTED;
      return;
    }
    process.stderr.write(explain(error));
    if (process.argv.includes("--debug")) console.error(error);
    process.exitCode = error instanceof UsageError ? WRONG_USAGE : BAD_INPUT;
  }
}

function explain(error: unknown): string {
  if (error instanceof KilnError)
    return formatDiagnostics(error.diagnostics, { verbose: process.argv.includes("--verbose") });
  const message = error instanceof Error ? error.message : String(error);
  const fix = "This may be a fault in mcpkiln. --debug shows where it arose.";
  return formatDiagnostics([{ severity: "error", code: "internal", message, fix }]);
}
