import { ToolError } from "../../../base/errors.js";
import { valueAt } from "../../../base/fields.js";
import type { Polling } from "../../../contract/operation.js";
import { JSON_TYPE } from "../../../wire/media-type.js";
import { fieldsIn, pathOf, plainName } from "../../../wire/paging-fields.js";
import { MONITOR_HEADERS } from "../../../wire/reply-headers.js";
import { withQuery } from "../../../wire/request/request.js";
import { readableOf } from "../../shape/outcome.js";
import { retryAfterMs } from "../../upstream/net/client.js";
import { type Deadline, Interruption } from "../../upstream/net/deadline.js";
import { headerOf, type RawResponse } from "../../upstream/net/transport.js";
import type { Route } from "../../upstream/route.js";
import type { Reply, UpstreamRequest } from "../../upstream/types.js";
import { jobStateOf } from "./state.js";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
/** `Retry-After: 0` must not turn into a busy loop. */
const SHORTEST_PAUSE_MS = 50;

/** How often a state that is not recognised may come back unchanged, before the model is left to judge it. */
const MAX_UNCLEAR_POLLS = 3;

const STATUS_HEADERS = [...MONITOR_HEADERS, "location", "content-location"];
const URL_FIELD = /^(?:(?:status(?:queryget)?|poll)ur[li]|linksstatus(?:href)?)$/;

export interface Received {
  response: RawResponse;
  reply: Reply;
}

export interface Job {
  polling: Polling;
  /** The request that was accepted. */
  request: UpstreamRequest;
  /** The API's base URL, with no closing slash. Credentials go nowhere else. */
  base: string;
  deadline: Deadline;
  progress: ((done: number, message: string) => void) | undefined;
  get(url: URL): Promise<Received>;
}

export const isMonitored = (response: RawResponse): boolean =>
  MONITOR_HEADERS.some((name) => headerOf(response, name));

/**
 * Polls the job that a reply announces, until it ends or the deadline is near. The request has been
 * accepted, so only the job's own failure is thrown: any other error would invite a second write.
 */
export async function awaitJob(accepted: Received, job: Job): Promise<Reply> {
  const { polling, deadline } = job;
  const address = statusAddress(accepted, polling);
  if (address === undefined) return accepted.reply;
  let url = within(address, job.request.url, job.base);
  // The work is done, and only its result lies elsewhere.
  if (accepted.response.status === 303) return url ? resultAt(url, accepted, job) : accepted.reply;
  let last = accepted;
  const href = URL.canParse(address, job.request.url) ? new URL(address, job.request.url).href : "";
  const unfinished = (problem: string): Reply =>
    unfinishedJob(last, url?.href.slice(job.base.length) ?? href, problem);
  if (!url)
    return unfinished("Its status address is outside the API's base URL, and was not read.");

  let unclear: string[] = [];
  for (let count = 0; ; count++) {
    const backoff = polling.intervalMs ?? Math.min(FIRST_PAUSE_MS * 2 ** count, LONGEST_PAUSE_MS);
    const asked = retryAfterMs(last.response);
    // A pause of our own is shortened, so that the last look at the job comes near the deadline.
    const ownPause = Math.min(backoff, deadline.remainingMs / 2);
    const pauseMs = Math.max(asked ?? ownPause, SHORTEST_PAUSE_MS);
    const running =
      unclear.length > 0
        ? "Its state is not one that this server knows, so it may still be running."
        : "It is still running.";
    const isLate = pauseMs + SHORTEST_PAUSE_MS >= deadline.remainingMs;
    if (isLate || unclear.length === MAX_UNCLEAR_POLLS) return unfinished(running);
    const wasAccepted = count > 0 && last.response.status === 202;
    try {
      await deadline.sleep(pauseMs);
      last = await job.get(url);
    } catch (error) {
      if (error instanceof Interruption || deadline.remainingMs < SHORTEST_PAUSE_MS)
        return unfinished(running);
      const { code = "INTERNAL", status = 0 } = error instanceof ToolError ? error : {};
      const reason = status ? `${code}, HTTP ${status}` : code;
      return unfinished(`Reading its status failed (${reason}), so its outcome is unknown.`);
    }

    if (last.response.isSeeOther && last.response.status !== 202) return last.reply;
    const state = jobStateOf(last.reply, polling, wasAccepted);
    if (state === "done") return resultOf(accepted, last, url, job);
    if (state === "failed") throw failedJob(last.reply);
    const said = JSON.stringify(readableOf(last.reply) ?? null);
    unclear = state === "unclear" ? [...unclear.filter((each) => each === said), said] : [];
    job.progress?.(count + 1, "The job is still running");
    // A status reply may move the job to another address.
    const moved = last.reply.status === 202 ? headerOf(last.response, "location") : undefined;
    url = (moved && within(moved, url.href, job.base)) || url;
  }
}

