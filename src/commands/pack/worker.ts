import { cpSync } from "node:fs";
import { join } from "node:path";
import { runsCode } from "../../compiler/plan/server.js";
import { WORKER } from "../../conventions/runtime-package.js";
import { lackedByWorkers } from "../../conventions/variables.js";
import { hasSignIn } from "../../wire/apis.js";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { deployedVariables } from "../../compiler/emit/variables.js";
import { MANIFEST } from "../../compiler/write/disk.js";
import { writeJson } from "../terminal.js";
import { type PackedForm } from "./form.js";

/** It gives `node:http`, `process.env` and evaluation at start. */
const COMPATIBILITY_DATE = "2025-10-01";

/** A Cloudflare Worker, and the configuration that `wrangler deploy` reads. */
export const worker: PackedForm = {
  bundler: "bundleWorker",
  folder: ".",
  check({ server }) {
    if (!runsCode(server)) return;
    fail({
      code: "not-for-workers",
      message: "A Worker cannot run scripts, since their sandbox needs a thread.",
      fix: "Take run_read_code and run_write_code out of `builtins`, or pack for npm.",
      location: { file: MANIFEST },
    });
  },
  finish({ name, server }, stage, out) {
    const flags = hasSignIn(server) ? [WORKER.publicFetchFlag] : [];
    writeJson(join(stage, "wrangler.json"), {
      name,
      main: "worker.js",
      no_bundle: true,
      compatibility_date: COMPATIBILITY_DATE,
      // The second lets a client that hangs up cancel its call.
      compatibility_flags: ["nodejs_compat", "enable_request_signal", ...flags],
      durable_objects: { bindings: [{ name: WORKER.binding, class_name: WORKER.className }] },
      migrations: [{ tag: "v1", new_sqlite_classes: [WORKER.className] }],
      // This file is written anew each time, so variables are kept on Cloudflare.
      keep_vars: true,
      // The audit lines go to the Worker's log.
      observability: { enabled: true },
    });
    cpSync(stage, out, { recursive: true });
  },
  notes({ server, env }) {
    const names = deployedVariables(server).map(({ name }) => name);
    const needed = [
      hasSignIn(server) ? "MCP_SECRET" : "MCP_TOKENS or MCP_OAUTH_ISSUER",
      "MCP_PUBLIC_URL",
      ...names,
    ];
    const lacks = Object.keys(env).flatMap((name) => {
      const lack = lackedByWorkers(name);
      return lack
        ? `.env sets ${name}, but a Worker has no ${lack}, and will not start with it.`
        : [];
    });
    return [
      `Set these with \`wrangler secret put\`: ${needed.join(", ")}.`,
      "A Worker refuses a call that has a jq filter, a file's path, or a long text for a pattern that may backtrack.",
      ...lacks,
    ];
  },
};
