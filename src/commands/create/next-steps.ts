import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import type { Created } from "./create.js";
import { isInside } from "../../base/inside.js";
import { counted } from "../../base/plural.js";
import { PACKAGE_ROOT, VERSION } from "../../version.js";
import { lintSummary } from "../../compiler/lint/lint.js";
import { shellQuote } from "../terminal.js";
import type { CreateOptions } from "./options.js";

const COMMAND = "mcpkiln";

/** What `create` ends with. Every line of it can be pasted into the user's shell. */
export function nextSteps({ root, server }: Created, options: CreateOptions): string {
  const { dir, packageManager, install } = options;
  const mcpkiln = ownCommand(root);
  const steps = [
    ...(root === process.cwd() ? [] : [`cd ${shellQuote(dir)}`]),
    ...(install ? [] : [`${packageManager} install`]),
    `${packageManager} run test`,
    `${packageManager} run build`,
    ...(isInstalled() ? [] : [installCommand()]),
    `${mcpkiln} list`,
    ...(options.connect ? [] : [`${mcpkiln} connect claude-code`]),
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
    !isInstalled() &&
      `The server runs without ${COMMAND}. The global install is for the commands above, and for \`${packageManager} run generate\`.`,
  ];
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

export function capabilityCounts(tools: number, resources: number, prompts: number): string {
  return `${counted(tools, "tool")}, ${counted(resources, "resource")} and ${counted(prompts, "prompt")}`;
}

/** A package manager unpacks what it runs once into one of these. */
const TEMPORARY = /[\\/](?:_npx|xfs-[^\\/]*|dlx[^\\/]*|bunx-[^\\/]*)[\\/]/;

function foldersWithCommand(): string[] {
  const names = [COMMAND, `${COMMAND}.cmd`];
  return (process.env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder !== "" && !TEMPORARY.test(`${folder}/`))
    .filter((folder) => names.some((name) => existsSync(join(folder, name))));
}

function isInstalled(): boolean {
  return foldersWithCommand().length > 0;
}

/** How to run mcpkiln in the project, once this process has ended. */
export function ownCommand(root: string): string {
  // npm adds the `node_modules/.bin` of each folder above, for as long as it runs.
  const isLent = (folder: string): boolean =>
    process.env.npm_command !== undefined &&
    /node_modules[\\/]\.bin$/.test(folder) &&
    isInside(resolve(folder, "../.."), root);
  return isInstalled() && foldersWithCommand().every(isLent) ? `npx ${COMMAND}` : COMMAND;
}

/** By name only after `npm create`, which has shown that the registry has this package under it. */
function installCommand(): string {
  const source = TEMPORARY.test(PACKAGE_ROOT)
    ? `create-mcpkiln@${VERSION}`
    : shellQuote(resolve(PACKAGE_ROOT));
  return `npm install --global ${source}`;
}
