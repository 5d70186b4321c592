// Finds the read that shows the user which record a write is about, when they are asked.

import { words } from "../../../base/case.js";
import { hasUse } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import type { RecordRead } from "../../../contract/operation.js";
import type { ApiOperation } from "../../api/api.js";
import { originOf, type Slot, slotsOf } from "../arguments/slots.js";
import type { Planning } from "../context.js";
import { pathBefore, subjectOf } from "../edits/keys.js";
import { type FoundRead, recordReads } from "../edits/reads.js";
import { actsOf } from "../effects/acts.js";
import type { BoundOperation } from "../server.js";

export function planSubject(
  planning: Planning,
  write: BoundOperation,
  bindRead: (read: ApiOperation) => BoundOperation,
): BoundOperation["subject"] {
  const found = findSubject(planning, write.source);
  if (!found) return undefined;
  const read = bindRead(found.source);
  const sources: NonNullable<RecordRead["arguments"]> = {};
  for (const [theirs, { name: origin = "", place, wireName }] of found.keys) {
    const fixed = write.data.parameters?.find(
      (it) => it.in === place && it.name === wireName,
    )?.value;
    const source = fixed === undefined ? argumentFor(write, origin) : { value: fixed };
    const name = argumentFor(read, originOf(theirs));
    if (name === undefined || source === undefined) return undefined;
    sources[name] = source;
  }
  return { read, arguments: sources };
}

function argumentFor({ origins }: BoundOperation, origin: string): string | undefined {
  return Object.keys(origins).find((name) => origins[name] === origin);
}

/** `POST /charges/{id}/refund` is about a charge, so the path is tried without its last words too. */
function findSubject(planning: Planning, source: ApiOperation): FoundRead | undefined {
  const { slots } = slotsOf(source, planning.schemas, planning.settings.get(source.api));
  const whole = subjectOf(source);
  const hasPathKey = slots.some(({ place }) => place === "path");
  // Under DELETE, `/order/refund/{id}` names a refund, and under POST the order to be refunded.
  const verbs = source.method === "DELETE" ? [] : actsOf(source).map(({ verb }) => verb);
  const createsRecord = !hasPathKey && verbs.some((verb) => hasUse(verb, "edit.create"));

  const found = whole.flatMap((noun, index) => {
    const rest = whole.slice(index + 1);
    if (createsRecord && rest.every((word) => verbs.includes(word))) return [];
    // The bare `id` of `/user/resetPwd` is the user's, and that of `/user/deleteAddress` is not.
    const onlyActs = rest.every(
      (word) => verbs.includes(word) || hasUse(word, "act.filler", "act.credential", "act.state"),
    );
    const isSure = (read: ApiOperation, [theirs, ours]: [Slot, Slot]): boolean =>
      onlyActs ||
      words(ours.name ?? "")
        .slice(-2)
        .map(singular)
        .includes(noun) ||
      (ours.place === "path" && pathBefore(read, theirs) === pathBefore(source, ours));
    const write = { source, slots: slots.map((slot) => asKey(slot, noun)) };
    return recordReads(planning, write, undefined, whole.slice(0, index + 1)).filter(
      ({ source: read, keys }) => keys.size > 0 && [...keys].every((pair) => isSure(read, pair)),
    );
  });
  // The shortest path that takes every key names the record best: the user, and not their avatar.
  return hasPathKey ? found[0] : found.at(-1);
}

/** The slot, named by its origin. `ids` and `orderId` stand for the `id` that an order's read takes. */
function asKey(slot: Slot, noun: string): Slot {
  const said = words(slot.wireName ?? "").map((word) => (word === "ids" ? "id" : word));
  const isId =
    slot.wireName === undefined
      ? slot.schema.kind === "array"
      : ["id", "id list", `${noun} id`].includes(said.join(" "));
  const wireName = isId && slot.place !== "path" ? "id" : slot.wireName;
  return { ...slot, name: originOf(slot), wireName };
}
