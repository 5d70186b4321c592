import { spawnSync } from "node:child_process";
import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { builtServer } from "../client/build.js";
import { connect } from "../connect/connect.js";
import { tell } from "../terminal.js";
import type { CreateOptions } from "./options.js";

/** The steps after installing. The project is complete by now, so one that fails is only reported. */
export async function setUp(root: string, options: CreateOptions): Promise<void> {
  if (options.git) {
    const { status } = spawnSync("git", ["init", "--quiet"], {
      cwd: root,
      stdio: ["ignore", 2, 2],
    });
    tell(status === 0 ? "Made a git repository." : "warning: `git init` failed. Is git installed?");
  }
  if (options.connect === undefined) return;
  try {
    if (options.install) await builtServer(root);
    connect(options.connect, { dir: root, write: true });
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    tell(`warning: The server was not connected.\n${formatDiagnostics(error.diagnostics)}`);
  }
}
