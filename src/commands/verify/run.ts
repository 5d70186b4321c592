import { type Fields, isFields, isScalar, valueAt } from "../../base/fields.js";
import { cached, lazy } from "../../base/lazy.js";
import { groupBy } from "../../base/order.js";
import type { ToolPlan } from "../../compiler/plan/server.js";
import type { Envelope } from "../../contract/api-settings.js";
import { apiIn } from "../../wire/apis.js";
import {
  DATA_FIELDS,
  INCIDENTAL_FIELD,
  isFailureCode,
  isRecordId,
  MESSAGE_FIELDS,
  pick,
  saysSuccess,
  STATUS_FIELDS,
} from "../../wire/envelope-fields.js";
import { fieldsIn, isCount, isPositionName, isTotal, nameOf } from "../../wire/paging-fields.js";
import type { ToolAnswer } from "./answer.js";
import { type Budget, ToolCaller, type CallOptions } from "./caller.js";
import { apiOfTool, type PlannedProject } from "./project.js";
import type { Mend, ToolVerdict, VerifyFinding } from "./result.js";
import { Values } from "./values.js";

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
  readonly #caller: ToolCaller;
  readonly #wrappers = new Map<string | undefined, Wrapper>();

  constructor(project: PlannedProject, budget: Budget, set: ReadonlyMap<string, string>) {
    this.project = project;
    this.budget = budget;
    this.values = new Values(project.server, set);
    this.#caller = new ToolCaller(project, budget);
  }

  /** Throws `Stopped` after Ctrl-C or when the budget is spent. Let that pass. */
  async call(tool: ToolPlan, args: Fields, options?: CallOptions): Promise<ToolAnswer> {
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
  judge(tool: ToolPlan, answer: ToolAnswer): ToolAnswer {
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

type Code = Envelope["success"][number];
type Parts = Omit<Envelope, "success">;

const STATUS = [...STATUS_FIELDS, /^(?:状态|(?:状态|返回|响应|结果|错误|代)码)$/];
const MESSAGE = [...MESSAGE_FIELDS, /^(?:返回|错误|提示)?(?:消息|信息|提示)$/];
const DATA = [...DATA_FIELDS, /^(?:数据|结果)$/];
const HEAD = /^(?:\w*head(?:er)?|meta|status)$/i;

/** Learns from one API's whole replies which envelope they come in, and which code means success. */
export class Wrapper {
  /** One reply for each tool: the first that holds data, if any does. */
  readonly #replies = new Map<string, unknown>();
  readonly #planned: Envelope | undefined;
  #learnt = lazy(() => this.#learn());

  constructor(planned: Envelope | undefined) {
    this.#planned = planned;
  }

  observe(tool: string, body: unknown): void {
    const earlier = this.#replies.get(tool);
    const parts = this.#planned ?? partsOf(earlier);
    if (earlier !== undefined && (!parts || holdsData(earlier, parts))) return;
    this.#replies.set(tool, body);
    this.#learnt = lazy(() => this.#learn());
  }

  /** Undefined unless at least half of the tools reply in it. Its `success` may be empty. */
  get envelope(): Envelope | undefined {
    return this.#learnt();
  }

  #learn(): Envelope | undefined {
    const all = [...this.#replies.values()];
    const shapes = all.flatMap((body) => partsOf(body) ?? []);
    const usual = commonest(shapes, ({ field }) => field);
    const shown = usual.length * 2 >= all.length ? usual : [];
    const parts = this.#planned ?? shown.find(({ data }) => data) ?? shown[0];
    if (!parts) return undefined;

    const codeOf = (body: unknown): Code => valueAt(body, parts.field) as Code;
    const wrapped = all.filter((body) => isScalar(codeOf(body)) && !isFailureCode(codeOf(body)));
    const filled = wrapped.filter((body) => holdsData(body, parts) && codeOf(body) !== false);
    // A failure may hold data too, so a second code needs its message to vouch for it.
    const succeeded = [
      ...commonest(filled, (body) => String(codeOf(body))),
      ...wrapped.filter((body) => saysSuccess(valueAt(body, parts.message ?? ""))),
    ];
    // A field of an unknown name passes for a code only if several tools give it the same value.
    const isSteady = filled.length > 1 && new Set(filled.map(codeOf)).size === 1;
    if (!this.#planned && isGuessed(parts) && !isSteady) return undefined;
    return { ...parts, success: [...new Set(succeeded.map(codeOf))] };
  }

  /** The code of a reply that is a failure, as far as the other replies show. */
  failureCode(body: unknown): Code | undefined {
    const own = partsOf(body);
    const envelope = own && this.envelope;
    if (!envelope || own.field !== envelope.field) return undefined;
    if (isGuessed(own) && own.message !== envelope.message) return undefined;
    const code = valueAt(body, envelope.field) as Code;
    const message = valueAt(body, envelope.message ?? "");
    const isSuccess = [...envelope.success, ...(this.#planned?.success ?? [])].some(
      (each) => String(each) === String(code),
    );
    if (isSuccess || code === true || saysSuccess(code) || saysSuccess(message)) return undefined;
    if (holdsData(body, envelope)) return undefined;
    // What stands beside an empty list may be a count or a time, and no code.
    if (isGuessed(envelope) && !Object.values(body as Fields).every(isBare)) return undefined;
    // Until a success has been seen, a usual code for one or a word such as `UP` may be one.
    const isTelling =
      code === false || (Boolean(message) && /^(?!200$)\w*-?[1-9]/.test(String(code)));
    return envelope.success.length > 0 || isTelling ? code : undefined;
  }
}

const isBare = (value: unknown): boolean => value === null || isScalar(value);

/** Whether its parts were known by their places, and not by their names. Only a failure can then prove it. */
export function isGuessed({ field, message }: Parts): boolean {
  const isKnown = (path: string, names: RegExp[]): boolean =>
    pick(path.split(".").slice(-1), names) !== undefined;
  return !isKnown(field, STATUS) || (message !== undefined && !isKnown(message, MESSAGE));
}

function commonest<Item>(items: Item[], key: (item: Item) => string): Item[] {
  return [...groupBy(items, key).values()].sort((a, b) => b.length - a.length)[0] ?? [];
}

/** The parts of a reply that looks like an envelope. Its code may stand in a head. */
function partsOf(body: unknown): Parts | undefined {
  if (!isFields(body) || Object.keys(body).some(isRecordId)) return undefined;
  const scalars = fieldsIn(body).filter(
    ({ keys, value }) =>
      isBare(value) && (keys.length === 1 || (keys.length === 2 && HEAD.test(keys[0] ?? ""))),
  );
  const named = (patterns: RegExp[]): string | undefined => {
    const name = pick(
      scalars.flatMap(({ keys }) => keys.at(-1) ?? []),
      patterns,
    );
    return scalars.find(({ keys }) => keys.at(-1) === name)?.keys.join(".");
  };
  let [field, message] = [named(STATUS), named(MESSAGE)];
  // `rows` stands beside `total`, so it is not something to unwrap.
  const data = pick(
    Object.keys(body).filter((name) => name !== "rows"),
    DATA,
  );
  const ignore = Object.keys(body).filter((name) => INCIDENTAL_FIELD.test(name) && name !== field);
  const others = Object.keys(body).filter((name) => name !== data && !ignore.includes(name));
  // Whatever their names, a code and a text that stand alone beside the data may be an envelope.
  const isPage = scalars.some(
    (each) => isTotal(each) || isCount(each) || isPositionName(nameOf(each)),
  );
  if (others.length === 2 && !isPage && others.every((name) => isBare(body[name]))) {
    const isCode = (name: string): boolean => /^(?:[A-Z_.-]*\d+|[A-Z_]+)$/.test(String(body[name]));
    field ??= others.find((name) => name !== message && (message ?? isCode(name)));
    message ??= others.find((name) => name !== field && typeof body[name] === "string");
  }
  const isAlone = data !== undefined && others.length === 1;
  if (!field || !isScalar(valueAt(body, field)) || !(message ?? isAlone)) return undefined;
  const code = /success$/i.test(field) ? named(STATUS.slice(1)) : undefined;
  return { field, code, message, data, ignore: ignore.length > 0 ? ignore : undefined };
}

function holdsData(body: unknown, { field, code, message, ignore = [] }: Parts): boolean {
  const own = [field, code, message, ...ignore].map((path) => path?.split(".")[0]);
  const isFilled = (value: unknown): boolean =>
    typeof value === "object" && value !== null && Object.keys(value).length > 0;
  return Object.entries(body as Fields).some(
    ([key, value]) => !own.includes(key) && isFilled(value),
  );
}
