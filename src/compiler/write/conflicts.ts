import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { FileChange } from "./changes.js";
import { LOCK, MANIFEST, STATE_FOLDER } from "./paths.js";
import type { Lock } from "./read-lock.js";

const HOMES: [prefix: string, advice: string][] = [
  [
    "src/runtime/",
    "Change the server's behaviour with hooks in src/server.ts, or in a handler under src/handlers/.",
  ],
  ["test/generated/", "Put your own tests in test/, outside test/generated/."],
  ["openapi.", `Make the change in the API's own spec, in an overlay, or in ${MANIFEST}.`],
  [
    "src/generated/",
    `Names, descriptions and arguments belong in ${MANIFEST}, logic in src/handlers/ (set "handler: true" on the entry), and hooks in src/server.ts.`,
  ],
];

/** An error for each edited file, saying where such a change belongs. */
export function conflictsIn(changes: FileChange[], lock: Lock): Diagnostic[] {
  return changes.filter((change) => change.edited).map((change) => conflict(change, lock));
}

function conflict(change: FileChange, lock: Lock): Diagnostic {
  const home = HOMES.find(([prefix]) => change.path.startsWith(prefix))?.[1];
  const verb = change.action === "delete" ? "delete" : "replace";
  return {
    severity: "error",
    code: "edited-file",
    message: `${change.path} ${cause(change, lock)}, and regenerating would ${verb} it.`,
    fix: `${home ?? `Keep your changes in ${MANIFEST} or a file of your own.`} Then undo the edit, or run with --force, which first saves a copy under ${STATE_FOLDER}/backups/. --dry-run shows the difference.`,
    location: { file: change.path },
  };
}

function cause({ path, before }: FileChange, lock: Lock): string {
  if (before && /^<{7} /m.test(before.toString())) return "has merge conflicts";
  if (lock.state !== "valid") {
    return `differs from the output, so it counts as edited while ${LOCK} is ${lock.state}`;
  }
  return lock.files.has(path) ? "is generated but was edited" : "was not written by mcpkiln";
}
