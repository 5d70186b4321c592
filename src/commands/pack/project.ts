import { existsSync } from "node:fs";
import { join } from "node:path";
import semver from "semver";
import * as z from "zod";
import { decodeFile } from "../../compiler/input/decode.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { packageName } from "../../compiler/emit/project-files.js";
import type { Server } from "../../compiler/plan/server.js";
import { oneLine } from "../../base/line.js";
import { findChanges } from "../../compiler/write/changes.js";
import { readIfPresent, isSnapshot, LOCK, MANIFEST } from "../../compiler/write/disk.js";
import { readLock } from "../../compiler/write/lock.js";
import { computeOutput } from "../generate/output.js";
import { readEnv } from "../project/env-file.js";
import { projectPackageManager } from "../project/package-manager.js";
import { readManifest } from "../project/read-manifest.js";

const text = z.string().optional();

/** What a packed form takes from the project's `package.json`. */
const PackageJson = z.object({
  name: text,
  mcpName: text,
  description: text,
  license: text,
  homepage: text,
  keywords: z.array(z.string()).optional(),
  author: z.union([z.string(), z.object({ name: z.string(), email: text, url: text })]).optional(),
  repository: z.union([z.string(), z.looseObject({ url: z.string() })]).optional(),
  publishConfig: z.looseObject({ registry: text }).optional(),
  engines: z.looseObject({ node: text }).optional(),
  mcpkiln: z.object({ external: z.array(z.string()).optional() }).optional(),
});

export interface Project {
  root: string;
  server: Server;
  /** The server's name, fit for a command or a file. */
  name: string;
  description: string;
  packageJson: z.infer<typeof PackageJson>;
  /** The variables that have a value in `.env`. */
  env: Record<string, string>;
}

/** Reads a project, and throws unless its code is what its manifest says. */
export async function readProject(root: string): Promise<Project> {
  const server = await currentServer(root);
  if (semver.valid(server.version) !== server.version) {
    fail({
      code: "invalid-version",
      message: `serverVersion is "${server.version}", which is not a package's version.`,
      fix: "Write three numbers, such as 1.4.0.",
      location: { file: MANIFEST },
    });
  }
  if (!existsSync(join(root, "node_modules"))) {
    fail({
      code: "not-installed",
      message: "The project's dependencies are missing.",
      fix: `Run \`${projectPackageManager(root)} install\` in the project.`,
    });
  }
  const packageJson = readPackageJson(root);
  const description = oneLine(packageJson.description || `An MCP server for ${server.name}.`);
  return {
    root,
    server,
    name: packageName(server.name),
    description,
    packageJson,
    env: readEnv(root),
  };
}

/** A mask that is in the manifest and not yet in the code would be missing from what is shipped. */
async function currentServer(root: string): Promise<Server> {
  const lock = readLock(root);
  const { server, files } = await computeOutput(root, readManifest(root), lock, { offline: true });
  const stale = findChanges(root, files, server, lock).find(
    ({ path }) => path !== LOCK && !isSnapshot(path),
  );
  if (!stale) return server;
  return fail({
    code: "stale-output",
    message: `The generated code is out of date with ${MANIFEST}, its source or this version of mcpkiln.`,
    fix: 'Run "mcpkiln generate" first.',
    location: { file: stale.path },
  });
}

function readPackageJson(root: string): Project["packageJson"] {
  try {
    const bytes = readIfPresent(root, "package.json") ?? Buffer.from("{}");
    return PackageJson.parse(JSON.parse(decodeFile(bytes, "package.json")));
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const reason = issue ? `${issue.path.join(".")}: ${issue.message}` : (error as Error).message;
    return fail({
      code: "invalid-package-json",
      message: `It cannot be read (${oneLine(reason)}).`,
      fix: "Correct the file.",
      location: { file: "package.json" },
    });
  }
}
