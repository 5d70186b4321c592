// `--writes`: creates a record, changes one field, compares the rest, and deletes it.
import { type Fields, isFields } from "../../../base/fields.js";
import { oneLine } from "../../../base/line.js";
import { groupBy } from "../../../base/order.js";
import { someOf } from "../../../base/plural.js";
import type { ToolPlan } from "../../../compiler/plan/server.js";
import { isBookkeeping } from "../../../wire/bookkeeping.js";
import { HAZARDS, triggerMet } from "../../../wire/hazards.js";
import { scalarText } from "../../../wire/request/text.js";
import { tell } from "../../terminal.js";
import { type ToolAnswer, describeRefusal } from "../answer.js";
import { Stopped } from "../caller.js";
import { isRead } from "../project.js";
import type { ToolStatus } from "../result.js";
import type { Run } from "../run.js";
import { type Cycle, cyclesFor, type KeyedTool, upstreamName } from "./cycles.js";
import {
  changeOf,
  draftsOf,
  fieldsNamedAs,
  type Listed,
  MOST_KEYS,
  newMark,
  objectsIn,
  type OwnRecord,
  OwnRecords,
  referencesOf,
} from "./records.js";

/** A merged update reads, writes and reads again, may look up codes, and is then read by the run. */
const UPDATE_COST = 6;
const DAY_MS = 86_400_000;
/** After these, the service may have stored the record, or may yet. */
const UNDECIDED = /TIMEOUT|UNAVAILABLE|INTERNAL/;

export async function tryWrites(run: Run, selected: ToolPlan[]): Promise<void> {
  const writes = selected.filter((tool) => !isRead(tool));
  const { cycles, skipped } = cyclesFor(run.project.server, writes);
  for (const tool of writes) {
    const reason = skipped.get(tool.name);
    const status = reason ? "skipped" : "unreached";
    run.settle(tool, { status, reason: reason ?? "The run stopped before it." });
  }
  for (const cycle of cycles) await new CycleTrial(run, cycle).complete();
  // The summary leaves out what was not tried, but these were asked for.
  const verdicts = writes.flatMap(({ name }) => run.verdicts.get(name) ?? []);
  const untried = verdicts.filter(({ status }) => status === "skipped" || status === "unreached");
  for (const [reason, same] of groupBy(untried, (each) => each.reason ?? ""))
    tell(
      oneLine(
        `Not tried: ${someOf(
          same.map(({ name }) => name),
          3,
        )}. ${reason}`,
      ),
    );
}

/** Takes one record from its creation to its deletion. */
class CycleTrial {
  readonly #run: Run;
  readonly #cycle: Cycle;
  readonly #mark = newMark();
  readonly #given: Fields;
  readonly #drafts: Fields[];
  readonly #records: OwnRecords;
  #before: Listed | undefined;
  /** The requests that one look at the list takes. */
  #listCost = 0;
  /** Why a record may be at the service. It is reported however the trial ends. */
  #left: string | undefined;

  constructor(run: Run, cycle: Cycle) {
    this.#run = run;
    this.#cycle = cycle;
    this.#given = givenFor(run, cycle);
    this.#drafts = draftsOf(run.project.server, cycle, this.#mark, this.#given);
    this.#records = new OwnRecords(run, cycle, this.#drafts[0] ?? {}, this.#mark);
  }

  async complete(): Promise<void> {
    const { create, updates } = this.#cycle;
    try {
      const created = await this.#create();
      if (!created) return;
      let { own } = created;
      try {
        for (const update of updates) own = await this.#update(update, own, created.draft);
      } finally {
        await this.#remove(own);
      }
    } finally {
      if (this.#left) {
        const message = `A record with the text "${this.#mark}" ${this.#left}`;
        const fix = "Look for that text at the service, and delete the record by hand.";
        this.#run.report({ code: "left-behind", tool: create.name, message, fix });
      }
    }
  }

