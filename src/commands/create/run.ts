import { kebabCase } from "../../base/case.js";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { PRESET_NAMES } from "../../compiler/dialects/names.js";
import { splitApiName } from "../project/project-api.js";
import { canAsk } from "../terminal.js";
import { createAndInstall } from "./create.js";
import { nextSteps } from "./next-steps.js";
import type { ApiOptions, CreateOptions, ScaffoldOptions } from "./options.js";

interface CreateFlags
  extends Omit<CreateOptions, keyof ApiOptions | "dir" | "cwd" | "onProgress">, ApiFlags {
  yes?: boolean;
}

export async function run(dir: string | undefined, flags: CreateFlags): Promise<number> {
  const { yes, ...rest } = flags;
  const { from, overlay, baseUrl, group, envelope, envelopeSuccess, ...others } = rest;
  const apis = apiOptionsOf({ from, overlay, baseUrl, group, envelope, envelopeSuccess });
  const given = { ...others, ...apis };
  if (!yes && canAsk()) {
    const { runGenerator } = await import("../yeoman.js");
    await runGenerator("app", { ...given, dir });
    return 0;
  }
  if (!dir) {
    throw new UsageError(
      "The project's folder is missing.",
      "Name it, as in `create my-server`. Only a terminal without --yes is asked for it.",
    );
  }
  const options = { ...given, dir };
  process.stdout.write(nextSteps(await createAndInstall(options), options));
  return 0;
}

const SINGLE = ["from", "baseUrl", "group", "envelope", "envelopeSuccess"] as const;

/** The flags that describe an API. Each value may start with an API's name, as in `policy=../policy`. */
type ApiFlags = Partial<Record<(typeof SINGLE)[number] | "overlay", string[]>>;

/** Sorts the flags by the API that they are for. */
function apiOptionsOf(flags: ApiFlags): ApiOptions & Pick<ScaffoldOptions, "apis"> {
  const names = (flags.from ?? []).flatMap((text) => splitApiName(text)[0] ?? []);
  const apis = new Map<string | undefined, Record<string, string | string[]>>();
  for (const key of [...SINGLE, "overlay"] as const) {
    for (const text of flags[key] ?? []) {
      const flag = `--${kebabCase(key)}`;
      const [name, value] = names.length > 0 ? splitApiName(text) : [undefined, text];
      if (name !== undefined && !names.includes(name)) {
        throw new UsageError(
          `${flag} is given for "${name}", and no --from names that API.`,
          `The APIs are: ${names.join(", ")}.`,
        );
      }
      const options = apis.get(name) ?? {};
      apis.set(name, options);
      if (key in options && options[key] !== value) {
        throw new UsageError(
          `${flag} is given twice for one API.`,
          "For several APIs, name each: --from policy=<source> --from payment=<source>",
        );
      }
      if (key === "overlay") options.overlays = [options.overlays ?? [], value].flat();
      else options[key] = value;
      if (key === "envelope" && !PRESET_NAMES.some((preset) => preset === value)) {
        throw new UsageError(
          `There is no envelope preset named "${value}".`,
          `Allowed choices are ${PRESET_NAMES.join(", ")}.`,
        );
      }
      if (options.envelope && options.envelopeSuccess) {
        throw new UsageError(
          "--envelope-success cannot be used with --envelope.",
          "A preset already says what means success. Give one of the two.",
        );
      }
    }
  }
  const named = names.map((name) => [name, apis.get(name)]);
  return { ...apis.get(undefined), apis: named.length > 0 ? Object.fromEntries(named) : undefined };
}
