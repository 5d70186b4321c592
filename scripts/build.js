import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modules = join(root, "node_modules");

// The grammar's package has a native install script, so users get only its wasm and licence.
const grammar = join(root, "dist", "spring", "grammar");
mkdirSync(grammar, { recursive: true });
for (const file of ["tree-sitter-java.wasm", "LICENSE"]) {
  copyFileSync(join(modules, "tree-sitter-java", file), join(grammar, file));
}

execFileSync(process.execPath, [join(modules, "typescript", "bin", "tsc")], {
  cwd: root,
  stdio: "inherit",
});
