import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { ToolError } from "../../base/errors.js";
import { canonicalJson } from "../../wire/schema/values.js";
import type { JsonSchema } from "../../contract/catalog.js";
import { cryptography } from "../base/cryptography.js";
import { readPageForm, type PageField, type PageText, pageResponse } from "../base/page.js";
import { SealedRecords } from "../base/sealed-records.js";
import type { Store } from "../base/store.js";
import type { FormAnswer, Requester } from "../core/call.js";
import { ANSWER_WITHIN_MS, Pending } from "../core/confirm.js";
import { describeFailure } from "../core/failure.js";
import { failureResult } from "./failure.js";
import type { HeldCalls } from "./held-calls.js";

/** What a page asks: for agreement or, with a flat `schema`, for a handler's form. */
export interface Shown {
  message: PageText;
  schema?: JsonSchema;
}

const ALLOWED = { en: "Allowed", zh: "已允许" };
const CLOSE = { en: "You can close this page.", zh: "现在可以关闭此页面。" };

const NOTICES = {
  running: [200, ALLOWED, CLOSE],
  allowed: [
    200,
    ALLOWED,
    {
      en: "It has not run yet. Go back to your assistant, and tell it to go on.",
      zh: "操作尚未执行。请回到助手，告诉它继续。",
    },
  ],
  denied: [200, { en: "Denied", zh: "已拒绝" }, CLOSE],
  gone: [
    404,
    { en: "This request is closed", zh: "此请求已结束" },
    {
      en: "It has been answered or cancelled, or it has expired. Your assistant can ask again.",
      zh: "它已被答复、取消或已过期。助手可以重新发起请求。",
    },
  ],
  refused: [
    403,
    { en: "This answer was not taken", zh: "未接受此答复" },
    { en: "It did not come from the request's own page.", zh: "它并非来自该请求的页面。" },
  ],
} satisfies Record<string, [status: number, title: PageText, text: PageText]>;

function noticePage(request: Request, serverName: string, kind: keyof typeof NOTICES): Response {
  const [status, title, text] = NOTICES[kind];
  return pageResponse(request, { serverName, status, title, body: [text] });
}

function questionPage(request: Request, serverName: string, shown: Shown): Response {
  return pageResponse(request, {
    serverName,
    title: shown.schema
      ? { en: "Your assistant needs an answer", zh: "助手需要你的答复" }
      : { en: "Allow this action?", zh: "是否允许此操作？" },
    body: [{ quote: shown.message }],
    form: { fields: fieldsOf(shown), allow: shown.schema && { en: "Send", zh: "提交" } },
  });
}

/** Undefined when no button was pressed. The handler's own schema checks the values. */
function answerIn(form: URLSearchParams, shown: Shown): FormAnswer | undefined {
  // The button comes last, after any field of the same name.
  const decision = form.getAll("decision").at(-1);
  if (decision !== "allow") return decision === "deny" ? { action: "decline" } : undefined;
  const entries = fieldsOf(shown).flatMap(({ name, type, multiple }): [string, unknown][] => {
    const text = form.get(name);
    if (type === "checkbox") return [[name, text === "on"]];
    if (multiple) return [[name, form.getAll(name)]];
    return text ? [[name, type === "number" ? Number(text) : text]] : [];
  });
  return { action: "accept", content: Object.fromEntries(entries) };
}

interface FlatField {
  type?: string;
  title?: string;
  description?: string;
  default?: string | number | boolean;
  enum?: string[];
  oneOf?: { const: string; title: string }[];
  anyOf?: FlatField["oneOf"];
  items?: FlatField;
}

function fieldsOf({ schema = {} }: Shown): PageField[] {
  const { properties = {}, required } = schema as {
    properties?: Record<string, FlatField>;
    required?: string[];
  };
  return Object.entries(properties).map(([name, field]) => {
    const { enum: values, oneOf, anyOf } = field.items ?? field;
    const choices =
      (oneOf ?? anyOf)?.map((each) => ({ value: each.const, label: each.title })) ??
      values?.map((value) => ({ value, label: value }));
    const plain = field.type === "boolean" ? "checkbox" : field.type === "string" && "text";
    return {
      name,
      label: [field.title ?? name, field.description].filter(Boolean).join(": "),
      type: choices ? "select" : plain || "number",
      value: field.default?.toString(),
      // A box that is required would have to be ticked.
      required: plain !== "checkbox" && required?.includes(name),
      choices,
      multiple: field.type === "array",
    };
  });
}

