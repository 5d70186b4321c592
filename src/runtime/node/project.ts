import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { PACK_MARKER } from "../../conventions/runtime-package.js";

const CODE_FOLDER = dirname(fileURLToPath(import.meta.url));
const BUNDLE_FOLDER = basename(CODE_FOLDER) === "chunks" ? dirname(CODE_FOLDER) : CODE_FOLDER;

/** Hosts start servers from any folder, so the project is found from where this code lies. */
export function findProjectRoot(bundle = BUNDLE_FOLDER): string {
  for (let folder = bundle; ; folder = dirname(folder)) {
    // A packed server may be installed inside another project, whose `.env` is not its own.
    if (["mcp.yaml", PACK_MARKER].some((file) => existsSync(join(folder, file)))) return folder;
    if (dirname(folder) === folder) break;
  }
  // Only the build was shipped.
  return basename(bundle) === "dist" ? dirname(bundle) : bundle;
}

/** The project's live file or, where only the build was shipped, the build's copy of it. */
export function projectFile(root: string, path: string): string {
  const live = resolve(root, path);
  const copies = [join(BUNDLE_FOLDER, "files", path), join(root, "dist", "files", path)];
  return [live, ...copies].find((each) => existsSync(each)) ?? live;
}
