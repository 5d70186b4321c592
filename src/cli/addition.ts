import { formatDiagnostics } from "../diagnostics/format.js";
import type { Capability } from "../commands/add/entry.js";
import { addCapability, type AddOptions } from "../commands/add/add.js";
import { formatReport } from "../write/report.js";

/** Adds a capability, and says what changed and which files are the user's to fill in. */
export async function addAndReport(
  dir: string,
  capability: Capability,
  options: AddOptions & { verbose?: boolean },
): Promise<void> {
  const report = await addCapability(dir, capability, options);
  process.stderr.write(formatDiagnostics(report.diagnostics, options));
  const own = report.files
    .filter(({ owner, action }) => owner === "user" && action === "create")
    .map(({ path }) => `  ${path}\n`);
  process.stdout.write(
    `Added the ${capability.kind} ${capability.name} to mcp.yaml.\n\n${formatReport(report, options)}` +
      (own.length > 0 ? `\nYours to fill in:\n${own.join("")}` : ""),
  );
}
