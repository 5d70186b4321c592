import type { ZodType } from "zod";
import { ToolError } from "../errors.js";
import { memoize } from "../lazy.js";
import type { Operation } from "../operation.js";
import { checkArguments } from "../schema/check.js";
import { outsideJson } from "../upstream/request.js";
import type { Call } from "./call.js";
import { ArgumentsError } from "./failure.js";

type Arguments = Record<string, unknown>;

export const schemaOf = memoize((owner: Pick<Operation, "input">) => owner.input() as ZodType);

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
  return check(schemaOf(owner), raw, true);
}

/** An operation's arguments: what the caller gave and no more. */
export function checkOperation(call: Call, operation: Operation, raw: Arguments): Arguments {
  observeAliases(call, operation, raw);
  return check(schemaOf(operation), withoutNulls(operation, raw), false);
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
export function observeAliases(call: Call, operation: Operation, args: Arguments): void {
  for (const { name, argument } of operation.parameters ?? []) {
    if (argument !== undefined) call.observe({ [name]: args[argument] });
  }
  for (const [argument, name] of Object.entries(operation.body?.aliases ?? {})) {
    call.observe({ [name]: args[argument] });
  }
}
