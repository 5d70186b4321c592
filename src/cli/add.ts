import type { Capability, Kind } from "../commands/add/entry.js";
import { addAndReport, type AddOptions } from "../commands/add/add.js";
import { parseHeaders } from "./headers.js";
import { canAsk } from "../commands/terminal.js";
import { UsageError } from "../compiler/diagnostics/diagnostic.js";

export interface AddFlags extends Omit<Capability, "kind" | "name">, Omit<AddOptions, "headers"> {
  dir?: string;
  header?: string[];
  yes?: boolean;
  verbose?: boolean;
}

export async function run(
  kind: Kind | undefined,
  name: string | undefined,
  flags: AddFlags,
): Promise<number> {
  const { dir = ".", header, yes, offline, allowRemoteRefs, verbose, ...shape } = flags;
  const options = { offline, allowRemoteRefs, verbose, headers: parseHeaders(header) };
  const isSettled = name !== undefined && Object.keys(shape).length > 0;
  if (!yes && !isSettled && canAsk()) {
    const { runGenerator } = await import("../commands/wizard/environment.js");
    await runGenerator("add", { ...options, dir, capability: { ...shape, kind, name } });
    return 0;
  }
  if (kind === undefined || name === undefined) {
    throw new UsageError(
      `The capability's ${kind ? "name" : "kind"} is missing.`,
      "For example: mcpkiln add tool check_drug",
    );
  }
  await addAndReport(dir, { ...shape, kind, name }, options);
  return 0;
}
