import { execFileSync, execSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));
const modules = join(root, "node_modules");
const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_ } = process.env;

// Without the flag, npm links its temporary clone into the global folder and then deletes the clone.
if (_PACOTE_NO_PREPARE_ && npm_config_global === "true" && npm_config_install_links !== "true") {
  console.error("From a git URL, run: npm install --global --install-links <URL>");
  process.exit(1);
}

// In a global install from a git URL, npm runs `prepare` in a clone with no dependencies.
if (process.env.npm_lifecycle_event === "prepare" && !existsSync(join(modules, "typescript"))) {
  const outerInstall = /^npm_config_(global|location|prefix|local_prefix|omit|dry_run)$/i;
  const env = Object.entries(process.env).filter(([name]) => !outerInstall.test(name));
  execSync("npm ci --include=dev --ignore-scripts --no-audit --no-fund", {
    cwd: root,
    env: Object.fromEntries(env),
    stdio: ["ignore", 2, 2],
  });
}

// The output of a source file that has since been deleted must not ship.
rmSync(join(root, "dist"), { recursive: true, force: true });

// The grammars' packages have native install scripts, so users get only their wasm and licences.
const grammar = join(root, "dist", "spring", "grammar");
mkdirSync(grammar, { recursive: true });
for (const [from, to] of [
  ["tree-sitter-java/tree-sitter-java.wasm", "tree-sitter-java.wasm"],
  ["tree-sitter-java/LICENSE", "LICENSE"],
  ["@tree-sitter-grammars/tree-sitter-kotlin/tree-sitter-kotlin.wasm", "tree-sitter-kotlin.wasm"],
  ["@tree-sitter-grammars/tree-sitter-kotlin/LICENSE", "LICENSE-kotlin"],
]) {
  copyFileSync(join(modules, from), join(grammar, to));
}

const tsc = join(modules, "typescript", "bin", "tsc");
execFileSync(process.execPath, [tsc, "--emitDeclarationOnly"], { cwd: root, stdio: "inherit" });

// These need the bundlers, which may have been installed just now.
const { bundle } = await import("./bundle.js");
const { buildRuntime } = await import("./runtime.js");
const { buildProjectLock } = await import("./project-lock.js");
await buildProjectLock(root);
await bundle(root);
await buildRuntime(root);
