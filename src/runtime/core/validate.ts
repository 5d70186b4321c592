import type { ZodType } from "zod";
import type { Handled } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import type { Operation } from "../../contract/operation.js";
import { checkArguments, inputSchemaOf } from "../schema/check.js";
import { outsideJson } from "../../wire/request/request.js";
import type { CallMasking } from "../base/masking.js";
import type { Arguments } from "./call.js";
import { ArgumentsError } from "./failure.js";

function check(schema: ZodType, raw: Arguments, defaults: boolean): Arguments {
  try {
    return checkArguments(schema, raw, { defaults });
  } catch (error) {
    if (!(error instanceof ToolError)) throw error;
    throw new ArgumentsError(error.code, error.message, error);
  }
}

/** A hand-written capability's arguments, with its defaults applied. */
export function checkInput(owner: Pick<Operation, "input">, raw: Arguments): Arguments {
  return check(inputSchemaOf(owner), raw, true);
}

/** An operation's arguments: what the caller gave and no more. */
export function checkOperation(
  masking: CallMasking,
  operation: Operation,
  raw: Arguments,
): Arguments {
  observeAliases(masking, operation, raw);
  return check(
    inputSchemaOf(operation),
    { ...operation.fallbacks, ...withoutNulls(operation, raw) },
    false,
  );
}

/** A handler's arguments. Defaults are applied to its own, and never to those of an operation that it wraps. */
export function checkHandled(
  masking: CallMasking,
  handled: Handled & Pick<Operation, "input">,
  raw: Arguments,
): Arguments {
  const { operation, ownArguments } = handled;
  if (!operation) return checkInput(handled, raw);
  if (!ownArguments) return checkOperation(masking, operation, raw);
  const side = (args: Arguments, isOwn: boolean): Arguments =>
    Object.fromEntries(
      Object.entries(args).filter(([name]) => ownArguments.includes(name) === isOwn),
    );
  const theirs = withoutNulls(operation, side(raw, false));
  // Checked together first, so that one error names every fault.
  const all = checkInput(handled, { ...theirs, ...side(raw, true) });
  return { ...checkOperation(masking, operation, theirs), ...side(all, true) };
}

/** Null means something only in a JSON body. Models send it for any argument they mean to omit. */
function withoutNulls(operation: Operation, args: Arguments): Arguments {
  if (!Object.values(args).includes(null)) return args;
  const isOutside = outsideJson(operation);
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => value !== null || !isOutside(name)),
  );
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