/** A GET of a job's status. It keeps the accepted request's headers, such as a tenant or a version. */
export function statusRead(
  route: Route,
  accepted: UpstreamRequest,
  url: URL,
): { route: Route; request: UpstreamRequest } {
  const kept = Object.entries(accepted.headers).filter(([name]) => !/^(?:content|if)-/.test(name));
  const headers = { ...Object.fromEntries(kept), accept: `${JSON_TYPE}, */*;q=0.8` };
  const missing = route.base.query
    .split("&")
    .filter((piece) => !url.searchParams.has(piece.split("=", 1)[0] ?? ""));
  // A poll's `status: "error"` is the job's, and no failure of the poll.
  const envelope = route.envelope ?? false;
  return {
    route: { ...route, effect: "read", forbiddenHint: undefined, envelope },
    request: { method: "GET", url: withQuery(url.href, missing), headers },
  };
}

const bodyOf = (reply: Reply): unknown => (reply.kind === "json" ? reply.value : undefined);

function statusAddress({ response, reply }: Received, polling: Polling): string | undefined {
  const inHeaders = STATUS_HEADERS.map((name) => headerOf(response, name));
  const inBody = fieldsIn(bodyOf(reply)).filter((it) => URL_FIELD.test(plainName(pathOf(it))));
  const candidates =
    polling.url === undefined
      ? [...inHeaders, ...inBody.map(({ value }) => value)]
      : [valueAt(bodyOf(reply), polling.url)];
  return candidates.find((each): each is string => typeof each === "string" && each !== "");
}

/** The address as a URL, if that lies under `base`. */
function within(address: string, from: string, base: string): URL | undefined {
  if (!URL.canParse(address, from)) return undefined;
  const url = new URL(address, from);
  url.hash = "";
  // Some servers read these as a step up, although a URL parser does not.
  const climbs = /(?:\/|%2f|%5c)(?:\.|%2e){2}(?:;|\/|%2f|%5c|$)/i.test(url.pathname);
  return url.href.startsWith(`${base}/`) && !climbs ? url : undefined;
}

/** A job that has a status monitor may name what it made at another address, or have made it in place. */
async function resultOf(accepted: Received, last: Received, url: URL, job: Job): Promise<Reply> {
  const { method, url: own } = job.request;
  const made = headerOf(accepted.response, "location") ?? (/^(?:PUT|PATCH)$/.test(method) && own);
  const address =
    valueAt(bodyOf(last.reply), "resourceLocation") ?? (isMonitored(accepted.response) && made);
  const result = typeof address === "string" && within(address, own, job.base);
  return result && result.href !== url.href ? resultAt(result, last, job) : last.reply;
}

/** The job has succeeded even if its result cannot be read, as after a deletion. */
function resultAt(url: URL, { reply: last }: Received, job: Job): Promise<Reply> {
  return job.get(url).then(
    ({ reply }) => (reply.kind === "empty" ? last : reply),
    () => ({ ...last, headers: { location: url.pathname, ...last.headers } }),
  );
}

function unfinishedJob({ response, reply }: Received, statusUrl: string, problem: string): Reply {
  const waitMs = retryAfterMs(response);
  const _job = {
    message: `The request was accepted, and its job is not known to have finished. ${problem}`,
    hint: "Do not repeat this call, which would start the job again.",
    statusUrl,
    ...(waitMs !== undefined && { retryAfterSeconds: Math.ceil(waitMs / 1000) }),
  };
  const latest = readableOf(reply);
  return {
    kind: "json",
    status: 202,
    headers: {},
    value: { finished: false, ...(latest !== undefined && { latest }) },
    notes: { _job },
    isReport: true,
  };
}

function failedJob(reply: Reply): ToolError {
  const body = bodyOf(reply);
  return new ToolError("REJECTED", "The request was accepted, and its job then failed.", {
    status: 202,
    hint: "Part of the work may have been done. Read the current state before trying again.",
    details: { body },
    reply: body,
  });
}
