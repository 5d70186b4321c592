import type { ApiOptions, ScaffoldOptions } from "../commands/create/options.js";
import { splitApiName } from "../commands/project/project-api.js";
import { UsageError } from "../compiler/diagnostics/diagnostic.js";
import { PRESET_NAMES } from "../compiler/dialects/registry.js";
import { kebabCase } from "../base/case.js";

const SINGLE = ["from", "baseUrl", "group", "envelope", "envelopeSuccess"] as const;

/** The flags that describe an API. Each value may start with an API's name, as in `policy=../policy`. */
export type ApiFlags = Partial<Record<(typeof SINGLE)[number] | "overlay", string[]>>;

/** Sorts the flags by the API that they are for. */
export function apiOptionsOf(flags: ApiFlags): ApiOptions & Pick<ScaffoldOptions, "apis"> {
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
      if (key === "overlay") options.overlays = [options.overlays ?? [], value].flat();
      else if (key in options && options[key] !== value) throw givenTwice(flag);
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

function givenTwice(flag: string): UsageError {
  return new UsageError(
    `${flag} is given twice for one API.`,
    "For several APIs, name each: --from policy=<source> --from payment=<source>",
  );
}
