import { formatDiagnostics } from "../diagnostics/format.js";
import type { Server } from "../plan/server.js";
import { createProject } from "../project/create.js";
import {
  installDependencies,
  launchingPackageManager,
  type PackageManager,
} from "../project/install.js";
import type { ScaffoldOptions } from "../project/scaffold-options.js";
import { counted } from "../text/plural.js";
import { parseHeaders } from "./headers.js";
import { shellWord } from "./shell.js";

export interface CreateFlags extends Omit<
  ScaffoldOptions,
  "dir" | "cwd" | "headers" | "onProgress"
> {
  header?: string[];
  packageManager?: PackageManager;
  yes?: boolean;
  install: boolean;
  verbose?: boolean;
}

export async function run(dir: string, flags: CreateFlags): Promise<number> {
  const packageManager = flags.packageManager ?? launchingPackageManager();
  const progress = (step: string): void => {
    process.stderr.write(`${step}...\n`);
  };
  const { root, server, diagnostics } = await createProject({
    ...flags,
    dir,
    packageManager,
    headers: parseHeaders(flags.header),
    onProgress: progress,
  });
  process.stderr.write(formatDiagnostics(diagnostics, flags));
  if (flags.install) {
    progress(`Installing with ${packageManager}`);
    await installDependencies(root, packageManager);
  }

  const steps = [
    ...(root === process.cwd() ? [] : [`cd ${shellWord(dir)}`]),
    ...(flags.install ? [] : [`${packageManager} install`]),
    `${packageManager} run test`,
    `${packageManager} run build`,
    "mcpkiln list",
  ];
  process.stdout.write(
    `Created ${dir} with ${capabilityCounts(server)}.\n\nNext:\n${steps.map((step) => `  ${step}\n`).join("")}`,
  );
  return 0;
}

function capabilityCounts({ tools, resources, prompts }: Server): string {
  return `${counted(tools.length, "tool")}, ${counted(resources.length, "resource")} and ${counted(prompts.length, "prompt")}`;
}
