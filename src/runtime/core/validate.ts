import type { Handled } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import { own } from "../../base/fields.js";
import type { Operation, Parameter } from "../../contract/operation.js";
import { defaultEffect } from "../../wire/apis.js";
import { usualPagingRoleOf } from "../../wire/paging-fields.js";
import { argumentOf } from "../../wire/request/arguments.js";
import { outsideJson } from "../../wire/request/request.js";
import { accepts, type Path } from "../../wire/schema/values.js";
import type { CallMasking } from "../base/masking.js";
import { checkArguments, type CheckOptions, inputSchemaOf } from "../schema/check.js";
import { invalidArguments } from "../schema/issues.js";
import { isNeverBlank } from "../schema/mend.js";
import { memberSchema } from "../schema/walk.js";
import type { Arguments } from "./call.js";
import { ArgumentsError } from "./failure.js";

type Owner = Pick<Operation, "input">;

/** A read-only field that a call gave, and that is not sent. */
export interface Echo {
  path: Path;
  value: unknown;
}

const echoes = new WeakMap<Arguments, Echo[]>();

/** What was left out of the arguments that `checkOperation` gave. */
export function echoesOf(valid: Arguments): Echo[] {
  return echoes.get(valid) ?? [];
}

/** Gemini CLI orders its calls by the first. The others are ids and notes that hosts keep. */
const HOST_ARGUMENTS = ["wait_for_previous", "toolCallId", "tool_call_description", "_meta"];
/** n8n adds these beside `toolCallId`. Without it, they are a caller's mistake. */
const N8N_ARGUMENTS = ["sessionId", "action", "chatInput"];

/** The arguments, less the bookkeeping that a host adds to every call and the model cannot remove. */
export function withoutHostArguments(args: Arguments, declared: unknown = {}): Arguments {
  const isForeign = (name: string): boolean =>
    Object.hasOwn(args, name) && !Object.hasOwn(declared as object, name);
  const added = [...HOST_ARGUMENTS, ...(isForeign("toolCallId") ? N8N_ARGUMENTS : [])];
  return only(args, (name) => !(added.includes(name) && isForeign(name)));
}

function only(args: Arguments, isKept: (name: string, value: unknown) => boolean): Arguments {
  return Object.fromEntries(Object.entries(args).filter(([name, value]) => isKept(name, value)));
}

function check(owner: Owner, raw: Arguments, options: CheckOptions): Arguments {
  try {
    return checkArguments(inputSchemaOf(owner), raw, options);
  } catch (error) {
    throw error instanceof ToolError ? asArgumentsError(error) : error;
  }
}

function asArgumentsError(error: ToolError): ArgumentsError {
  return new ArgumentsError(error.code, error.message, error);
}

const isUsualPaging = (name: string): boolean => usualPagingRoleOf(name) !== undefined;

/** A hand-written capability's arguments, with its defaults applied. */
export function checkInput(owner: Owner, raw: Arguments, isRead = false): Arguments {
  return check(owner, raw, { defaults: true, isRead, isPaging: isUsualPaging });
}

/** An operation's arguments: what the caller gave and no more. */
export function checkOperation(
  masking: CallMasking,
  operation: Operation,
  raw: Arguments,
): Arguments {
  observeAliases(masking, operation, raw);
  const found: Echo[] = [];
  const args = withMendedParameters(operation, raw);
  const { fallbacks } = operation;
  const valid = check(operation, args, { ...leewayOf(operation, found), fallbacks });
  if (found.length > 0) echoes.set(valid, found);
  return valid;
}

/** The same for the project's own code, whose author is in charge of nulls, paths and read-only fields. */
export function checkOwnRequest(
  masking: CallMasking,
  operation: Operation,
  raw: Arguments,
): Arguments {
  observeAliases(masking, operation, raw);
  const { fallbacks } = operation;
  return check(operation, withoutNulls(operation, raw), { ...leewayOf(operation), fallbacks });
}

