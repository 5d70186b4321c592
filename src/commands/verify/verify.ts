import { counted } from "../../base/plural.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { builtServer } from "../client/build.js";
import { tell } from "../terminal.js";
import { type Budget, Stopped } from "./caller.js";
import { Connections } from "./connection.js";
import { addressOf, apiOfTool, planForVerify } from "./project.js";
import type { StopReason, VerifyResult } from "./result.js";
import { Run } from "./run.js";
import { reasonToSkip, selectTools } from "./selection.js";
import { Sweep } from "./sweep.js";

export interface VerifyOptions extends Pick<Budget, "most" | "signal"> {
  set: ReadonlyMap<string, string>;
  include: string[];
  writes: string[];
  fix: boolean;
}

export async function verifyProject(root: string, options: VerifyOptions): Promise<VerifyResult> {
  const { most, signal, writes } = options;
  const budget: Budget = { requests: 0, most, signal, mayWrite: writes.length > 0 };
  const project = await planForVerify(root);
  await builtServer(root);
  const { server } = project;
  const run = new Run(project, budget, options.set);
  const chosen =
    options.include.length > 0 ? selectTools(server, options.include, "--include") : server.tools;
  const reads: ToolPlan[] = [];
  for (const tool of server.tools) {
    const reason = chosen.includes(tool) ? reasonToSkip(project, tool) : "--include leaves it out.";
    run.settle(tool, {
      status: reason ? "skipped" : "unreached",
      reason: reason ?? "The run stopped before it.",
    });
    if (!reason) reads.push(tool);
  }
  const apis = [...new Set(reads.map(apiOfTool))];
  const targets = apis.flatMap((api) => addressOf(project, api)?.href.replace(/\/$/, "") ?? []);
  tell(`Trying ${counted(reads.length, "read")} at ${targets.join(" and ")}.`);
  const sweep = new Sweep(run, reads);
  const connections = new Connections(run);
  let stopped: StopReason | undefined;
  try {
    for (const api of apis)
      await connections.open(
        api,
        reads.filter((tool) => apiOfTool(tool) === api),
        sweep,
      );
    await sweep.complete(connections, () => {});
    for (const tool of reads) {
      const verdict = sweep.verdict(tool);
      if (verdict && connections.isUsable(tool)) run.settle(tool, verdict);
    }
    // --writes goes here.
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    stopped = error.reason;
  } finally {
    await run.close();
  }
  const tools = [...run.verdicts.values()];
  const findings = run.findings.map(({ mends: _, ...finding }) => ({ ...finding, fixed: false }));
  const ok = findings.length === 0 && tools.every(({ status }) => status !== "failed");
  if (connections.isAnyLost) stopped ??= "connection";
  return { ok, requests: budget.requests, targets, stopped, tools, findings, notes: [], server };
}
