import { ToolError } from "../../../base/errors.js";
import { type Fields, isFields, valueAt, valuesAlong } from "../../../base/fields.js";
import { memoize } from "../../../base/lazy.js";
import type { Dictionary } from "../../../contract/operation.js";
import { routeOf } from "../../../wire/apis.js";
import { isEnvelope } from "../../../wire/envelope-fields.js";
import type { ApiRequest, Send } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { checkOwnRequest } from "../../core/validate.js";

const FRESH_MS = 5 * 60_000;
const MAX_CALLERS = 1000;
const MAX_LISTED = 100;

/** By code, the item as the dictionary gave it. */
type Codes = Map<string, Fields>;

/** Callers may see different codes, as tenants do, so each has a copy. */
type Copies = Map<string, { codes: Codes; at: number }>;

/** Checks an argument against the codes that a read of the API lists, before the request is sent. */
export function dictionaries({ send }: FeatureHost): Feature {
  const copiesOf = memoize((_dictionary: Dictionary): Copies => new Map());

  /** Throws `INVALID_ARGUMENTS` unless every value of the argument is one of its codes. */
  async function check(request: ApiRequest, dictionary: Dictionary): Promise<void> {
    const given = valuesAlong(request.args, dictionary.path).map(String);
    const copies = copiesOf(dictionary);
    const caller = request.call.identity.caller.id;
    const copy = copies.get(caller);
    const known = copy && Date.now() - copy.at < FRESH_MS ? copy.codes : undefined;
    if (given.every((value) => known?.has(value))) return;

    // A value that the copy lacks may be new, so a refusal always rests on a fresh read.
    const codes = await load(send, request, dictionary, given);
    if (copies.size >= MAX_CALLERS) copies.clear();
    copies.set(caller, { codes, at: Date.now() });
    const wrong = given.find((value) => !codes.has(value));
    if (wrong !== undefined) throw refusal(dictionary, wrong, codes);
  }

  return {
    async send(request, next) {
      for (const dictionary of request.operation.dictionaries ?? [])
        await check(request, dictionary);
      return next(request);
    },
  };
}

async function load(
  send: Send,
  { call, signal }: ApiRequest,
  dictionary: Dictionary,
  given: string[],
): Promise<Codes> {
  const { read: operation, path } = dictionary;
  const subject = `the codes of ${path.join(".")} from ${routeOf(operation)}`;
  const args = checkOwnRequest(call.masking, operation, dictionary.args ?? {});
  const wanted = { allPages: Boolean(operation.paging) };
  const reply = await send({ call, operation, args, signal, wanted }).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    const { status, retryable, hint } = error;
    // A 404 here would read as if the record were missing.
    const code = error.code === "NOT_FOUND" ? "UPSTREAM_ERROR" : error.code;
    const message = `Reading ${subject} failed, so the request was not sent. ${error.message}`;
    throw new ToolError(code, message, { status, retryable, hint });
  });
  const value = reply.kind === "json" ? reply.value : undefined;
  call.masking.observe(value);
  const codes = new Map(itemsOf(withoutEnvelope(value), dictionary));
  // Part of a list can show that a value is a code, but not that it is none.
  const suffices = !reply.notes?._paging || given.every((each) => codes.has(each));
  if (codes.size > 0 && suffices) return codes;
  const message = `There is no whole list of ${subject}, so the request was not sent.`;
  const hint = "The operator should check enumFrom in mcp.yaml.";
  throw new ToolError("UPSTREAM_ERROR", message, { retryable: false, hint });
}

/** An envelope that was only detected is still on the reply, and its `code` would pass for an item's. */
function withoutEnvelope(reply: unknown): unknown {
  if (!isFields(reply) || !isEnvelope(Object.keys(reply))) return reply;
  return Object.values(reply).find((value) => isFields(value) || Array.isArray(value)) ?? reply;
}

/** Items are found at any depth, since dictionaries come as lists, pages and trees. */
function itemsOf(node: unknown, dictionary: Dictionary): [string, Fields][] {
  const { value, label } = dictionary;
  if (value === undefined) {
    if (isFields(node)) return Object.entries(node).map(([code, name]) => [code, { code, name }]);
    const codes = Array.isArray(node) ? node.filter((each) => typeof each !== "object") : [];
    return codes.map((code: unknown) => [String(code), { code }]);
  }
  if (Array.isArray(node)) return node.flatMap((item) => itemsOf(item, dictionary));
  if (!isFields(node)) return [];
  const code = valueAt(node, value);
  const children = Object.values(node).filter((child) => code == null || Array.isArray(child));
  const below = children.flatMap((child) => itemsOf(child, dictionary));
  if (code == null) return below;
  // The service's own field names stay, so that masking knows them.
  const item = { [value]: code, ...(label !== undefined && { [label]: valueAt(node, label) }) };
  return [[String(code as string), item], ...below];
}

function refusal({ path }: Dictionary, wrong: string, codes: Codes): ToolError {
  const wanted = wrong.toLowerCase();
  const isNear = (item: Fields): boolean =>
    Object.values(item).some((each) => String(each).toLowerCase().includes(wanted));
  const items = [...codes.values()];
  const allowed = [...items.filter(isNear), ...items.filter((item) => !isNear(item))];
  const message = `${path.join(".")}: ${JSON.stringify(wrong)} is not one of its ${codes.size} codes.`;
  return new ToolError("INVALID_ARGUMENTS", message, {
    details: { allowed: allowed.slice(0, MAX_LISTED) },
    hint: `Send the code, and not its label. \`allowed\` lists ${codes.size > MAX_LISTED ? `${MAX_LISTED} of them` : "them"}, the likeliest first.`,
  });
}
