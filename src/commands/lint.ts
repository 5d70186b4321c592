import { join, resolve } from "node:path";
import { throwOnErrors } from "../diagnostics/diagnostic.js";
import { planServer } from "../plan/plan.js";
import { isFile } from "./project/compile.js";
import type { SourceOptions } from "./project/source.js";
import { readProjectApi } from "./project/project-api.js";
import { readLock } from "../write/read-lock.js";
import { previousBindings } from "../diff/surface.js";
import { lintServer, type LintReport } from "../lint/lint.js";
import { readManifest } from "./project/read-manifest.js";

export type LintOptions = Pick<SourceOptions, "offline" | "headers" | "allowRemoteRefs">;

/** Lints what the project's manifest and source now say. Writes nothing; throws `KilnError` for bad input. */
export async function lintProject(folder: string, options: LintOptions = {}): Promise<LintReport> {
  const root = resolve(folder);
  const manifest = readManifest(root);
  const lock = readLock(root);
  const built = await readProjectApi(root, manifest.manifest, lock, options);
  const { server, diagnostics } = planServer({
    manifest,
    api: built.api,
    previous: lock.surface && previousBindings(lock.surface),
    hasFile: (path) => isFile(join(root, path)),
  });
  throwOnErrors([...built.diagnostics, ...diagnostics]);
  return lintServer(server, manifest.locate);
}
