import { type Fields, isFields } from "../../base/fields.js";
import { counted } from "../../base/plural.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import { isKeyName, pagingRoleOf } from "../../wire/paging-fields.js";
import { tell } from "../terminal.js";
import { describeRefusal, isBlocked, missingHeader, rowsIn } from "./answer.js";
import type { Budget } from "./caller.js";
import type { ToolVerdict } from "./result.js";
import type { Run } from "./run.js";
import { type CallAttempt, dateTargetOf, type Leaf, type Specimen } from "./values.js";

/** Sees each call, and gives up on an API that cannot be used. */
interface Watcher {
  isUsable(tool: ToolPlan): boolean;
  watch(specimen: Specimen): Promise<void>;
}

/** For one tool, in one round. */
const MOST_ATTEMPTS = 5;
const MOST_ROUNDS = 3;
/** Filters and paging can be tried only on a list that has several rows. */
const ENOUGH_ROWS = 2;

/** Calls each read with the best values known, each after the reads that give it those. */
export class Sweep {
  readonly #run: Run;
  readonly #tools: ToolPlan[];
  readonly #calls = new Map<ToolPlan, Specimen[]>();

  constructor(run: Run, tools: ToolPlan[]) {
    this.#run = run;
    const depth = ({ operation }: ToolPlan): number =>
      (operation?.source.path.split("{").length ?? 9) * 100 +
      (operation?.source.path.split("/").length ?? 0);
    const byName = new Map(tools.map((tool) => [tool.name, tool]));
    const ordered = new Set<ToolPlan>();
    const add = (tool: ToolPlan): void => {
      if (!byName.delete(tool.name)) return;
      for (const name of Object.values(tool.listing.idsFrom ?? {}).flat()) {
        const lookup = byName.get(name);
        if (lookup) add(lookup);
      }
      ordered.add(tool);
    };
    tools.toSorted((a, b) => depth(a) - depth(b)).forEach(add);
    this.#tools = [...ordered];
  }

