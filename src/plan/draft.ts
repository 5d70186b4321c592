import type { Api, ApiOperation } from "../api/api.js";
import type { JsonObject } from "../text/json.js";
import { nameSlots } from "./arguments/naming.js";
import { originOf, slotsOf } from "./arguments/slots.js";

/** An operation's manifest entry: the short form, unless a collision needs an alias written down. */
export function draftEntry(operation: ApiOperation, api: Api): string | JsonObject {
  const aliases = nameSlots(slotsOf(operation, api.schemas).slots);
  if (aliases.length === 0) return operation.route;
  const args = Object.fromEntries(
    aliases.map(({ name, slot }) => [name, { from: originOf(slot) }]),
  );
  return { operation: operation.route, args };
}
