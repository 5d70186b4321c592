// The read that an entry names under `mergeFrom`, and what can be wrong with it.
import type { Envelope } from "../../../contract/api-settings.js";
import type { RecordRead } from "../../../contract/operation.js";
import type { ApiOperation } from "../../api/api.js";
import { resolve } from "../../api/schema/inspect.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import { originOf, type Slot, slotsOf } from "../arguments/slots.js";
import type { EntryScope } from "../context.js";
import { mayRead } from "../effects/effects.js";
import type { BoundOperation } from "../server.js";
import {
  fieldSlots,
  isRecordField,
  keyParameter,
  matchKeys,
  type Pairs,
  type KeyedOperation,
  sourceOf,
} from "./keys.js";
import { type FoundRead, givesList } from "./reads.js";
import { fieldNamed, recordFields } from "./record.js";
import { takesRecord } from "./updates.js";

export type FindOperation = (reference: string, at: string[]) => ApiOperation | undefined;

const at = ["mergeFrom"];

export function statedRead(
  scope: EntryScope,
  mergeFrom: string | { operation: string },
  side: KeyedOperation,
  envelope: Envelope | undefined,
  find: FindOperation,
): FoundRead | undefined {
  const { schemas } = scope.planning;
  const write = side.source;
  const source = find(typeof mergeFrom === "object" ? mergeFrom.operation : mergeFrom, at);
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
  if (!takesRecord(side, schemas)) {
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
  const fields = recordFields(source.reply.schema, envelope, schemas);
  const taken = fieldSlots(side);
  if (!fields || !taken[0] || taken.some(({ wireName }) => fieldNamed(fields, wireName, schemas)))
    return { source, keys: new Map(), fields, envelope };
  const names = fields.slice(0, 8).map(({ name }) => name);
  return refuse(
    "merge-without-record",
    `${source.route} gives ${names.join(", ")}, and fills no field of ${write.route}.`,
    "Name the operation that reads the same record. If the record is inside an envelope, set api.envelope.",
  );
}

/**
 * Gives each argument of a read its value from the write. Undefined when one has none, which is an
 * error only where the entry names the read. `second` is a body's id that now follows the parameter.
 */
export function bindKeys(
  scope: EntryScope,
  { mergeFrom }: ToolEntry,
  write: KeyedOperation,
  { source, origins }: BoundOperation,
  second?: Slot,
  innerKey?: Slot,
): { pairs: Pairs; arguments: NonNullable<RecordRead["arguments"]> } | undefined {
  const { schemas, settings } = scope.planning;
  const names = new Map(Object.entries(origins).map(([name, origin]) => [origin, name]));
  const slots = slotsOf(source, schemas, settings.get(source.api)).slots.map((slot) => ({
    ...slot,
    name: names.get(originOf(slot)),
  }));
  const stated = typeof mergeFrom === "object" ? mergeFrom.args : undefined;
  const statedPairs: Pairs = new Map();
  for (const [key, argument] of Object.entries(stated ?? {})) {
    const named = (among: readonly Slot[], name: string, owner: string): Slot | undefined => {
      const known = among.flatMap((slot) => slot.name ?? []);
      const [message, fix] = [`${owner} has no argument "${name}".`, suggest(name, known)];
      if (!known.includes(name))
        scope.error({ at: [...at, "args", key], code: "unknown-argument", message, fix });
      return among.find((slot) => slot.name === name);
    };
    const isSecond = second && [second.wireName, `body_${second.wireName}`].includes(argument);
    const theirs = named(slots, key, source.route);
    const ours = isSecond ? keyParameter(write) : named(write.slots, argument, "this tool");
    if (theirs && ours) statedPairs.set(theirs, ours);
  }
  const whole = write.slots.find(({ wireName }) => wireName === undefined);
  if (innerKey) innerKey.name = `${whole?.name}.${innerKey.wireName}`;
  const side = { ...write, slots: innerKey ? [...write.slots, innerKey] : write.slots };
  const { pairs, unmatched, unused } = matchKeys({ source, slots }, side, statedPairs);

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
    const value = sourceOf(slot);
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
