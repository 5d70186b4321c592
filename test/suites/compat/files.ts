import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";

const UNTRACKED = new Set(["node_modules", "dist", ".mcpkiln", ".git"]);

export const readText = (...path: string[]): string => readFileSync(join(...path), "utf8");
export const readJson = (...path: string[]) => JSON.parse(readText(...path));

/** Each file of a project with its digest, and each folder, so that an emptied one shows too. */
export function digests(project: string, folder = ""): Record<string, string> {
  const found: Record<string, string> = {};
  for (const entry of readdirSync(join(project, folder), { withFileTypes: true })) {
    const path = folder + entry.name;
    if (UNTRACKED.has(path)) continue;
    if (entry.isDirectory()) {
      Object.assign(found, { [`${path}/`]: "folder" }, digests(project, `${path}/`));
    } else {
      found[path] = createHash("sha256")
        .update(readFileSync(join(project, path)))
        .digest("hex");
    }
  }
  return found;
}

/**
 * Stands in for an install. It links only the given packages, each from the checkout given for it,
 * so an import of any other package fails.
 */
export function linkPackages(project: string, packages: Record<string, string>): void {
  const link = (target: string, path: string): void => {
    const place = join(project, "node_modules", path);
    mkdirSync(dirname(place), { recursive: true });
    symlinkSync(target, place);
  };
  for (const [name, checkout] of Object.entries(packages)) {
    const folder = join(checkout, "node_modules", name);
    link(folder, name);
    const { bin = {} } = readJson(folder, "package.json");
    const commands = typeof bin === "string" ? { [name]: bin } : bin;
    for (const [command, file] of Object.entries<string>(commands)) {
      link(join(folder, file), join(".bin", command));
    }
  }
}
