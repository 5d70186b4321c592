import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

// The shell would not pass a signal on, so the generator gets a process group that can be ended whole.
const HAS_GROUPS = process.platform !== "win32";

/** Regenerates when the manifest or its source changes, and restarts the server when its code does. */
export function develop(root: string): void {
  const packageJson = join(root, "package.json");
  const text = readFileSync(packageJson, "utf8").replace(/^\uFEFF/, "");
  const { scripts } = JSON.parse(text) as { scripts?: { generate?: string } };
  const options = { cwd: root, stdio: ["ignore", 2, 2] } satisfies Parameters<typeof spawn>[2];
  const generator = spawn(`${scripts?.generate ?? "mcpkiln generate"} --watch`, {
    ...options,
    shell: true,
    detached: HAS_GROUPS,
  });
  const watch = [createRequire(packageJson).resolve("tsx/cli"), "watch", "--clear-screen=false"];
  const flags = ["--http", ...process.argv.slice(2)];
  const server = spawn(process.execPath, [...watch, "src/generated/main.ts", ...flags], options);

  generator.on("exit", (status) => {
    if (status)
      console.warn(
        "warning: mcpkiln is not running, so an edit to mcp.yaml has no effect. Is it installed?",
      );
  });
  server.on("exit", (status) => {
    const isRunning = generator.exitCode === null && generator.signalCode === null;
    if (isRunning && generator.pid) process.kill(HAS_GROUPS ? -generator.pid : generator.pid);
    process.exitCode = status ?? 0;
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, () => server.kill(signal === "SIGHUP" ? "SIGTERM" : signal));
}
