import { parsePath, pathBelow } from "../../../base/dotted-path.js";
import type { ApiOperation } from "../../api/api.js";
import { conforms } from "../../api/schema/conforms.js";
import type { ArgumentOverride } from "../../manifest/fields.js";
import type { Slot } from "../arguments/slots.js";
import { isFixing } from "../arguments/values.js";
import type { EntryScope } from "../context.js";
import { mayRead } from "../effects/effects.js";
import type { BoundOperation, DictionaryPlan } from "../server.js";
import { findOperation } from "../find-operation.js";

/** Plans each `enumFrom` of an entry's `args`. The slots have their final names. */
export function planDictionaries(
  scope: EntryScope,
  overrides: Record<string, ArgumentOverride>,
  slots: Slot[],
  bindRead: (source: ApiOperation) => BoundOperation,
): DictionaryPlan[] | undefined {
  const plans = Object.entries(overrides).flatMap(([key, override]) => {
    if (!override.enumFrom) return [];
    const { operation, args, value, label } = override.enumFrom;
    const at = ["args", key, "enumFrom"];
    const refuse = (message: string, fix: string): [] => {
      scope.error({ at, code: "invalid-override", message, fix });
      return [];
    };
    if (isFixing(override) || override.hidden)
      return refuse(`"${key}" is hidden, so no call gives it a code.`, "Remove `enumFrom`.");
    const source = findOperation(scope, operation, at);
    if (!source) return [];
    if (!mayRead(source))
      return refuse(`${source.route} changes something.`, "Name the read that lists the codes.");
    const read = bindRead(source);
    const names = read.input.properties.map(({ name }) => name);
    const isKnown = Object.keys(args ?? {}).every((name) => names.includes(name));
    if (!isKnown || !conforms(read.input, args ?? {}, scope.planning.schemas)) {
      return refuse(
        `\`enumFrom.args\` are not what ${source.route} takes.`,
        `Its arguments are: ${names.join(", ") || "none"}.`,
      );
    }
    return [{ path: pathOf(key, slots), read, args, value, label }];
  });
  return plans.length > 0 ? plans : undefined;
}

/** An argument's own name may have dots, as Spring's `addr.city` does. */
function pathOf(key: string, slots: Slot[]): string[] {
  const whole =
    slots.find(({ name }) => name === key) ?? slots.find(({ wireName }) => wireName === key);
  if (whole?.name) return [whole.name];
  const path = parsePath(key);
  const name = slots.find((slot) => slot.name && pathBelow(path, slot.name))?.name;
  return name ? [name, ...(pathBelow(path, name) ?? [])] : path;
}