  /** Gives the record only when it is proved to be new. */
  async #create(): Promise<{ own: OwnRecord; draft: Fields } | undefined> {
    const { create, list, remove } = this.#cycle;
    const run = this.#run;
    const references = referencesOf(run.project.server, this.#cycle);
    const missing = create.input.properties.flatMap(({ name, required }) =>
      required && references.has(name) && !(name in this.#given) ? name : [],
    );
    if (missing.length > 0)
      return this.#end("unreached", `It needs --set for ${missing.join(", ")}.`, missing);
    const least = this.#drafts.at(-1);
    if (!least) return this.#end("skipped", "Its record has no text to mark it as this run's own.");
    const trigger = triggerMet(create.effects.triggers, least);
    if (trigger)
      return this.#end("skipped", `By ${trigger.path.join(".")}, it ${HAZARDS[trigger.hazard]}.`);

    const spent = run.budget.requests;
    this.#before = await this.#records.list({}, false);
    this.#listCost = run.budget.requests - spent;
    if (list && !this.#before)
      return this.#end(
        "unreached",
        `${list.name} gave no list of the records that exist.`,
        run.values.missing(list),
      );

    let refusal = "";
    for (const draft of this.#drafts) {
      this.#reserve(1 + 2 * MOST_KEYS + 3 * (this.#listCost + 1));
      if (!refusal) tell(`Creating a record with ${create.name}. It has the text "${this.#mark}".`);
      this.#left = "may be left behind, since the run stopped before it was found.";
      const answer = await run.call(create, draft, { always: true, agree: true });
      const { own, listed } = await this.#records.find(answer, draft);
      const isRefused = !answer.ok && !UNDECIDED.test(answer.error?.code ?? "");
      const mayHide = !listed?.isWhole && answer.error?.code === "UPSTREAM_ERROR";
      if (!own && isRefused && !mayHide) {
        this.#left = undefined;
        refusal = describeRefusal(answer);
        if (/FORBIDDEN|UNAUTHENTICATED/.test(answer.error?.code ?? "")) break;
        continue;
      }
      if (await this.#existed(answer, own)) {
        this.#left = undefined;
        const message = `It answered with a record that existed before, which the run then left alone.${own ? ` That record now has the text "${this.#mark}".` : ""}`;
        const fix = "The service does not always create. Check that record by hand.";
        run.report({ code: "existing-record", tool: create.name, message, fix });
        return this.#end("failed", "The id that it gave existed before.");
      }
      if (!own) {
        this.#left = "may be left behind, since no read shows it.";
        const said = answer.ok ? "It succeeded" : describeRefusal(answer);
        return this.#end("failed", `${said}, and no read shows its record.`);
      }
      const key = scalarText(this.#records.keyFor(remove, own) ?? "unknown");
      this.#left = `is left behind, and its ${remove.field} is ${key}.`;
      const reason = `${describeRefusal(answer)}, and stored the record all the same.`;
      run.settle(create, answer.ok ? { status: "passed" } : { status: "failed", reason });
      return { own, draft };
    }
    return this.#end(
      "unreached",
      `${refusal}, and its values were made up. --set gives real ones.`,
    );
  }

  /** The mark alone proves too little, since a "create" may overwrite a record with it. */
  async #existed({ value }: ToolAnswer, own: OwnRecord | undefined): Promise<boolean> {
    const { remove } = this.#cycle;
    const { rows = [], isWhole, total } = this.#before ?? {};
    const answered = objectsIn(value).filter((it) => fieldsNamedAs(remove, it.fields).length > 0);
    const isListed = (record: OwnRecord): boolean =>
      rows.some((row) => this.#records.isSame(row, record));
    if (!own) return answered.some(({ fields }) => isListed({ fields }));
    if (isListed(own)) return true;
    if (isWhole) return false;
    // Without the whole list, a record's age or the total may still show it.
    if (isOld(own.fields)) return true;
    if (total === undefined) return false;
    return ((await this.#records.list())?.total ?? Infinity) <= total;
  }

  /** Gives the record as the update leaves it. */
  async #update(update: KeyedTool, own: OwnRecord, draft: Fields): Promise<OwnRecord> {
    const { tool } = update;
    const { create, remove, read = remove } = this.#cycle;
    const [run, records] = [this.#run, this.#records];
    const settle = (status: ToolStatus, reason?: string): void =>
      run.settle(tool, { status, reason });
    const keys = [update, read, remove].map((each) => records.keyFor(each, own));
    const text = `${this.#mark}z${this.#cycle.updates.indexOf(update)}`;
    const change = changeOf(tool, own.fields, keys, text, run.project.server.schemas);
    const address = records.address(update, keys[0]);
    if (!change || !address) {
      settle("unreached", "The record has no text that it could change.");
      return own;
    }
    // What an update requires is sent as it is stored, as a model would send it.
    const required = tool.input.properties.flatMap(({ name, required: isNeeded }) => {
      const stored = records.argument(tool, name, own.fields[upstreamName(tool, name)]);
      return isNeeded
        ? [[name, stored ?? draft[name] ?? own.fields[upstreamName(tool, name)]]]
        : [];
    });
    const args = { ...Object.fromEntries(required), ...address, [change.argument]: change.value };
    const trigger = triggerMet(tool.effects.triggers, args);
    if (trigger) {
      settle("skipped", `By ${trigger.path.join(".")}, it ${HAZARDS[trigger.hazard]}.`);
      return own;
    }

    this.#reserve(UPDATE_COST + this.#listCost);
    const answer = await run.call(tool, args, { always: true, agree: true });
    const after = await records.again(own);
    if (!answer.ok || !after) {
      const isOpen = /INVALID_ARGUMENTS|FORBIDDEN/.test(answer.error?.code ?? "");
      const said = answer.ok ? "The record could not be read after it" : describeRefusal(answer);
      settle(isOpen ? "unreached" : "failed", `${said}.`);
      return own;
    }
    const sent = Object.keys(draft).map((name) => upstreamName(create, name));
    const noted = Object.keys(answer.notes._edit?.alsoChanged ?? {});
    const lost = lostFields(own.fields, after, [...sent, ...noted], text).filter(
      (field) => field !== change.field,
    );
    const isApplied = String(after[change.field]).toLowerCase().includes(text);
    if (lost.length > 0) {
      const message = `Changing only ${change.field} also emptied or changed ${someOf(lost, 12)}.`;
      const route = own.path && this.#cycle.read?.tool.operation.source.route;
      const taken = tool.input.properties.map(({ name }) => upstreamName(tool, name));
      const isMendable =
        route &&
        tool.merges?.answer !== "yes" &&
        lost.every((it) => taken.includes(it.split(".")[0]!));
      run.report({
        code: "lossy-edit",
        tool: tool.name,
        field: lost[0],
        message,
        fix: isMendable
          ? `Give the tool mergeFrom: ${route} in mcp.yaml.`
          : "Merging cannot keep these. Have the service keep them, or skip the tool.",
        mends: isMendable ? [{ path: ["tools", tool.name, "mergeFrom"], value: route }] : undefined,
      });
      settle("failed", "It changes fields that it was not given.");
    } else if (isApplied) settle("passed");
    else settle("failed", `It succeeded, and ${change.field} kept its value.`);
    return { ...own, fields: { ...after, ...keyFields(own, keys) } };
  }

  async #remove(own: OwnRecord): Promise<void> {
    const { remove } = this.#cycle;
    const [run, records] = [this.#run, this.#records];
    const args = records.address(remove, records.keyFor(remove, own));
    if (!args) {
      const reason = `The record does not show its ${remove.field}.`;
      return run.settle(remove.tool, { status: "unreached", reason });
    }
    const answer = await run.call(remove.tool, args, { always: true, agree: true });
    const after = await records.again(own);
    // The list also shows a copy that an update inserted, and that a record is only flagged as deleted.
    const listed = await records.list();
    const isListed = listed?.rows.some((row) => records.isMarked(row));
    const isFlagged =
      listed?.isWhole && after && JSON.stringify(after) !== JSON.stringify(own.fields);
    const isGone = after === null || (answer.ok && isFlagged && !isListed);
    if (isGone)
      this.#left = isListed ? "is left behind, as a copy of the one that was deleted." : undefined;
    const said = answer.ok ? "It succeeded" : describeRefusal(answer);
    const reason = isGone ? `${said}.` : `${said}, and the record is not known to be gone.`;
    run.settle(
      remove.tool,
      isGone && answer.ok ? { status: "passed" } : { status: "failed", reason },
    );
  }

  /** Stops before a write unless the budget also covers deleting the record and seeing it gone. */
  #reserve(cost: number): void {
    const { requests, most, signal } = this.#run.budget;
    if (signal.aborted) throw new Stopped("interrupted");
    if (requests + cost + 4 + 2 * this.#listCost > most) throw new Stopped("budget");
  }

  /** Settles the create, and with it the tools that needed its record. */
  #end(status: ToolStatus, reason: string, missing?: string[]): undefined {
    const { create, updates, remove } = this.#cycle;
    for (const { tool } of [...updates, remove]) {
      if (this.#run.verdicts.get(tool.name)?.status === "passed") continue;
      this.#run.settle(tool, {
        status: status === "skipped" ? status : "unreached",
        reason: "The run could create no record for it.",
        missing,
      });
    }
    this.#run.settle(create, { status, reason, missing });
    return undefined;
  }
}

/** The create's values from `--set`, and the ids of the records that it must refer to. */
function givenFor({ values, project }: Run, cycle: Cycle): Fields {
  const { create } = cycle;
  const references = referencesOf(project.server, cycle);
  // Only these are looked for in replies, since the rest of the record is made up.
  const properties = create.input.properties.filter(
    ({ name, required }) => required && references.get(name) === "related",
  );
  const [found] = values.attempts({ ...create, input: { ...create.input, properties } });
  const set = values.leaves(create).map((leaf) => [leaf.argument, values.given(leaf)]);
  return { ...found?.args, ...Object.fromEntries(set.filter(([, value]) => value !== undefined)) };
}

/** Whether a record says that it was created longer ago than a time zone could explain. */
function isOld(record: Fields): boolean {
  return Object.entries(record).some(([name, value]) => {
    const isCreation = /^(?:gmt_?)?creat/i.test(name) && /^[12]\d{3}-/.test(String(value));
    return isCreation && Date.parse(String(value)) < Date.now() - 2 * DAY_MS;
  });
}

/** The fields that were emptied, and those of `watched` that changed in any way. */
function lostFields(before: Fields, after: Fields, watched: string[], text: string): string[] {
  // A masked value has a new token in each result.
  const spelt = (value: unknown): string =>
    JSON.stringify(value ?? null).replaceAll(/mtk_[\w-]+/g, "mtk_");
  const isEmpty = (value: unknown): boolean => /^(?:null|""|\[\]|\{\})$/.test(spelt(value));
  return Object.entries(before).flatMap(([name, was]) => {
    const is = after[name];
    if (isEmpty(was) || isBookkeeping(name) || spelt(was) === spelt(is)) return [];
    if (isFields(was) && isFields(is)) {
      const inner = watched.includes(name) ? Object.keys(was) : [];
      return lostFields(was, is, inner, text).map((field) => `${name}.${field}`);
    }
    // A slug follows its name.
    const follows = spelt(is).toLowerCase().includes(text);
    return isEmpty(is) || (watched.includes(name) && !follows) ? name : [];
  });
}

/** An update may empty even the fields that the delete is addressed by. */
function keyFields({ fields }: OwnRecord, keys: unknown[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => keys.includes(value)));
}
