import { ToolError } from "../../../base/errors.js";
import { type Fields, isFields, valueAt, valuesAlong } from "../../../base/fields.js";
import { memoize } from "../../../base/lazy.js";
import type { Dictionary } from "../../../contract/operation.js";
import { routeOf } from "../../../wire/apis.js";
import { isEnvelope } from "../../../wire/envelope-fields.js";
import type { Reply } from "../../upstream/types.js";
import type { Arguments, Call } from "../../core/call.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import { checkOperation } from "../../core/validate.js";

const FRESH_MS = 5 * 60_000;
const MAX_CALLERS = 1000;
const MAX_LISTED = 100;

/** By code, the item as the dictionary gave it. */
type Codes = Map<string, Fields>;

type Read = (dictionary: Dictionary, args: Arguments) => Promise<Reply>;

/** Checks an argument against the codes that a read of the API lists, before the request is sent. */
export function dictionaries({ send }: FeatureHost): Feature {
  const known = new Dictionaries();
  return {
    async send(request, next) {
      const { call, operation, args, signal } = request;
      const readList: Read = ({ read }, keys) =>
        send({
          call,
          operation: read,
          args: keys,
          signal,
          wanted: { allPages: Boolean(read.paging) },
        });
      for (const dictionary of operation.dictionaries ?? [])
        await known.check(call, dictionary, args, readList);
      return next(request);
    },
  };
}

/** Callers may see different codes, as tenants do, so each has a copy. */
class Dictionaries {
  readonly #copiesOf = memoize(
    (_dictionary: Dictionary) => new Map<string, { codes: Codes; at: number }>(),
  );

  /** Throws `INVALID_ARGUMENTS` unless every value of the argument is one of its codes. */
  async check(call: Call, dictionary: Dictionary, args: Arguments, read: Read): Promise<void> {
    const given = valuesAlong(args, dictionary.path).map(String);
    const copies = this.#copiesOf(dictionary);
    const caller = call.identity.caller.id;
    const copy = copies.get(caller);
    const known = copy && Date.now() - copy.at < FRESH_MS ? copy.codes : undefined;
    if (given.every((value) => known?.has(value))) return;

    // A value that the copy lacks may be new, so a refusal always rests on a fresh read.
    const codes = await load(call, dictionary, read, given);
    if (copies.size >= MAX_CALLERS) copies.clear();
    copies.set(caller, { codes, at: Date.now() });
    const wrong = given.find((value) => !codes.has(value));
    if (wrong !== undefined) throw refusal(dictionary, wrong, codes);
  }
}

async function load(
  call: Call,
  dictionary: Dictionary,
  read: Read,
  given: string[],
): Promise<Codes> {
  const subject = `the codes of ${dictionary.path.join(".")} from ${routeOf(dictionary.read)}`;
  const args = checkOperation(call.masking, dictionary.read, dictionary.args ?? {});
  const reply = await read(dictionary, args).catch((error: unknown) => {
    if (!(error instanceof ToolError)) throw error;
    // A 404 here would read as if the record were missing.
    const code = error.code === "NOT_FOUND" ? "UPSTREAM_ERROR" : error.code;
    throw new ToolError(
      code,
      `Reading ${subject} failed, so the request was not sent. ${error.message}`,
      {
        status: error.status,
        retryable: error.retryable,
        hint: error.hint,
      },
    );
  });
  const value = reply.kind === "json" ? reply.value : undefined;
  call.masking.observe(value);
  const codes = new Map(itemsOf(value, dictionary));
  // Part of a list can show that a value is a code, but not that it is none.
  const suffices = !reply.notes?._paging || given.every((each) => codes.has(each));
  if (codes.size > 0 && suffices) return codes;
  throw new ToolError(
    "UPSTREAM_ERROR",
    `There is no whole list of ${subject}, so the request was not sent.`,
    {
      retryable: false,
      hint: "The operator should check enumFrom in mcp.yaml.",
    },
  );
}

const isCollection = (value: unknown): boolean => isFields(value) || Array.isArray(value);

/** Items are found at any depth, since dictionaries come as lists, pages and trees. */
function itemsOf(node: unknown, dictionary: Dictionary): [string, Fields][] {
  const { value, label } = dictionary;
  if (value === undefined) {
    // An envelope that was only detected is still on the reply.
    if (isFields(node) && isEnvelope(Object.keys(node)) && Object.values(node).some(isCollection))
      return itemsOf(Object.values(node).find(isCollection), dictionary);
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
