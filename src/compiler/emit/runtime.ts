import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { isCodeTool } from "../../conventions/builtins.js";
import { RUNTIME_FOLDER } from "../../conventions/runtime-package.js";
import type { Server } from "../plan/server.js";
import { PACKAGE_ROOT } from "../../version.js";
import { CodeFile, quote } from "./code.js";
import type { Output } from "./output.js";
import { RUNTIME } from "./paths.js";

const PREBUILT = join(PACKAGE_ROOT, "dist", "vendor");

/** The paths that users' own code imports. */
const RE_EXPORTS = {
  "src/runtime/index.ts": [RUNTIME.index, RUNTIME.mount],
  "src/runtime/testing/index.ts": [RUNTIME.testing],
};

export function runsCode({ builtins = [] }: Server): boolean {
  return builtins.some(isCodeTool);
}

/** Copies the package that `npm run build` has prebuilt. The sandbox is large, so only on need. */
export function emitRuntime(server: Server, output: Output): void {
  for (const entry of readdirSync(PREBUILT, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const source = join(entry.parentPath, entry.name);
    const path = relative(PREBUILT, source).replaceAll(sep, "/");
    if (path.startsWith("sandbox/") && !runsCode(server)) continue;
    output.text(`${RUNTIME_FOLDER}/${path}`, readFileSync(source));
  }
  output.text(`${RUNTIME_FOLDER}/.gitattributes`, "* linguist-generated gitlab-generated\n");
  for (const [path, targets] of Object.entries(RE_EXPORTS)) {
    const file = new CodeFile(path);
    file.add(targets.map((target) => `export * from ${quote(file.specifier(target))};`).join("\n"));
    output.code(file);
  }
}
