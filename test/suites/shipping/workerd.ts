import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { TOOLS } from "./checks.js";

/** Runs a packed Worker on workerd, as its wrangler.json describes it. */
export async function startWorker(out: string, bindings: object, options: object = {}) {
  const { Miniflare } = createRequire(join(TOOLS, "package.json"))("miniflare");
  const config = JSON.parse(readFileSync(join(out, "wrangler.json"), "utf8"));
  const [{ name, class_name: className }] = config.durable_objects.bindings;
  let log = "";
  const workerd = new Miniflare({
    cf: false,
    modulesRoot: out,
    modules: [{ type: "ESModule", path: join(out, config.main) }],
    compatibilityDate: config.compatibility_date,
    compatibilityFlags: config.compatibility_flags,
    durableObjects: { [name]: { className, useSQLite: true } },
    bindings,
    handleStructuredLogs: ({ message }: { message: string }) => void (log += `${message}\n`),
    ...options,
  });
  let stopping: Promise<void> | undefined;
  const stop = () => (stopping ??= workerd.dispose());
  onTestFinished(stop);
  return { url: new URL("/mcp", await workerd.ready), log: () => log, stop };
}
