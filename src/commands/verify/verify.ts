import { counted, someOf } from "../../base/plural.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { isStale } from "../../conventions/stamp.js";
import { builtServer } from "../client/build.js";
import { generateProject } from "../generate/generate.js";
import { tell } from "../terminal.js";
import { type Budget, Stopped } from "./caller.js";
import { Connections, type GivenUp } from "./connection.js";
import { applyFixes, filesOf } from "./fix.js";
import { probeBodyDates, probeDates } from "./probes/dates.js";
import { probeDrift } from "./probes/drift.js";
import { probeEnvelope } from "./probes/envelope.js";
import { baselineOf, probeFilters } from "./probes/filters.js";
import { probePaging } from "./probes/paging.js";
import { probePrivateData } from "./probes/private-data.js";
import {
  addressOf,
  apiOfTool,
  planForVerify,
  type PlannedProject,
  reasonNotToCall,
  selectTools,
} from "./project.js";
import type { StopReason, VerifyFinding, VerifyResult } from "./result.js";
import { type Proved, Run } from "./run.js";
import { Sweep, withProgress } from "./sweep.js";
import type { Specimen } from "./values.js";
import { tryWrites } from "./writes/writes.js";

interface VerifyOptions extends Pick<Budget, "most" | "signal"> {
  set: ReadonlyMap<string, string>;
  include: string[];
  writes: string[];
  fix: boolean;
}

/** A base path, a credential's prefix, an envelope and a date's format may each hide the next fault. */
const MOST_PASSES = 5;

/** Tries a project's server on its real API. Throws `KilnError` only for a project that cannot be used. */
export async function verifyProject(root: string, options: VerifyOptions): Promise<VerifyResult> {
  const { most, signal, writes, fix } = options;
  const budget: Budget = { requests: 0, most, signal, mayWrite: writes.length > 0 };
  if (fix && isStale(root)) await generateProject(root, { offline: true });
  const fixed: Proved[] = [];
  const tried = new Set<string>();
  const givenUp: GivenUp = new Map();
  const mend = async (findings: Proved[]): Promise<boolean> => {
    const fresh = findings.filter(
      (each) => fix && !signal.aborted && each.mends && !tried.has(keyOf(each)),
    );
    for (const finding of fresh) tried.add(keyOf(finding));
    const written = await applyFixes(root, fresh);
    fixed.push(...written);
    if (written.length > 0)
      tell(
        `Wrote ${counted(written.length, "fix", "fixes")} to ${[...new Set(written.flatMap(filesOf))].join(" and ")}, and regenerated.`,
      );
    return written.length > 0;
  };

  for (let count = 1; ; count++) {
    const spent = budget.requests;
    const pass = new Pass(await planForVerify(root), budget, options, givenUp);
    const { run } = pass;
    await builtServer(root);
    await pass.step(() => pass.reach());
    const canRepeat = count < MOST_PASSES && budget.requests * 2 - spent < most;
    if (canRepeat && (await mend(run.findings.filter(({ unblocks }) => unblocks)))) {
      await run.close();
      continue;
    }
    await pass.step(() => pass.probe());
    await run.close();

    // A fault that shows again after its fix is still open.
    const again = new Set(run.findings.map(keyOf));
    const earlier = fixed.filter((finding) => !again.has(keyOf(finding)));
    const isChanged = await mend(run.findings);
    const { server } = isChanged ? await planForVerify(root) : run.project;
    if (isChanged) await builtServer(root);
    if (
      isChanged &&
      !run.project.server.redact?.everywhere?.length &&
      server.redact?.everywhere?.length
    )
      pass.noteFiles();

    for (const { code, tool: name = "" } of fixed) {
      const reason = "Its fix has not been tried yet.";
      if (code === "lossy-edit") run.verdicts.set(name, { name, status: "unreached", reason });
    }
    const all = [...earlier, ...run.findings];
    const shown = (isNote: boolean): VerifyFinding[] =>
      all
        .filter((each) => (each.isNote ?? false) === isNote)
        .map((each) => toFinding(each, fixed.includes(each)));
    const [tools, findings] = [[...run.verdicts.values()], shown(false)];
    const { targets, stopped } = pass;
    const isMock = run.mocked.size > 0;
    const whose = [...run.mocked].map((api) => (api ? `the API ${api}` : "the API"));
    if (isMock)
      tell(`This is the project's mock, so the run proves nothing about ${someOf(whose)}.`);
    const isCut = stopped !== undefined && stopped !== "budget";
    const ok =
      !isCut &&
      findings.every((each) => each.fixed) &&
      tools.every(({ status }) => status !== "failed");
    return {
      ok,
      requests: budget.requests,
      targets,
      stopped,
      isMock,
      tools,
      findings,
      notes: shown(true),
      server,
    };
  }
}

const keyOf = ({ code, tool, message }: Proved): string => `${code} ${tool} ${message}`;

function toFinding(proved: Proved, fixed: boolean): VerifyFinding {
  const { code, tool, argument, field, message, mends } = proved;
  const fix = fixed ? `Written to ${filesOf(proved).join(" and ")}.` : proved.fix;
  return { code, tool, argument, field, message, fix, fixable: mends !== undefined, fixed };
}

/** One go through the tools of a built server. */
class Pass {
  readonly run: Run;
  readonly targets: string[];
  stopped: StopReason | undefined;
  readonly #reads: ToolPlan[] = [];
  readonly #writes: ToolPlan[];
  readonly #apis: (string | undefined)[];
  readonly #sweep: Sweep;
  readonly #connections: Connections;
  #isOver = false;