  /** Later replies give values that earlier tools lacked, so those get further rounds. */
  async complete(connections: Watcher): Promise<void> {
    for (let round = 0; round < MOST_ROUNDS; round++) {
      for (const tool of withProgress(
        round === 0 ? "Reads" : "Reads, again",
        this.#tools,
        this.#run.budget,
      )) {
        if (round > 0 && this.#best(tool)?.answer.ok) continue;
        for (const attempt of this.#untried(tool)) {
          if (!connections.isUsable(tool)) break;
          const specimen = await this.call(tool, attempt);
          await connections.watch(specimen);
          if (!isWorthAnother(specimen)) break;
        }
      }
    }
  }

  async call(tool: ToolPlan, attempt: CallAttempt): Promise<Specimen> {
    const answer = await this.#run.call(tool, attempt.args);
    const specimen = { ...attempt, tool, answer };
    this.#calls.set(tool, [...(this.#calls.get(tool) ?? []), specimen]);
    if (answer.ok) this.#run.values.learn(tool, attempt.args, answer);
    return specimen;
  }

  /** Every call that was made, judged by all that is now known of the envelope. */
  calls(tool: ToolPlan): Specimen[] {
    const made = this.#calls.get(tool) ?? [];
    return made.map((each) => ({ ...each, answer: this.#run.judge(tool, each.answer) }));
  }

  /** The best call of each tool that was called. */
  specimens(): Specimen[] {
    return this.#tools.flatMap((tool) => this.#best(tool) ?? []);
  }

  verdict(tool: ToolPlan): Omit<ToolVerdict, "name"> | undefined {
    const best = this.#best(tool);
    const { values } = this.#run;
    if (!best) {
      const missing = values.missing(tool);
      const reason = `No real value is known for ${missing.join(", ")}.`;
      return missing.length > 0 ? { status: "unreached", reason, missing } : undefined;
    }
    const { answer, trust } = best;
    // Some services answer a success with no data for a record that is absent.
    const isVoid = answer.ok && trust === "guess" && isNull(answer.value);
    if (answer.ok && !isVoid) return { status: "passed" };
    const { code, status } = answer.error ?? {};
    const said = isVoid ? "The API gave no record" : describeRefusal(answer);
    if (answer.elsewhere) return { status: "skipped", reason: `${said}, which is another host.` };
    if (code === "FORBIDDEN" && status === undefined)
      return { status: "skipped", reason: "A guard of the server, such as MCP_TAGS, refuses it." };
    if (code === "FORBIDDEN") return { status: "unreached", reason: `${said} to this account.` };
    if (!isVoid && !provesNothing(best)) return { status: "failed", reason: `${said}.` };
    const missing = values
      .leaves(tool)
      .filter((leaf) => leaf.required && values.given(leaf) === undefined)
      .map(({ argument }) => argument);
    const cause = trust === "guess" ? "its values were guessed" : "there may be no such record";
    return { status: "unreached", reason: `${said}, and ${cause}.`, missing };
  }

  #best(tool: ToolPlan): Specimen | undefined {
    const rank = (specimen: Specimen): number =>
      specimen.answer.ok ? 2 + substanceOf(specimen) : Number(!provesNothing(specimen));
    return this.calls(tool).sort((a, b) => rank(b) - rank(a))[0];
  }

  *#untried(tool: ToolPlan): Iterable<CallAttempt> {
    const { values, project } = this.#run;
    const made = (): Specimen[] => this.#calls.get(tool) ?? [];
    const isNew = ({ args }: { args: Fields }): boolean =>
      !made().some((each) => JSON.stringify(each.args) === JSON.stringify(args));
    if (made().some((each) => !isWorthAnother(each))) return;
    yield* values.attempts(tool).filter(isNew).slice(0, MOST_ATTEMPTS);

    // Specs often call an argument optional that the service cannot do without.
    const wantsMore = (each: Specimen): boolean =>
      !each.answer.ok && each.answer.error?.status !== 404 && isWorthAnother(each);
    const kinds = [
      (leaf: Leaf): boolean => /page|size|limit/.test(pagingRoleOf(leaf.name) ?? ""),
      (leaf: Leaf): boolean => dateTargetOf(leaf, tool, project.server) !== undefined,
      (leaf: Leaf): boolean => isKeyName(leaf.name),
    ];
    for (const also of kinds) {
      const [attempt] = this.calls(tool).every(wantsMore) ? values.attempts(tool, also) : [];
      if (attempt && isNew(attempt)) yield attempt;
    }
  }
}

/** How much a reply shows: its rows, or else whether it holds anything. */
function substanceOf({ answer, tool }: Specimen): number {
  const { value } = answer;
  const rows = Array.isArray(value) ? value : rowsIn(answer, tool);
  if (Array.isArray(rows)) return rows.length;
  return isNull(value) ? 0 : ENOUGH_ROWS;
}

const isNull = (value: unknown): boolean =>
  value === null || (isFields(value) && value.data === null);

function isWorthAnother(specimen: Specimen): boolean {
  const { answer } = specimen;
  if (answer.ok) return substanceOf(specimen) < ENOUGH_ROWS;
  return !answer.elsewhere && !missingHeader(answer) && !isBlocked(answer);
}

/** Whether a failure may be the fault of the values. Services answer even 500 for a record that is absent. */
function provesNothing({ answer: { error }, trust, tool }: Specimen): boolean {
  if (error?.code === "INVALID_ARGUMENTS") return true;
  if (trust === undefined || /UNAUTHENTICATED|TIMEOUT|UNAVAILABLE/.test(error?.code ?? ""))
    return false;
  if (trust === "guess") return true;
  // A record that its own list has just shown exists, while a part of it, such as its photo, may not.
  const isListed = trust === "listed" && tool.operation?.source.path.endsWith("}");
  return !isListed && (error?.status ?? 500) < 500 && error?.code !== "UPSTREAM_ERROR";
}

const LOG_EVERY_MS = 10_000;

/** Goes through items and shows how far it is: on one line in a terminal, and now and then in a log. */
export function* withProgress<Item>(
  label: string,
  items: readonly Item[],
  budget: Budget,
): Iterable<Item> {
  const { stderr } = process;
  let toldAt = performance.now();
  try {
    for (const [index, item] of items.entries()) {
      const line = `${label}: ${index} of ${items.length}, after ${counted(budget.requests, "request")}`;
      if (stderr.isTTY) stderr.write(`\u001b[K${line}\r`);
      else if (performance.now() - toldAt > LOG_EVERY_MS) {
        tell(`${line}.`);
        toldAt = performance.now();
      }
      yield item;
    }
  } finally {
    if (stderr.isTTY) stderr.write("\u001b[K");
  }
}
