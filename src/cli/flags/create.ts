import { type Command, Option } from "commander";
import { PRESET_NAMES } from "../../spring/dialect/presets.js";
import { TEMPLATES } from "../../commands/create/templates.js";
import { PACKAGE_MANAGERS } from "../../commands/project/package-manager.js";
import { withSourceOptions, repeated, runs } from "./shared.js";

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
      new Option("--template <name>", "a starter to make in place of a source").choices(
        Object.keys(TEMPLATES),
      ),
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
    .option("--deploy", "add a Dockerfile and a Kubernetes Deployment")
    .addOption(
      new Option("--ci <host>", "add a CI file that checks for drift").choices([
        "github",
        "gitlab",
      ]),
    )
    .addOption(
      new Option("--package-manager <name>", "(default: the one that started this)").choices(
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
  return runs(withSourceOptions(command), () => import("../create.js"));
}