/**
 * Many hosts give a call up after a minute, and some do not say so. A call ends before then, so an
 * approval that comes later runs nothing until the model repeats the call.
 */
const WAIT_MS = 45_000;
/** A call that stopped halfway is remembered for longer, since to start it afresh would repeat its writes. */
const HALFWAY_MS = 24 * 3_600_000;
/** Of each half of a page's token: the call's key, and a nonce. */
const HALF = 32;

/** How the user gets to a page: by a link that the model passes on, or in a browser that is opened. */
export type PageAccess =
  | { linkTo: (token: string) => string }
  | { open: (token: string) => Promise<void> };

/** A question that is on a page. A call has one at a time. */
interface Asked extends Shown {
  token: string;
  caller: string;
  closesAt: number;
  memo?: string | undefined;
}

interface ApprovalsOptions {
  serverName: string;
  secret: string | undefined;
  store: () => Store;
  held: HeldCalls;
  access: PageAccess;
}

/** Asks on a web page, for hosts that cannot ask. An answer serves that exact call, once. */
export class Approvals {
  readonly #options: ApprovalsOptions;
  readonly #secret: string;
  readonly #records: SealedRecords;
  /** By token. Each is told whether the page's answer is its to take. */
  readonly #waiting = new Map<string, (isAnswered: boolean) => void>();

  constructor(options: ApprovalsOptions) {
    this.#options = options;
    this.#secret = options.secret ?? crypto.randomUUID();
    this.#records = new SealedRecords(options.store().records, this.#secret);
  }

