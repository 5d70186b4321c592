import { existsSync } from "node:fs";
import { delimiter, join, relative, resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import { counted } from "../../base/plural.js";
import { PACKAGE_ROOT } from "../../version.js";
import { scriptCommand } from "../../compiler/emit/project-files.js";
import { lintSummary } from "../../compiler/lint/lint.js";
import { installArguments } from "../project/workspace.js";
import { shellQuote } from "../terminal.js";
import type { Created, CreateOptions } from "./options.js";
import { SPARE_TARBALL } from "./tarball.js";

const COMMAND = "mcpkiln";

/** What `create` ends with. Every line of it can be pasted into the user's shell. */
export function nextSteps(
  { root, server, packageManager }: Created,
  options: CreateOptions,
): string {
  const { dir, install, ci } = options;
  const mcpkiln = ci ? scriptCommand(packageManager, COMMAND) : ownCommand(root);
  const isMissing = !ci && !isInstalled();
  const source = needsSpareTarball(options)
    ? `./${SPARE_TARBALL}`
    : shellQuote(resolve(PACKAGE_ROOT));
  const steps = [
    ...(root === process.cwd() ? [] : [`cd ${shellQuote(dir)}`]),
    ...(install ? [] : [[packageManager, ...installArguments(root, packageManager)].join(" ")]),
    `${packageManager} run test`,
    `${packageManager} run build`,
    ...(isMissing ? [`npm install --global ${source}`] : []),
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
      `The API's address and credentials go in .env: see .env.example.\nThen prove the server against the API: ${mcpkiln} verify\nTo try the server without the API: ${packageManager} run mock`,
    options.perUser &&
      `For users to sign in, set MCP_SECRET and MCP_STATE_DIR there too, and run: node dist/server.js --http`,
    isMissing &&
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
  const [nearest, ...others] = foldersWithCommand();
  // By its path, since `npx` would fetch a stranger's package if this one were gone.
  return nearest !== undefined && [nearest, ...others].every(isLent)
    ? shellQuote(relative(root, join(nearest, COMMAND)))
    : COMMAND;
}

/** npm installs a checkout from its folder, but a copy that was unpacked only from a tarball. */
export function needsSpareTarball({ ci }: CreateOptions): boolean {
  return !ci && !isInstalled() && /[\\/]node_modules[\\/]/.test(PACKAGE_ROOT);
}
