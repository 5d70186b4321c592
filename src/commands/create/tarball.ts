import { existsSync } from "node:fs";
import { join } from "node:path";
import { OWN_PACKAGE, PACKAGE_ROOT, TARBALL } from "../../version.js";

/** Where the tarball is left for a global install, in the folder that git ignores. */
export const SPARE_TARBALL = `.mcpkiln/${TARBALL}`;

/** This very mcpkiln as a package. It is never installed by name, which could fetch a stranger's. */
export async function ownTarball(): Promise<Uint8Array> {
  const { create } = await import("tar/create");
  const files = ["package.json", "README.md", "LICENSE", ...OWN_PACKAGE.files];
  // pnpm makes hard links of equal files, and npm drops a link when it unpacks.
  const linkCache = Object.assign(new Map(), { get: () => undefined });
  return create(
    { cwd: PACKAGE_ROOT, prefix: "package", gzip: true, portable: true, sync: true, linkCache },
    files.filter((file) => existsSync(join(PACKAGE_ROOT, file))),
  ).concat();
}