  /** Runs a request with all of its questions on pages. */
  async serve<Result>(
    request: object,
    requester: Requester,
    run: (requester: Requester) => Promise<Result>,
  ): Promise<Result> {
    const { held, serverName } = this.#options;
    const caller = requester.identity.caller.id;
    const until = Date.now() + WAIT_MS;
    const keyOf = (subject: object): string => {
      const text = Buffer.from(canonicalJson([serverName, caller, subject]));
      const digest = cryptography.hmacSha256(Buffer.from(this.#secret), text);
      return Buffer.from(digest).toString("hex").slice(0, HALF);
    };
    const answerTo = (asked: Asked): Promise<FormAnswer> => this.#answerTo(asked, requester, until);
    const decisionOn = async (asked: Asked): Promise<"accepted" | "declined"> =>
      (await answerTo(asked)).action === "accept" ? "accepted" : "declined";

    const paged: Requester = {
      ...requester,
      ask: async ({ capability, args, message, memo }) => {
        const question = { caller, message, memo: await memo?.() };
        return decisionOn(await this.#publish(keyOf({ capability, args }), question)).catch(handOn);
      },
      resume: async ({ capability, args }) => {
        const asked = await this.#find(keyOf({ capability, args }));
        if (!asked) return undefined;
        if (asked.closesAt > Date.now())
          return { answer: await decisionOn(asked), memo: asked.memo };
        await this.#close(asked.token);
        return { memo: asked.memo };
      },
    };

    const key = keyOf(request);
    // To run the handler again would repeat its writes, if its form is open from another replica.
    // Reads must work while the store is down.
    const isRepeat = held.has(key) || (await this.#find(key).catch(() => undefined));
    if (isRepeat && !held.has(key)) await this.#close(key);
    const thread = { from: isRepeat ? key : undefined, to: () => key, subject: () => key };
    const result = await held.run(thread, paged, run, async ({ message, schema }) =>
      answerTo(await this.#publish(key, { caller, message, schema })).catch(handOn),
    );
    return "pending" in result ? unfinished(request, result.pending) : result.result;
  }

  /** Serves a page. `turnAway` gives a response for a browser that is not that caller's. */
  async respond(
    request: Request,
    token: string,
    origin: string,
    turnAway?: (caller: string) => Promise<Response | undefined>,
  ): Promise<Response> {
    const { serverName } = this.#options;
    const notice = (kind: Parameters<typeof noticePage>[2]): Response =>
      noticePage(request, serverName, kind);
    const asked = await this.#find(token.slice(0, HALF));
    if (asked?.token !== token || asked.closesAt <= Date.now()) return notice("gone");
    if (await this.#records.has(`answer:${token}`)) return notice("gone");
    const refusal = await turnAway?.(asked.caller);
    if (refusal) return refusal;
    if (request.method !== "POST") return questionPage(request, serverName, asked);

    const form = await readPageForm(request, origin);
    const answer = form && answerIn(form, asked);
    if (!answer) return notice("refused");
    if (!(await this.#records.add(`answer:${token}`, answer, ANSWER_WITHIN_MS)))
      return notice("gone");
    const wake = this.#waiting.get(token);
    wake?.(true);
    if (answer.action !== "accept") return notice("denied");
    return notice(wake ? "running" : "allowed");
  }

  #find(key: string): Promise<Asked | undefined> {
    return this.#records.get<Asked>(`approval:${key}`);
  }

  #close(token: string): Promise<void> {
    return this.#records.delete(`approval:${token.slice(0, HALF)}`);
  }

  /** The same question keeps its page, and another replaces it. */
  async #publish(key: string, question: Omit<Asked, "token" | "closesAt">): Promise<Asked> {
    const token = key + crypto.randomUUID().replaceAll("-", "");
    const asked = { ...question, token, closesAt: Date.now() + ANSWER_WITHIN_MS };
    const ttlMs = (asked.memo ?? asked.schema) ? HALFWAY_MS : ANSWER_WITHIN_MS;
    if (await this.#records.add(`approval:${key}`, asked, ttlMs)) return asked;
    const open = await this.#find(key);
    const textOf = ({ message, memo }: Asked): string => JSON.stringify([message, memo]);
    if (open && textOf(open) === textOf(asked)) return open;
    await this.#records.put(`approval:${key}`, asked, ttlMs);
    return asked;
  }

  /** Takes a page's answer, or throws `Pending`. */
  async #answerTo({ token }: Asked, requester: Requester, until: number): Promise<FormAnswer> {
    const { access, store } = this.#options;
    const mayTake =
      "linkTo" in access ||
      (await this.#wait(token, access.open, requester.signal, until).catch(async (error) => {
        await this.#close(token);
        throw error;
      }));
    const answer = mayTake && (await this.#records.get<FormAnswer>(`answer:${token}`));
    if (answer) {
      const isFirst = await store().claimOnce(`answer:${token}`, 2 * ANSWER_WITHIN_MS);
      await this.#close(token);
      if (isFirst) return answer;
      throw new ToolError(
        "CONFIRMATION_REQUIRED",
        "An identical call has used the user's answer.",
        {
          hint: "Check whether the action is done before you call again.",
        },
      );
    }
    const url = "linkTo" in access ? access.linkTo(token) : undefined;
    const where = url ? `Show them this link: ${url}` : "A page has opened in their browser.";
    const error = new ToolError("CONFIRMATION_REQUIRED", `The call waits for the user. ${where}`, {
      hint: `Tell the user, and stop. Only they can answer, within ${ANSWER_WITHIN_MS / 60_000} minutes. Once they have, repeat the call with exactly the same arguments, and it goes on from here. Any writes before its question stand.`,
      details: url ? { url } : undefined,
    });
    throw new Pending(failureResult(describeFailure(error, requester.trace.traceId)));
  }

  /** Rejects when the call is cancelled or the browser cannot be opened. */
  async #wait(
    token: string,
    open: (token: string) => Promise<void>,
    signal: AbortSignal,
    until: number,
  ): Promise<boolean> {
    signal.throwIfAborted();
    const earlier = this.#waiting.get(token);
    // A host that repeats a call may have given the first one up, so the latest gets the answer.
    earlier?.(false);
    let timer: ReturnType<typeof setTimeout> | undefined;
    let wake: unknown;
    return new Promise<boolean>((resolve, reject) => {
      this.#waiting.set(token, (wake = resolve));
      timer = setTimeout(resolve, until - Date.now(), true);
      signal.addEventListener("abort", () => reject(signal.reason));
      this.#records
        .get(`answer:${token}`)
        .then(async (answer) => (answer ? resolve(true) : earlier || open(token)))
        .catch(reject);
    }).finally(() => {
      clearTimeout(timer);
      if (this.#waiting.get(token) === wake) this.#waiting.delete(token);
    });
  }
}

function handOn(thrown: unknown): { pending: unknown } {
  if (thrown instanceof Pending) return { pending: thrown.request };
  throw thrown;
}

/** A resource or a prompt has no result that can say that it waits. */
function unfinished<Result>(request: object, pending: unknown): Result {
  if ("tool" in request) return pending as Result;
  const [{ text }] = (pending as { content: [{ text: string }] }).content;
  throw new ProtocolError(ProtocolErrorCode.InvalidRequest, text);
}
