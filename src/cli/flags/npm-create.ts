import type { Command } from "commander";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";

/** npm has settings of these names, so finding one proves nothing. */
const NPM_SETTINGS = new Set(["include", "prefix", "yes", "verbose", "debug", "version"]);

/**
 * Without `--`, `npm create` keeps the flags for itself and passes their values on as arguments.
 * It leaves each such flag in the environment, which is how this is detected.
 */
export function refuseFlagsKeptByNpm(command: Command, env = process.env): Command {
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
      "Put -- before the flags: npm create mcpkiln <dir> -- --from <source>",
    );
  });
}
