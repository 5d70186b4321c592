import { readdirSync } from "node:fs";
import { join, relative, sep } from "node:path";
import semver from "semver";
import * as z from "zod";
import { oneLine } from "../../base/line.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { packageName } from "../../compiler/emit/project-files.js";
import {
  apiVariables,
  optionalVariables,
  type VariableEntry,
} from "../../compiler/emit/variables.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { readCodeDefinitions } from "../../compiler/manifest/in-code/read.js";
import type { CodeDefinition } from "../../compiler/manifest/in-code/syntax.js";
import type { Server } from "../../compiler/plan/server.js";
import { findChanges } from "../../compiler/write/changes.js";
import { readIfPresent, isSnapshot, LOCK, MANIFEST } from "../../compiler/write/disk.js";
import { readLock } from "../../compiler/write/lock.js";
import { VARIABLES, type Variable } from "../../conventions/variables.js";
import { computeOutput } from "../generate/output.js";
import { readEnv } from "../project/env-file.js";
import { hasDependencies, projectPackageManager } from "../project/workspace.js";
import { readManifest } from "../project/read-manifest.js";

/** One way to ship a server. `pack` bundles it into a staging folder, and the form does the rest. */
export interface PackedForm {
  /** The function of the project's runtime that bundles it, and where in the stage. */
  bundler: "bundleServer" | "bundleWorker";
  folder: string;
  /** Throws for a project that this form cannot carry. */
  check?(project: Project): void;
  /** Adds the form's own files to `stage`, and writes what is shipped into `out`. */
  finish(project: Project, stage: string, out: string): Promise<void> | void;
  /** What the user must know or still do. */
  notes(project: Project): string[];
}

/** The files under a folder, relative to it and with `/`. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
}

export interface Setting extends VariableEntry {
  type: "string" | "boolean" | "file" | "directory";
  required: boolean;
  default?: string;
  choices?: readonly string[];
}

/** What someone who runs the server on their own machine may need to set, beside the API's own. */
const PERSONAL =
  /^(?:MCP_(?:READ_ONLY|CONFIRM|TAGS|FILES_DIR)|HTTPS?_PROXY|NODE_EXTRA_CA_CERTS)$|API_(?:HEADERS|CLIENT_\w+)$/;

/** The variables that a host's settings form asks for. */
export function settingsOf(server: Server): Setting[] {
  const optional = optionalVariables(server).filter(({ name }) => PERSONAL.test(name));
  return [...apiVariables(server), ...optional].map(({ name, meaning, secret }) => {
    // A named API's variable is the table's, behind a prefix.
    const row = Object.entries<Variable>(VARIABLES).find(([key]) =>
      `_${name}`.endsWith(`_${key}`),
    )?.[1];
    return {
      name,
      meaning: meaning.replaceAll("`", ""),
      // A proxy's address may hold a password.
      secret: secret || name.endsWith("_PROXY"),
      type: typeOf(name, row),
      required: meaning.endsWith(". Required"),
      ...(row?.kind === "choice" && { default: row.default, choices: row.values }),
    };
  });
}

function typeOf(name: string, row: Variable | undefined): Setting["type"] {
  if (row?.kind === "path") return name.endsWith("_DIR") ? "directory" : "file";
  return row?.kind === "switch" ? "boolean" : "string";
}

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
  inCode: CodeDefinition[];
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
  if (!hasDependencies(root)) {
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
    inCode: await readCodeDefinitions(root),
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
