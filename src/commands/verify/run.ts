import type { Fields } from "../../base/fields.js";
import { cached } from "../../base/lazy.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { apiIn } from "../../wire/apis.js";
import type { Answer } from "./answer.js";
import { type Budget, Caller, type CallOptions } from "./caller.js";
import { apiOfTool, type PlannedProject } from "./project.js";
import type { Mend, ToolVerdict, VerifyFinding } from "./result.js";
import { Values } from "./values.js";
import { Wrapper } from "./wrapper.js";

/** A finding as a probe gives it. `--fix` applies its `mends`. */
export interface Proved extends Omit<VerifyFinding, "fixed" | "fixable"> {
  mends?: Mend[];
  /** It fails nothing. */
  isNote?: boolean;
  /** Mending it lets calls work that now fail, so the reads are then tried again. */
  unblocks?: boolean;
}

/** One pass over a built server: how its probes call tools, and where they put what they find. */
export class Run {
  readonly project: PlannedProject;
  readonly budget: Budget;
  /** Real values for arguments, from `--set` and from replies. */
  readonly values: Values;
  readonly verdicts = new Map<string, ToolVerdict>();
  readonly findings: Proved[] = [];
  /** The APIs for which the project's own mock answers. Its replies prove nothing. */
  readonly mocked = new Set<string | undefined>();
  readonly #caller: Caller;
  readonly #wrappers = new Map<string | undefined, Wrapper>();

  constructor(project: PlannedProject, budget: Budget, set: ReadonlyMap<string, string>) {
    this.project = project;
    this.budget = budget;
    this.values = new Values(project.server, set);
    this.#caller = new Caller(project, budget);
  }

  /** Throws `Stopped` after Ctrl-C or when the budget is spent. Let that pass. */
  async call(tool: ToolPlan, args: Fields, options?: CallOptions): Promise<Answer> {
    const answer = await this.#caller.call(tool, args, options);
    const { ok, value, error, isSample } = answer;
    if (isSample) this.mocked.add(apiOfTool(tool));
    // A failure shows the whole reply, even where a stated envelope is taken off the others.
    const isJudged = error?.code === "REJECTED" && error.status === 200;
    const body = isJudged ? error.details?.body : ok && this.#showsEnvelope(tool) && value;
    if (body && !options?.read) this.wrapperOf(apiOfTool(tool)).observe(tool.name, body);
    return this.judge(tool, answer);
  }

  /** Makes a failure of one that the server passed on as a result, for want of knowing its code. */
  judge(tool: ToolPlan, answer: Answer): Answer {
    const { value: body } = answer;
    if (body === undefined || !this.#showsEnvelope(tool)) return answer;
    const code = this.wrapperOf(apiOfTool(tool)).failureCode(body);
    if (code === undefined) return { ...answer, ok: true, error: undefined };
    const details = { code, body };
    const error = { code: "REJECTED", status: 200, error: JSON.stringify(body), details } as const;
    return { ...answer, ok: false, error };
  }

  wrapperOf(api: string | undefined): Wrapper {
    const planned = apiIn(this.project.server, api)?.envelope || undefined;
    return cached(this.#wrappers, api, () => new Wrapper(planned));
  }

  settle({ name }: ToolPlan, verdict: Omit<ToolVerdict, "name">): void {
    this.verdicts.set(name, { name, ...verdict });
  }

  report(finding: Proved): void {
    this.findings.push(finding);
  }

  close(): Promise<void> {
    return this.#caller.close();
  }

  #showsEnvelope(tool: ToolPlan): boolean {
    const { operation, handler, listing } = tool;
    const envelope = apiIn(this.project.server, apiOfTool(tool))?.envelope;
    const isOwn = operation?.data.envelope !== undefined || operation?.data.select || listing.rows;
    return !handler && !isOwn && envelope !== false && (envelope?.detected ?? true);
  }
}
