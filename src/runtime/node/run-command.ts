import { execFile } from "node:child_process";
import type { Environment } from "../base/caller.js";

/** It may wait for a person to solve a captcha. Calls give up sooner, and a later one gets the token. */
const TIMEOUT_MS = 5 * 60_000;

/** Gives a program's output. Its failure quotes nothing that it printed. */
export function runCommand(
  [program = "", ...args]: string[],
  cwd: string,
  env: Environment,
): Promise<string> {
  // A host may start the server without a PATH that leads to Node.
  const file = program === "node" ? process.execPath : program;
  const options = { cwd, env, timeout: TIMEOUT_MS, windowsHide: true };
  return new Promise((resolve, reject) => {
    execFile(file, args, options, (error, stdout) => {
      if (!error) return resolve(stdout);
      const reason = typeof error.code === "number" ? "exit status " : "";
      reject(new Error(`${program} ended with ${reason}${error.code ?? error.signal}`));
    }).stdin?.end();
  });
}