/** A handler's arguments. Defaults are applied to its own, and never to those of an operation that it wraps. */
export function checkHandled(
  masking: CallMasking,
  handled: Handled & Owner,
  raw: Arguments,
  isRead = false,
): Arguments {
  const { operation, ownArguments } = handled;
  if (!operation) return checkInput(handled, raw, isRead);
  if (!ownArguments) return checkOperation(masking, operation, raw);
  const isOwn = (name: string): boolean => ownArguments.includes(name);
  const theirs = only(raw, (name) => !isOwn(name));
  const leeway = leewayOf(operation, []);
  // Checked together first, so that one error names every fault.
  const all = check(
    handled,
    { ...withMendedParameters(operation, theirs), ...only(raw, isOwn) },
    {
      ...leeway,
      defaults: true,
      isRead,
      takesFiller: (name) => !isOwn(name) && Boolean(leeway.isRead || leeway.takesFiller?.(name)),
    },
  );
  return Object.assign(checkOperation(masking, operation, theirs), only(all, isOwn));
}

function onlyReads({ effect, method }: Operation): boolean {
  return (effect ?? defaultEffect(method)) === "read";
}

/** With `found`, read-only fields are left out and put there. */
function leewayOf(operation: Operation, found?: Echo[]): CheckOptions {
  const { parameters = [], paging, creates, readOnlyFields } = operation;
  const isParameter = (name: string): boolean => parameters.some((it) => argumentOf(it) === name);
  const pagers = paging ? [paging.argument, paging.sizeArgument].flat() : [];
  const isEcho = (path: Path, value: unknown): boolean => {
    const dotted = path.filter((key) => typeof key === "string").join(".");
    if (!readOnlyFields?.includes(dotted)) return false;
    found?.push({ path, value });
    return true;
  };
  return {
    isRead: onlyReads(operation),
    takesFiller: creates && ((name) => !isParameter(name)),
    isPaging: (name) => pagers.includes(name) || isUsualPaging(name),
    isText: isParameter,
    isEcho: found && readOnlyFields && isEcho,
  };
}

/** Outside JSON there is no way to send null. */
function withoutNulls(operation: Operation, args: Arguments, kept: Parameter[] = []): Arguments {
  if (!Object.values(args).includes(null)) return args;
  const isOutside = outsideJson(operation);
  const isKept = (name: string): boolean => kept.some((it) => argumentOf(it) === name);
  return only(args, (name, value) => value !== null || !isOutside(name) || isKept(name));
}

/** Any other write keeps its nulls, to be refused: without its amount, a refund is a full one. */
function withMendedParameters(operation: Operation, raw: Arguments): Arguments {
  const isHarmless = onlyReads(operation) || operation.creates === true;
  // Beside a body, a create's parameter is no field of the record, and may be `dryRun`.
  const kept = operation.creates && operation.body ? operation.parameters : [];
  const args = { ...(isHarmless ? withoutNulls(operation, raw, kept) : raw) };
  for (const parameter of operation.parameters ?? []) {
    const name = argumentOf(parameter) ?? "";
    const value = own(args, name);
    if (typeof value !== "string") continue;
    if (parameter.encoded) args[name] = decoded(value, parameter);
    if (value !== "" || onlyReads(operation)) continue;
    // A service reads `?before=` as no filter at all.
    const schema = memberSchema(inputSchemaOf(operation), name);
    if (schema && accepts(schema, value) && isNeverBlank(schema))
      throw asArgumentsError(invalidArguments([{ path: [name], message: "Must not be empty" }]));
  }
  return args;
}

/** A text with a character that encoding would have changed was not encoded, and stays as it is. */
function decoded(text: string, { style }: Parameter): string {
  const bare = style === "segments" ? text.replaceAll("/", "") : text;
  if (/[^!-~]|[/?#]/.test(bare)) return text;
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** `redact` names the service's fields, and an argument may stand for one under another name. */
export function observeAliases(masking: CallMasking, operation: Operation, args: Arguments): void {
  for (const { name, argument } of operation.parameters ?? []) {
    if (argument !== undefined) masking.observe({ [name]: args[argument] });
  }
  for (const [argument, name] of Object.entries(operation.body?.aliases ?? {})) {
    masking.observe({ [name]: args[argument] });
  }
}
