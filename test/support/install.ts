import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { run, succeed } from "./project.js";

/** Runs `install` unless `folder` was last installed from the same list. Test files may race here. */
export async function installOnce(list: string, folder: string, install: () => Promise<unknown>) {
  const release = await lockfile.lock(list, {
    retries: { retries: 1200, maxTimeout: 500, minTimeout: 100 },
  });
  try {
    const wanted = readFileSync(list, "utf8");
    const stamp = join(folder, ".installed");
    if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
    await install();
    writeFileSync(stamp, wanted);
  } finally {
    await release();
  }
}

/** Installs a suite's own npm packages, from its lock or else its exact versions, and gives their `node_modules`. */
export async function installTools(folder: string): Promise<string> {
  const modules = join(folder, "node_modules");
  const isLocked = existsSync(join(folder, "package-lock.json"));
  const command = isLocked ? ["ci"] : ["install", "--no-package-lock"];
  await installOnce(join(folder, isLocked ? "package-lock.json" : "package.json"), modules, () =>
    succeed(run("npm", [...command, "--no-audit", "--no-fund"], { cwd: folder })),
  );
  return modules;
}
