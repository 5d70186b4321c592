import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isStale, STALE_WARNING } from "../../conventions/stamp.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { runPackageManager } from "../project/package-manager.js";
import { hasDependencies, projectPackageManager } from "../project/workspace.js";
import { MANIFEST } from "../../compiler/write/disk.js";
import { tell } from "../terminal.js";

export function serverEntry(root: string): string {
  return join(root, "dist", "server.js");
}

/** The project's built server. It is built first when it is missing or older than its source. */
export async function builtServer(root: string): Promise<string> {
  const entry = serverEntry(root);
  const built = modified(entry);
  if (!existsSync(join(root, "src", "generated"))) {
    // A build may be shipped without its source.
    if (built > 0) return entry;
    fail({
      code: "no-project",
      message: `There is no generated project in ${root}.`,
      fix: existsSync(join(root, MANIFEST))
        ? 'Run "mcpkiln generate" first.'
        : "Name the project's folder with --dir, or a running server with --url.",
    });
  }
  if (isStale(root)) tell(STALE_WARNING);
  if (built > 0 && built >= lastChange(root)) return entry;

  tell(`Building the server, since dist/ is ${built > 0 ? "out of date" : "missing"}...`);
  const manager = projectPackageManager(root);
  const quiet = manager === "npm" ? ["--silent"] : [];
  const fault = await runPackageManager(root, manager, ["run", "build", ...quiet]);
  if (fault === undefined) return entry;
  return fail({
    code: "build-failed",
    message: `\`${manager} run build\` failed: ${fault}.`,
    fix: hasDependencies(root)
      ? "Correct the errors above."
      : `The dependencies are missing: run \`${manager} install\` in the project.`,
    location: { file: root },
  });
}

/** Folders count too: their time shows a file that was deleted or renamed. */
function lastChange(root: string): number {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" });
  return ["package.json", "src", ...sources.map((path) => join("src", path))]
    .map((path) => modified(join(root, path)))
    .reduce((latest, time) => Math.max(latest, time));
}

function modified(path: string): number {
  return existsSync(path) ? statSync(path).mtimeMs : 0;
}
