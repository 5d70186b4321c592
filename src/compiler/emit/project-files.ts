import type { Server } from "../plan/server.js";
import { hasSignIn } from "../../wire/apis.js";
import { yamlText } from "../manifest/print.js";
import { kebabCase } from "../../base/case.js";
import { clip, oneLine } from "../../base/line.js";
import { sortedRecord } from "../../base/order.js";
import { OWN_PACKAGE, TARBALL } from "../../version.js";
import { NEW_PROJECT_DEPENDENCIES, npmLockOf, PROJECT_DEPENDENCIES } from "./dependencies.js";
import { type FileMap, Output } from "./output.js";
import { markdownText } from "./overview.js";
import { GENERATED_FOLDERS } from "./paths.js";
import { render } from "./templates.js";
import { deployedVariables, exampleBlocks } from "./variables.js";

export interface ProjectFileOptions {
  /** The command that the README shows, such as `pnpm`. */
  packageManager: string;
  /** Also write a Dockerfile and a Kubernetes Deployment. */
  deploy: boolean;
  /** Also write a CI file, and depend on the tarball of mcpkiln that it runs. */
  ci?: keyof typeof CI_FILES | undefined;
  /** The project's place in its repository. Empty at the root. */
  folder: string;
  /** The arguments that make the package manager install. */
  install: string;
  /** The lock file is a workspace's, and so lies outside the project. */
  sharesLock: boolean;
}

// npm leaves `.gitignore` out of a package, so the templates of dotfiles have no dot.
const PROJECT_TEMPLATES = {
  ".env.example": "project/env.example",
  ".gitattributes": "project/gitattributes",
  ".gitignore": "project/gitignore",
  "README.md": "project/README.md",
  "src/server.ts": "project/server.ts",
  "tsconfig.json": "project/tsconfig.json",
  "vitest.config.ts": "project/vitest.config.ts",
};

const DEPLOY_TEMPLATES = {
  ".dockerignore": "deploy/dockerignore",
  Dockerfile: "deploy/Dockerfile",
  "deploy/kubernetes.yaml": "deploy/kubernetes.yaml",
};

export const CI_FILES = { github: ".github/workflows/mcp-server.yml", gitlab: ".gitlab-ci.yml" };

const GENERATED_PATHS = [
  ...GENERATED_FOLDERS.map((folder) => `${folder}/**`),
  "mcpkiln.lock",
  "openapi*.snapshot.json",
];

/** The files that `create` writes once. */
export function emitProjectFiles(server: Server, options: ProjectFileOptions): Promise<FileMap> {
  const output = new Output();
  const name = packageName(server.name);
  const { tools } = server;
  const { packageManager, ci, folder, sharesLock } = options;
  const commands = COMMANDS[packageManager] ?? COMMANDS.npm;
  const example =
    tools.find(({ listing }) => listing.definition.annotations.readOnlyHint) ?? tools[0];
  const values = {
    name,
    title: markdownText(server.name),
    run: packageManager,
    install: commands?.install.replace("install --frozen", `${options.install} --frozen`),
    generate: scriptCommand(packageManager, "generate"),
    mcpkiln: ci ? scriptCommand(packageManager, "mcpkiln") : "mcpkiln",
    ci,
    folder: folder && yamlText(folder),
    job: folder ? `mcp-server-${name}` : "mcp-server",
    image: { run: packageManager, ...commands, ...(sharesLock && UNLOCKED) },
    sharesLock,
    hasApi: (server.api ?? server.apis) !== undefined,
    hasSignIn: hasSignIn(server),
    variables: deployedVariables(server),
    exampleBlocks: exampleBlocks(server),
    generatedPaths: GENERATED_PATHS,
    example: example && {
      ask: yamlText(clip(oneLine(example.listing.definition.title ?? example.name), 100)),
      tool: yamlText(example.name),
    },
  };
  for (const [path, template] of Object.entries({
    ...PROJECT_TEMPLATES,
    ...(example && { "evals.yaml": "project/evals.yaml" }),
    ...(options.deploy && DEPLOY_TEMPLATES),
    ...(ci && { [CI_FILES[ci]]: `ci/${ci}.yml` }),
  })) {
    output.text(path, render(template, values), "user");
  }
  const base = JSON.parse(render("project/package.json")) as {
    version: string;
    engines: object;
    scripts: object;
  };
  // Yarn 1 cannot link Vitest beside an older Vite than the one that it would choose.
  const needed = packageManager === "yarn" ? PROJECT_DEPENDENCIES : NEW_PROJECT_DEPENDENCIES;
  const pinned = ci && {
    scripts: { ...base.scripts, mcpkiln: "mcpkiln" },
    devDependencies: sortedRecord([
      ...Object.entries(needed.devDependencies),
      [OWN_PACKAGE.name, `file:./vendor/${TARBALL}`],
    ]),
  };
  output.json("package.json", { name, ...base, ...needed, ...pinned }, "user");
  if (packageManager === "npm" && !sharesLock) {
    const root = {
      name,
      version: base.version,
      ...NEW_PROJECT_DEPENDENCIES,
      engines: base.engines,
    };
    output.json("package-lock.json", npmLockOf(root), "user");
  }
  return output.files();
}

/** What CI and a container build run, on a machine that has only Node. */
const COMMANDS: Record<string, { install: string; prune: string }> = {
  npm: { install: "npm ci", prune: "npm prune --omit=dev" },
  pnpm: {
    install: "corepack enable && pnpm install --frozen-lockfile",
    prune: "pnpm prune --prod",
  },
  yarn: {
    install: "corepack enable && yarn install --frozen-lockfile",
    prune: "yarn workspaces focus --production || yarn install --production",
  },
  bun: {
    install: "npm install --global bun && bun install --frozen-lockfile",
    prune: "rm -rf node_modules && bun install --production",
  },
};

/** An image is built from the project's folder alone, which in a workspace has no lock file. */
const UNLOCKED = { ...COMMANDS.npm, run: "npm", install: "npm install" };

/** Runs a script of package.json with the arguments that follow. It never asks a registry. */
export function scriptCommand(packageManager: string, script: string): string {
  return `${packageManager} run ${script}${packageManager === "npm" ? " --" : ""}`;
}

/** Fit for npm, for Kubernetes and for a host's configuration. */
export function packageName(name: string): string {
  return (
    kebabCase(name)
      .replace(/^(?=\d)/, "mcp-")
      .slice(0, 63)
      .replace(/-$/, "") || "mcp-server"
  );
}
