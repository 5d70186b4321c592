import type { Server } from "../plan/server.js";
import { yamlText } from "../manifest/print.js";
import { kebabCase } from "../../base/case.js";
import { clip, oneLine } from "../../base/line.js";
import { PROJECT_DEPENDENCIES } from "./dependencies.js";
import { type FileMap, Output } from "./output.js";
import { markdownText } from "./overview.js";
import { GENERATED_FOLDERS } from "./paths.js";
import { render } from "./templates.js";
import { apiVariables, exampleBlocks } from "./variables.js";

export interface ProjectFileOptions {
  /** The command that the README shows, such as `pnpm`. */
  packageManager: string;
  /** Also write a Dockerfile and a Kubernetes Deployment. */
  deploy: boolean;
  ci?: keyof typeof CI_TEMPLATES | undefined;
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

const CI_TEMPLATES = {
  github: { ".github/workflows/mcp-server.yml": "ci/github.yml" },
  gitlab: { ".gitlab-ci.yml": "ci/gitlab.yml" },
};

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
  const example =
    tools.find(({ listing }) => listing.definition.annotations.readOnlyHint) ?? tools[0];
  const values = {
    name,
    title: markdownText(server.name),
    run: options.packageManager,
    ...(COMMANDS[options.packageManager] ?? COMMANDS.npm),
    hasApi: (server.api ?? server.apis) !== undefined,
    variables: apiVariables(server),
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
    ...(options.ci && CI_TEMPLATES[options.ci]),
  })) {
    output.text(path, render(template, values), "user");
  }
  const base = JSON.parse(render("project/package.json")) as object;
  output.json("package.json", { name, ...base, ...PROJECT_DEPENDENCIES }, "user");
  return output.files();
}

/** What CI and a container build run, on a machine that has only Node. */
const COMMANDS: Record<string, { install: string; generate: string; prune: string }> = {
  npm: { install: "npm ci", generate: "npm run generate --", prune: "npm prune --omit=dev" },
  pnpm: {
    install: "corepack enable && pnpm install --frozen-lockfile",
    generate: "pnpm run generate",
    prune: "pnpm prune --prod",
  },
  yarn: {
    install: "corepack enable && yarn install --frozen-lockfile",
    generate: "yarn run generate",
    prune: "yarn workspaces focus --production || yarn install --production",
  },
  bun: {
    install: "npm install --global bun && bun install --frozen-lockfile",
    generate: "bun run generate",
    prune: "rm -rf node_modules && bun install --production",
  },
};

/** Fit for npm, for Kubernetes and for a host's configuration. */
export function packageName(name: string): string {
  return (
    kebabCase(name)
      .replace(/^(?=\d)/, "mcp-")
      .slice(0, 63)
      .replace(/-$/, "") || "mcp-server"
  );
}
