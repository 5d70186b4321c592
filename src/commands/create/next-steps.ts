import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Created } from "./create.js";
import { counted } from "../../text/plural.js";
import { PACKAGE_ROOT } from "../../version.js";
import { lintSummary } from "../../lint/format.js";
import { shellQuote } from "../terminal.js";
import type { CreateOptions } from "./options.js";

const COMMAND = "mcpkiln";

/** What `create` ends with. Every line of it can be pasted into the user's shell. */
export function nextSteps({ root, server }: Created, options: CreateOptions): string {
  const { dir, packageManager, install } = options;
  const mcpkiln = ownCommand();
  const steps = [
    ...(root === process.cwd() ? [] : [`cd ${shellQuote(dir)}`]),
    ...(install ? [] : [`${packageManager} install`]),
    `${packageManager} run test`,
    `${packageManager} run build`,
    `${mcpkiln} list`,
    `${mcpkiln} connect claude-code`,
  ];
  const { tools, resources, prompts } = server;
  const paragraphs = [
    `Created ${dir} with ${capabilityCounts(tools.length, resources.length, prompts.length)}.`,
    lintSummary(server)
      .trimEnd()
      .replace(`"${COMMAND} lint"`, () => `"${mcpkiln} lint"`),
    `Next:\n${steps.map((step) => `  ${step}`).join("\n")}`,
    (server.api ?? server.apis) &&
      `The API's address and credentials go in .env: see .env.example.\nTo try the server without the API: ${packageManager} run mock`,
    mcpkiln !== COMMAND &&
      `${COMMAND} is not on your PATH. The server runs without it, but \`${packageManager} run generate\` needs it:\ninstall the create-mcpkiln package globally, from where you got this copy.`,
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

export function capabilityCounts(tools: number, resources: number, prompts: number): string {
  return `${counted(tools, "tool")}, ${counted(resources, "resource")} and ${counted(prompts, "prompt")}`;
}

/** How to run mcpkiln once this process has ended. The folders that `npm create` adds to PATH do not last. */
export function ownCommand(): string {
  const isInstalled = (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder !== "" && !/node_modules[\\/]\.bin|[\\/]xfs-/.test(folder))
    .some((folder) => existsSync(join(folder, COMMAND)));
  return isInstalled ? COMMAND : `node ${shellQuote(join(PACKAGE_ROOT, "bin", "mcpkiln.js"))}`;
}
