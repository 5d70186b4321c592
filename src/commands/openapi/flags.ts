import type { Command } from "commander";
import { PRESET_NAMES } from "../../compiler/dialects/names.js";
import { oneOf, repeated, runs, withSourceOptions } from "../flags.js";

export function declareOpenApi(command: Command): void {
  command
    .description("Print any source as one OpenAPI 3.1 document, with its repairs.")
    .argument("<source>", "a spec file or URL, a running service or Spring source")
    .option("--out <file>", "write it here instead of stdout")
    .option("--group <name>", "one application or spec group of the source")
    .option("--overlay <file>", "apply an OpenAPI Overlay; repeats", repeated)
    .addOption(
      oneOf("--envelope <preset>", "the scaffold that wraps the service's replies", PRESET_NAMES),
    );
  runs(withSourceOptions(command), () => import("./run.js"));
}
