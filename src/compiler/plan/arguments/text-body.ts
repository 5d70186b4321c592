import type { ApiOperation } from "../../api/api.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { changesRules } from "./keywords.js";
import type { Slot, Slots } from "./slots.js";

// An XML body can be given in two ways: as its fields, or as text in the one argument `body`.

/** An entry that fixes or constrains `body` itself leaves only the text. */
export function withChosenBody(operation: ApiOperation, { args = {} }: ToolEntry): ApiOperation {
  const { body } = operation;
  const choosesText = Object.entries(args).some(
    ([key, override]) =>
      (override.from ?? key) === "body" &&
      !override.in &&
      !override.hidden &&
      changesRules(override),
  );
  if (!body?.text || !choosesText) return operation;
  return { ...operation, body: { ...body, schema: body.text, text: undefined, xml: undefined } };
}

/** Adds the slot for the text, beside those of the fields. */
export function addTextSlot({ body }: ApiOperation, { slots, spread }: Slots): Slot | undefined {
  if (!body?.text || !spread) return undefined;
  const slot: Slot = { place: "body", schema: body.text, required: false, isAlternative: true };
  slots.push(slot);
  return slot;
}