  constructor(
    project: PlannedProject,
    budget: Budget,
    { set, include, writes }: VerifyOptions,
    givenUp: GivenUp,
  ) {
    const { server } = project;
    const run = new Run(project, budget, set);
    const chosen = include.length > 0 ? selectTools(server, include, "--include") : server.tools;
    for (const tool of server.tools) {
      const reason = chosen.includes(tool)
        ? reasonNotToCall(project, tool)
        : "--include leaves it out.";
      run.settle(
        tool,
        reason
          ? { status: "skipped", reason }
          : { status: "unreached", reason: "The run stopped before it." },
      );
      if (!reason) this.#reads.push(tool);
    }
    this.run = run;
    this.#writes = selectTools(server, writes, "--writes");
    this.#apis = [...new Set([...this.#reads, ...this.#writes].map(apiOfTool))];
    this.targets = this.#apis.flatMap(
      (api) => addressOf(project, api)?.href.replace(/\/$/, "") ?? [],
    );
    this.#sweep = new Sweep(run, this.#reads);
    this.#connections = new Connections(run, givenUp);
    const unused = run.values.unusedNames();
    if (unused.length > 0)
      tell(`warning: No argument takes what --set gives for ${unused.join(", ")}.`);
  }

  /** Does the work unless the run has ended, and keeps whatever was found before it ends. */
  async step(work: () => Promise<void>): Promise<void> {
    try {
      if (!this.#isOver) await work();
    } catch (error) {
      if (!(error instanceof Stopped)) {
        await this.run.close();
        throw error;
      }
      this.#isOver = true;
      this.stopped = error.reason;
    }
    if (this.#connections.isAnyLost) this.stopped ??= "connection";
  }

  /** The connection, each read, and the faults that keep reads from working. */
  async reach(): Promise<void> {
    const { run, targets } = this;
    const [sweep, connections] = [this.#sweep, this.#connections];
    const { most, requests } = run.budget;
    const where = targets.length > 0 ? ` at ${targets.join(" and ")}` : "";
    const what =
      counted(this.#reads.length, "read") +
      (this.#writes.length > 0 ? " and the chosen writes" : "");
    tell(
      `Trying ${what}${where}, one at a time, with at most ${counted(most - requests, "request")}.`,
    );
    try {
      for (const api of this.#apis)
        await connections.open(
          api,
          this.#reads.filter((tool) => apiOfTool(tool) === api),
          sweep,
        );
      await sweep.complete(connections);
      await connections.reportRefusals();
    } finally {
      // This needs no request, so a run that ends early still reports it.
      for (const tool of this.#reads) await this.#judge(tool);
    }
    for (const api of this.#apis) {
      const calls = this.#reads.flatMap((tool) =>
        apiOfTool(tool) === api && this.#mayProbe(tool) ? sweep.calls(tool) : [],
      );
      if (calls.length > 0) await probeEnvelope(run, api, calls);
      probeBodyDates(run, api, calls);
    }
    for (const specimen of withProgress("Dates", this.#specimens(), run.budget))
      await probeDates(run, specimen);
  }

  async probe(): Promise<void> {
    const { run } = this;
    for (const specimen of withProgress("Filters and paging", this.#specimens(), run.budget)) {
      const baseline = await baselineOf(run, specimen);
      if (!baseline) continue;
      await probeFilters(run, baseline);
      await probePaging(run, baseline);
    }
    const writes = this.#writes.filter((tool) => this.#mayProbe(tool));
    if (!this.#connections.isAnyLost) await tryWrites(run, writes);
  }

  /** A first rule under `redact.everywhere` makes the server refuse files, since it cannot mask them. */
  noteFiles(): void {
    const { tools } = this.run.project.server;
    const asRows = this.run.findings.flatMap(({ tool, mends = [] }) =>
      mends.some((mend) => "path" in mend && mend.path.at(-1) === "rows") ? tool : [],
    );
    const givers = tools.filter(
      (tool) =>
        !asRows.includes(tool.name) &&
        !tool.listing.allowBinary &&
        this.#sweep.calls(tool).some(({ answer }) => answer.file),
    );
    if (givers.length === 0) return;
    this.run.report({
      code: "withheld-file",
      message: `With masks in place, the files of ${someOf(givers.map(({ name }) => name))} are withheld from the model.`,
      fix: "Give allowBinary: true to each tool whose files hold nothing private.",
      isNote: true,
    });
  }

  async #judge(tool: ToolPlan): Promise<void> {
    const { run } = this;
    const calls = this.#sweep.calls(tool);
    const verdict = this.#sweep.verdict(tool);
    if (verdict?.status !== "passed" && !this.#connections.isUsable(tool))
      return run.settle(tool, { status: "unreached", reason: "Its API could not be used." });
    if (verdict && run.mocked.has(apiOfTool(tool))) {
      const status = verdict.status === "failed" ? "unreached" : verdict.status;
      return run.settle(tool, { ...verdict, status });
    }
    probeDrift(run, calls);
    const masked = await probePrivateData(run, calls);
    if (verdict) run.settle(tool, { ...verdict, ...(masked.length > 0 && { masked }) });
  }

  #mayProbe(tool: ToolPlan): boolean {
    return this.#connections.isUsable(tool) && !this.run.mocked.has(apiOfTool(tool));
  }

  #specimens(): Specimen[] {
    return this.#sweep.specimens().filter(({ tool }) => this.#mayProbe(tool));
  }
}
