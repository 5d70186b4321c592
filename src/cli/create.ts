import {
  launchingPackageManager,
  type PackageManager,
} from "../commands/project/package-manager.js";
import { type ApiFlags, apiOptionsOf } from "./api-flags.js";
import { parseHeaders } from "./headers.js";
import { nextSteps } from "../commands/create/next-steps.js";
import { canAsk } from "../commands/terminal.js";
import { UsageError } from "../compiler/diagnostics/diagnostic.js";
import type { ApiOptions, CreateOptions } from "../commands/create/options.js";
import { createAndInstall } from "../commands/create/create.js";

export interface CreateFlags
  extends
    Omit<
      CreateOptions,
      keyof ApiOptions | "dir" | "cwd" | "headers" | "onProgress" | "packageManager"
    >,
    ApiFlags {
  header?: string[];
  packageManager?: PackageManager;
  yes?: boolean;
}

export async function run(dir: string | undefined, flags: CreateFlags): Promise<number> {
  const { header, yes, packageManager = launchingPackageManager(), ...rest } = flags;
  const { from, overlay, baseUrl, group, envelope, envelopeSuccess, ...others } = rest;
  const apis = apiOptionsOf({ from, overlay, baseUrl, group, envelope, envelopeSuccess });
  const given = { ...others, ...apis, packageManager, headers: parseHeaders(header) };
  if (!yes && canAsk()) {
    const { runGenerator } = await import("../commands/wizard/environment.js");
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
