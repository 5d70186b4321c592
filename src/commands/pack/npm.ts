import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clip, oneLine } from "../../base/line.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { markdownText } from "../../compiler/emit/overview.js";
import { runPackageManager } from "../project/package-manager.js";
import { writeJson } from "../terminal.js";
import { type PackedForm, type Setting, settingsOf, type Project } from "./form.js";

const SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const REGISTRY_NAME = /^[a-zA-Z\d.-]+\/[\w.-]+$/;
const MAX_DESCRIPTION = 100;
const PLACEHOLDER = "com.example";

/** A tarball that `npx` runs, and the `server.json` that lists it in the MCP registry. */
export const npm: PackedForm = {
  bundler: "bundleServer",
  folder: "dist",
  check(project) {
    if (REGISTRY_NAME.test(registryName(project))) return;
    fail({
      code: "invalid-package-json",
      message: "mcpName must be a namespace and a name.",
      fix: "For example: com.example/claims",
      location: { file: "package.json" },
    });
  },
  async finish(project, stage, out) {
    const { mcpkiln: _, ...inherited } = project.packageJson;
    const entry = join(stage, "dist", "server.js");
    writeFileSync(entry, `#!/usr/bin/env node\n${readFileSync(entry, "utf8")}`);
    writeJson(join(stage, "package.json"), {
      ...inherited,
      name: npmName(project),
      version: project.server.version,
      description: project.description,
      license: inherited.license ?? "UNLICENSED",
      mcpName: registryName(project),
      type: "module",
      bin: { [project.name]: "dist/server.js" },
    });
    writeFileSync(join(stage, "README.md"), readme(project));
    writeJson(join(out, "server.json"), serverJson(project));
    const flags = ["--loglevel=error", "--pack-destination", out];
    const fault = await runPackageManager(stage, "npm", ["pack", ...flags]);
    const fix = "Install npm if it is missing, or correct what it reports above.";
    if (fault) fail({ code: "pack-failed", message: `\`npm pack\` failed: ${fault}.`, fix });
  },
  notes: (project) =>
    registryName(project).startsWith(`${PLACEHOLDER}/`)
      ? [
          `server.json names the server ${registryName(project)}. To list it in the MCP registry, set "mcpName" in package.json to a name of your own.`,
        ]
      : [],
};

const npmName = ({ packageJson, name }: Project): string => packageJson.name ?? name;

/** npm's own docs end this address with a slash, which the MCP registry refuses. */
const registryOf = ({ packageJson }: Project): string | undefined =>
  packageJson.publishConfig?.registry?.replace(/\/+$/, "");

function registryName({ packageJson: { mcpName, repository }, name }: Project): string {
  const url = typeof repository === "string" ? repository : repository?.url;
  const owner = /github(?:\.com[:/]|:)([\w-]+)\//.exec(url ?? "")?.[1];
  return mcpName ?? `${owner ? `io.github.${owner}` : PLACEHOLDER}/${name}`;
}

function serverJson(project: Project): object {
  const { version } = project.server;
  const letters = Array.from(project.description);
  const isLong = letters.length > MAX_DESCRIPTION;
  return {
    $schema: SCHEMA,
    name: registryName(project),
    description: isLong ? `${letters.slice(0, MAX_DESCRIPTION - 1).join("")}…` : letters.join(""),
    version,
    packages: [
      {
        registryType: "npm",
        registryBaseUrl: registryOf(project),
        identifier: npmName(project),
        version,
        transport: { type: "stdio" },
        environmentVariables: settingsOf(project.server).map(registryInput),
      },
    ],
  };
}

function registryInput(setting: Setting): object {
  const { name, meaning, required, secret, type, choices } = setting;
  return {
    name,
    description: meaning,
    format: type === "file" || type === "directory" ? "filepath" : type,
    isRequired: required,
    isSecret: secret,
    default: setting.default,
    choices,
  };
}

/** The project's own README is about developing it, and may name internal systems. */
function readme(project: Project): string {
  const { server, inCode } = project;
  const registry = registryOf(project);
  // Without its registry, the name would be looked up in the public one.
  const command = `npx ${registry ? `--registry ${registry} ` : ""}${npmName(project)}`;
  const tools = [
    ...server.tools.map(({ listing }) => listing.definition),
    ...inCode.flatMap(({ kind, name, entry }) =>
      kind === "tool" && name ? { ...entry, name } : [],
    ),
  ].map(
    ({ name, description = "" }) =>
      `- \`${name}\`: ${markdownText(clip(oneLine(description), 160))}`,
  );
  const settings = settingsOf(server).map(({ name, meaning }) => `- \`${name}\`: ${meaning}`);
  return `# ${npmName(project)}

${project.description}

\`\`\`sh
${command}          # MCP over stdio
${command} --http   # Streamable HTTP at /mcp
\`\`\`

## Tools

${tools.join("\n") || "It has none."}

## Settings

It takes its settings from these environment variables. Give paths in full.

${settings.join("\n")}
`;
}
