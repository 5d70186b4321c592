import { existsSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { isInside } from "../../base/inside.js";
import type { Api } from "../../compiler/api/api.js";
import {
  type Diagnostic,
  fail,
  isError,
  KilnError,
  UsageError,
} from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { addEntry, removeSkips } from "../../compiler/manifest/edit/add.js";
import { MANIFEST } from "../../compiler/write/disk.js";
import { readLock } from "../../compiler/write/lock.js";
import { formatReport } from "../../compiler/write/report.js";
import { generateProject, type GenerateReport } from "../generate/generate.js";
import { readProjectApi, type FetchingOptions } from "../project/project-api.js";
import { readManifest } from "../project/read-manifest.js";
import { canAsk } from "../terminal.js";
import { type NewCapability, checkCapability, entryOf, isNamed, type EntryKind } from "./entry.js";

export type AddOptions = FetchingOptions & { verbose?: boolean };

/** Adds a capability to the manifest and regenerates. On a `KilnError`, nothing has changed. */
export async function addCapability(
  folder: string,
  given: NewCapability,
  options: FetchingOptions = {},
): Promise<GenerateReport> {
  const root = resolve(folder);
  const capability = { ...given, file: given.file && fileInProject(root, given.file) };
  checkCapability(capability, readManifest(root).manifest);
  const needsApi = capability.operation !== undefined || capability.uses?.length;
  const api = needsApi ? await projectApi(root, options) : undefined;
  const { value, tag } = entryOf(capability, api);
  const exposed = api?.operations.find((each) => isNamed(each, capability.operation));

  let [before, after] = ["", ""];
  const editManifest = (text: string): string => {
    before = exposed ? removeSkips(text, (selector) => isNamed(exposed, selector)) : text;
    after = addEntry(before, `${capability.kind}s`, capability.name, value, { tag });
    return after;
  };
  const { offline, headers, allowRemoteRefs } = options;
  try {
    return await generateProject(root, { offline, headers, allowRemoteRefs, editManifest });
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    const errors = error.diagnostics.filter(isError);
    throw new KilnError(after ? errors.map(relocator(before, after)) : errors, { cause: error });
  }
}

export async function projectApi(root: string, options: AddOptions): Promise<Api> {
  const { api } = await readProjectApi(root, readManifest(root).manifest, readLock(root), options);
  if (!api) {
    fail({
      code: "no-api",
      message: "This project wraps no API, so it has no operations.",
      fix: `Add \`api: { source: <spec> }\` to ${MANIFEST}, or leave out the operation to write a handler.`,
    });
  }
  return api;
}

/** The manifest wants a path from the project, and a shell completes one from the working folder. */
export function fileInProject(root: string, file: string): string {
  const path = [resolve(root, file), resolve(file)].find(
    (each) => isInside(root, each) && existsSync(each),
  );
  return path ? relative(root, path).replaceAll(sep, "/") : file;
}

/** The edited manifest was never saved, so errors must point into the one that the user has. */
function relocator(before: string, after: string): (diagnostic: Diagnostic) => Diagnostic {
  const [saved, edited] = [before.split("\n"), after.split("\n")];
  const shared = edited.findIndex((line, index) => line !== saved[index]);
  const added = edited.length - saved.length;
  return (diagnostic) => {
    const { file, line = 0, column } = diagnostic.location ?? {};
    if (file !== MANIFEST || line <= shared) return diagnostic;
    const isNew = line <= shared + added || added === 0;
    return { ...diagnostic, location: isNew ? undefined : { file, line: line - added, column } };
  };
}

/** Adds a capability, and says what changed and which files are the user's to fill in. */
export async function addAndReport(
  dir: string,
  capability: NewCapability,
  options: AddOptions,
): Promise<void> {
  const report = await addCapability(dir, capability, options);
  process.stderr.write(formatDiagnostics(report.diagnostics, options));
  const own = report.files
    .filter(({ owner, action }) => owner === "user" && action === "create")
    .map(({ path }) => `  ${path}\n`);
  process.stdout.write(
    `Added the ${capability.kind} ${capability.name} to mcp.yaml.\n\n${formatReport(report, options)}` +
      (own.length > 0 ? `\nYours to fill in:\n${own.join("")}` : ""),
  );
}

interface AddFlags extends Omit<NewCapability, "kind" | "name">, AddOptions {
  dir?: string;
  yes?: boolean;
}

export async function run(
  kind: EntryKind | undefined,
  name: string | undefined,
  flags: AddFlags,
): Promise<number> {
  const { dir = ".", headers, yes, offline, allowRemoteRefs, verbose, ...shape } = flags;
  const options = { offline, allowRemoteRefs, verbose, headers };
  const isSettled = name !== undefined && Object.keys(shape).length > 0;
  if (!yes && !isSettled && canAsk()) {
    const { runGenerator } = await import("../yeoman.js");
    await runGenerator("add", { ...options, dir, capability: { ...shape, kind, name } });
    return 0;
  }
  if (kind === undefined || name === undefined) {
    throw new UsageError(
      `The capability's ${kind ? "name" : "kind"} is missing.`,
      "For example: mcpkiln add tool check_drug",
    );
  }
  await addAndReport(dir, { ...shape, kind, name }, options);
  return 0;
}
