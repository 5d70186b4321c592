import { Command } from "commander";
import { VERSION } from "../version.js";
import { declareClient, declareConnect } from "./flags/client.js";
import { declareCreate } from "./flags/create.js";
import { declareAdd, declareGenerate, declareLint, declareOpenApi } from "./flags/project.js";
import { refuseRepeats } from "./flags/shared.js";
import { declareEval } from "./flags/eval.js";
import { declarePack } from "./flags/pack.js";
import { refuseFlagsKeptByNpm } from "./flags/npm-create.js";

export function mcpkilnProgram(): Command {
  const program = configured("mcpkiln").description(
    "Turn an OpenAPI spec, a Spring service or a manifest into a typed, tested MCP server.",
  );
  declareCreate(program.command("create"));
  declareGenerate(program.command("generate"));
  declareAdd(program.command("add"));
  declareLint(program.command("lint"));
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
