// The read that an entry names under `mergeFrom`, and what can be wrong with it.
import type { Envelope } from "../../../contract/api-settings.js";
import type { RecordRead } from "../../../contract/operation.js";
import { resolve } from "../../api/schema/inspect.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { originOf, type Slot, slotsOf } from "../arguments/slots.js";
import { findOperation } from "../capabilities/lookup.js";
import type { EntryScope } from "../context.js";
import { mayRead } from "../effects/effects.js";
import type { BoundOperation } from "../server.js";
import { isRecordField, keyParameter, matchKeys, type Side } from "./keys.js";
import { type FoundRead, givesList } from "./reads.js";
import { type RecordComparison, recordFields } from "./record.js";

const at = ["mergeFrom"];

export function statedRead(
  scope: EntryScope,
  { mergeFrom }: ToolEntry,
  { source: write, slots }: Side,
  envelope: Envelope | undefined,
): FoundRead | undefined {
  const { schemas } = scope.planning;
  const reference = typeof mergeFrom === "object" ? mergeFrom.operation : String(mergeFrom);
  const source = findOperation(scope, reference, at);
  if (!source) return undefined;
  const refuse = (code: string, message: string, fix: string): undefined =>
    void scope.error({ at, code, message, fix });
  if (source.api !== write.api) {
    return refuse(
      "merge-from-other-api",
      `${source.route} belongs to another API than ${write.route}.`,
      "Read the record from the API that stores it, or write a handler that uses both.",
    );
  }
  if (!mayRead(source)) {
    return refuse(
      "merge-from-write",
      `${source.route} changes something, and \`mergeFrom\` needs a read.`,
      "Put the write under `operation`, and the read under `mergeFrom`.",
    );
  }
  const taken = write.body && resolve(write.body.schema, schemas).kind;
  const hasFields = slots.some((slot) => slot.wireName !== undefined && isRecordField(slot, write));
  if (!hasFields && taken !== "object" && taken !== "any" && taken !== "union") {
    return refuse(
      "merge-without-record",
      `${write.route} does not take the fields of one record, so there is nothing to merge.`,
      "Remove `mergeFrom`, or write a handler that `uses` both operations.",
    );
  }
  const mayVary = source.reply.schema && resolve(source.reply.schema, schemas).kind === "union";
  if (!mayVary && givesList(source, envelope, schemas)) {
    return refuse(
      "merge-without-record",
      `${source.route} replies with a list or a single value, not with one record.`,
      "Name the operation that reads one record by its id.",
    );
  }
  return { source, keys: new Map(), fields: recordFields(source.reply.schema, envelope, schemas) };
}

/** Refuses a read of some other kind of record. */
export function checkStatedRead(
  scope: EntryScope,
  { source, fields }: FoundRead,
  write: Side,
  { unread }: RecordComparison,
): void {
  const taken = write.slots.filter(
    (slot) => slot.wireName !== undefined && isRecordField(slot, write.source),
  );
  if (!fields || taken.length === 0 || unread.length < taken.length) return;
  const names = fields.slice(0, 8).map(({ name }) => name);
  scope.error({
    at,
    code: "merge-without-record",
    message: `${source.route} gives ${names.join(", ")}, and fills no field of ${write.source.route}.`,
    fix: "Name the operation that reads the same record. If the record is inside an envelope, set api.envelope.",
  });
}

/**
 * Gives each argument of a read its value from the write. Undefined when one has none, which is an
 * error only where the entry names the read. `second` is a body's id that now follows the parameter.
 */
export function bindKeys(
  scope: EntryScope,
  { mergeFrom }: ToolEntry,
  write: Side,
  { source, origins }: BoundOperation,
  second?: Slot,
): { pairs: Map<Slot, Slot>; arguments: NonNullable<RecordRead["arguments"]> } | undefined {
  const { schemas, settings } = scope.planning;
  const names = new Map(Object.entries(origins).map(([name, origin]) => [origin, name]));
  const slots = slotsOf(source, schemas, settings.get(source.api)).slots.map((slot) => ({
    ...slot,
    name: names.get(originOf(slot)),
  }));
  const stated = typeof mergeFrom === "object" ? mergeFrom.args : undefined;
  const statedPairs = new Map<Slot, Slot>();
  for (const [key, argument] of Object.entries(stated ?? {})) {
    const isSecond = second && [second.wireName, `body_${second.wireName}`].includes(argument);
    const theirs = slotNamed(scope, slots, key, key, source.route);
    const ours = isSecond
      ? keyParameter(write)
      : slotNamed(scope, write.slots, argument, key, "this tool");
    if (theirs && ours) statedPairs.set(theirs, ours);
  }
  const { pairs, unmatched, unused } = matchKeys({ source, slots }, write, statedPairs);

  const example = (name = "id"): string =>
    `\`mergeFrom: { operation: "${source.route}", args: { ${name}: <an argument of this tool> } }\``;
  const problems = unmatched.map(({ name }) => ({
    message: `${source.route} needs "${name}", and this tool has no argument of that name.`,
    fix: `Say which argument holds it: ${example(name)}.`,
  }));
  if (unmatched.length === 0 && unused.length > 0 && !stated) {
    problems.push({
      message: `${source.route} does not take "${unused[0]?.wireName}", so it may read another record than the one that is written.`,
      fix: `Name the operation that reads the same record, or pair the arguments yourself: ${example()}.`,
    });
  }
  const sources: NonNullable<RecordRead["arguments"]> = {};
  for (const [key, slot] of pairs) {
    const value = slot.fixed ?? (slot.hidden ? undefined : slot.name);
    if (key.name !== undefined && value !== undefined) sources[key.name] = value;
    else if (slot.hidden && (key.required || isRecordField(slot, write.source))) {
      problems.push({
        message: `${source.route} needs "${key.name}", so "${slot.name}" cannot be hidden.`,
        fix: "Remove `hidden`, or give it a fixed `value`.",
      });
    }
  }
  if (problems.length === 0) return { pairs, arguments: sources };
  if (mergeFrom)
    for (const problem of problems) scope.error({ at, code: "merge-unbound-argument", ...problem });
  return undefined;
}

function slotNamed(
  scope: EntryScope,
  slots: readonly Slot[],
  name: string,
  key: string,
  owner: string,
): Slot | undefined {
  const slot = slots.find((each) => each.name === name);
  if (slot) return slot;
  scope.error({
    at: [...at, "args", key],
    code: "unknown-argument",
    message: `${owner} has no argument "${name}".`,
    fix: suggest(
      name,
      slots.flatMap((each) => each.name ?? []),
    ),
  });
  return undefined;
}
