import type { Command } from "commander";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { PRESET_NAMES } from "../../compiler/dialects/names.js";
import { oneOf, repeated, runs, withSourceOptions } from "../flags.js";
import { PACKAGE_MANAGERS } from "../project/package-manager.js";
import { TEMPLATES } from "./options.js";

export function declareCreate(command: Command): Command {
  command
    .description("Make a new project. In a terminal, it asks for what the flags leave open.")
    .argument("[dir]", "a new or empty folder")
    .option(
      "--from <source>",
      "a spec file or URL, a running service, Spring source or a manifest; repeats as name=source",
      repeated,
    )
    .option(
      "--overlay <file>",
      "apply an OpenAPI Overlay, now and at each generate; repeats",
      repeated,
    )
    .addOption(
      oneOf("--template <name>", "a starter to make in place of a source", Object.keys(TEMPLATES)),
    )
    .option("--name <name>", "the server's name (default: the folder's)")
    .option("--base-url <url>", "where the API answers, with any base path", repeated)
    .option("--include <selector>", "expose only these operations; repeats", repeated)
    .option("--exclude <selector>", "leave these operations out; repeats", repeated)
    .option("--resource <selector>", "expose these reads as resources; repeats", repeated)
    .option("--prompt <selector>", "expose these reads as prompts; repeats", repeated)
    .option("--prefix <word>", "put this before every name")
    .option(
      "--envelope <preset>",
      `the scaffold that wraps the service's replies: ${PRESET_NAMES.join(", ")}`,
      repeated,
    )
    .option(
      "--envelope-success <codes>",
      "what means success in an envelope that no preset fits, such as 0 or 0,200",
      repeated,
    )
    .option("--group <name>", "one application or spec group of the source", repeated)
    .option("--per-user", "over HTTP, have each user sign in with their own account at the API")
    .option("--deploy", "add a Dockerfile and a Kubernetes Deployment")
    .addOption(oneOf("--ci <host>", "add a CI file that checks for drift", ["github", "gitlab"]))
    .addOption(
      oneOf(
        "--package-manager <name>",
        "(default: the workspace's, or what started this)",
        PACKAGE_MANAGERS,
      ),
    )
    .option("--git", "make the project a git repository")
    .option("--connect <host>", "build the server, and add it to this host")
    .option("-y, --yes", "ask nothing")
    .option("--no-install", "do not install dependencies")
    .addHelpText(
      "after",
      `
A selector is tag:pets, "GET /pets/**", /admin/** or an operationId.
With several APIs, put a name first: --base-url policy=<url>, --include "policy tag:claims".

Examples:
  mcpkiln create hello --yes
  mcpkiln create pets --from petstore.yaml --exclude tag:admin --yes
  mcpkiln create claims --from http://localhost:8080/claims --envelope ruoyi --yes
  mcpkiln create desk --from policy=../policy --from payment=payment.json --yes`,
    );
  return runs(withSourceOptions(command), () => import("./run.js"));
}

/** npm has settings of these names, so finding one proves nothing. */
const NPM_SETTINGS = new Set(["include", "prefix", "yes", "verbose", "debug", "version"]);

/**
 * Without `--`, `npm create` keeps the flags for itself and passes their values on as arguments.
 * It leaves each such flag in the environment, which is how this is detected.
 */
export function refuseFlagsKeptByNpm(command: Command): Command {
  const { env } = process;
  if (!["init", "create", "exec"].includes(env.npm_command ?? "")) return command;
  const kept = command.options.filter((option) => {
    const name = option.name().replace(/^no-/, "");
    return !NPM_SETTINGS.has(name) && `npm_config_${name.replaceAll("-", "_")}` in env;
  });
  return command.allowExcessArguments().hook("preAction", ({ args }) => {
    if (kept.length === 0 && args.length <= 1) return;
    const flags = kept.map(({ long }) => long).join(", ");
    throw new UsageError(
      flags
        ? `npm kept ${flags} for itself instead of passing it on.`
        : "There is more than one argument. npm may have kept a flag and passed on only its value.",
      "Put -- before the flags: <dir> -- --from <source>",
    );
  });
}
