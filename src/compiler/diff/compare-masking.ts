import { memoize } from "../../base/lazy.js";
import { someOf } from "../../base/plural.js";
import { NameRules, simplify } from "../../wire/field-names.js";
import type { RuleChange } from "./compare-rules.js";
import { isComplete, type CapabilityRecord, type Surface } from "./surface.js";
import { risk, type Surfaces } from "./compare-settings.js";
import type { ShapeComparer } from "./compare-shapes.js";
import type { Shape } from "./shape.js";

export type MaskingComparison = (before: CapabilityRecord, after: CapabilityRecord) => RuleChange[];

type List = "logs" | "everywhere";

/** Finds the masked fields that a capability has lost. Under a new name, their values would be in clear. */
export function maskingComparison(
  { before, after }: Surfaces,
  shapes: ShapeComparer,
): MaskingComparison {
  // A lock from before rules were recorded is read with today's.
  const ruled = before.lacksPermissions ? after : before;
  const [was, is] = [rulesOf(ruled), rulesOf(after)];
  const hasSameRules = JSON.stringify(ruled.redact) === JSON.stringify(after.redact);
  const oldFields = memoize((shape: Shape) => fieldsOf(shape, before));
  const newFields = memoize((shape: Shape) => fieldsOf(shape, after));

  function* lost(
    side: string,
    list: List,
    old?: Shape,
    next: Shape = NOTHING,
  ): Generator<RuleChange> {
    const seen = new Map<Shape, Set<Shape>>();
    const queue = old ? [{ path: "", old, next }] : [];
    for (const pair of queue) {
      if (seen.get(pair.old)?.has(pair.next)) continue;
      seen.set(pair.old, (seen.get(pair.old) ?? new Set()).add(pair.next));
      if (hasSameRules && !shapes.mayDiffer({ before: pair.old, after: pair.next })) continue;
      const [olds, nexts] = [oldFields(pair.old), newFields(pair.next)];
      const kept = new Set([...nexts.keys()].filter((name) => is[list].find(name)).map(simplify));
      const added = [...nexts.keys()].filter((name) => !olds.has(name));
      const exposed = added.filter((name) => !is[list].find(name));
      for (const [name, shape] of olds) {
        const path = pair.path + name;
        if (!was[list].find(name)) {
          queue.push({ path: `${path}.`, old: shape, next: nexts.get(name) ?? NOTHING });
          continue;
        }
        if (kept.has(simplify(name))) continue;
        const subject = `the masked ${side} ${path}`;
        if (nexts.has(name)) {
          yield { ...risk(`${subject} is no longer masked`), breaking: true };
        } else if (exposed.length > 0) {
          const message = `${subject} is gone or renamed. If it has a new name, add that to redact.${list}. New beside it, and not masked: ${exposed.join(", ")}`;
          yield { ...risk(message), breaking: true };
        } else if (added.length > 0) {
          const message = `${subject} is gone or renamed. What is new beside it is masked: ${someOf(added)}`;
          yield { kind: "setting", breaking: false, message };
        } else if (was.logs.find(name)) {
          const message = `${subject} is gone or renamed. If it has a new name, add that to redact.${list}`;
          yield { kind: "setting", breaking: true, message };
        }
      }
    }
  }

  return (old, next) => [
    ...(was.logs.isEmpty ? [] : lost("argument", "logs", argumentsOf(old), argumentsOf(next))),
    ...lost("field", "everywhere", old.operation?.reply, next.operation?.reply),
    ...Object.entries(old.uses ?? {}).flatMap(([route, { reply }]) =>
      next.uses?.[route]
        ? [...lost(`field of ${route}`, "everywhere", reply, next.uses[route].reply)]
        : [],
    ),
  ];
}

const NOTHING: Shape = { type: "any" };

/** The masks that were lifted for the whole server. A rule also covers fields that no schema shows. */
export function liftedMasks({ before, after }: Surfaces): RuleChange[] {
  const [was = {}, is = {}] = [before.redact, after.redact];
  const rules = rulesOf(after);
  const dropped = (["everywhere", "logs"] as const).flatMap((list) =>
    (was[list] ?? [])
      .filter(
        (name) =>
          !is[list]?.includes(name) && !is.everywhere?.includes(name) && !rules[list].find(name),
      )
      .map((name) => `redact.${list} no longer has ${name}`),
  );
  const weakened = Object.entries(was.styles ?? {}).flatMap(([name, old]) => {
    const next = is.styles?.[name];
    if (next === undefined)
      return name.startsWith("detect: ") ? `redact.everywhere no longer has ${name}` : [];
    return next === "partial" && old !== next ? `${name} is now masked only in part` : [];
  });
  const revealed = (is.reveal ?? []).filter((name) => !was.reveal?.includes(name));
  const letsFiles = isComplete(before) && is.allowBinary && !was.allowBinary;
  return [
    ...dropped,
    ...weakened,
    ...revealed.map((name) => `redact.reveal now lifts the mask of ${name}`),
    ...(letsFiles ? ["redact.allowBinary now lets files through unmasked"] : []),
  ].map(risk);
}

const argumentsOf = (record: CapabilityRecord): Shape => ({
  type: "object",
  properties: record.arguments,
});

/** A result also has the built-in masks. */
function rulesOf({ redact = {} }: Surface): Record<List, NameRules> {
  const { logs = [], everywhere = [], reveal, described } = redact;
  return {
    logs: new NameRules([...logs, ...everywhere], { described }),
    everywhere: new NameRules(everywhere, { audience: "result", reveal, described }),
  };
}

/** The fields of a record, or of the records in a list, a map or a choice. */
function fieldsOf(shape: Shape, { schemas }: Surface): Map<string, Shape> {
  const fields = new Map<string, Shape>();
  const reached = new Set([shape]);
  for (const {
    ref,
    items,
    prefixItems = [],
    members = [],
    additional,
    properties = {},
  } of reached) {
    const target = ref === undefined ? undefined : schemas[ref];
    for (const inner of [target, items, additional, ...prefixItems, ...members])
      if (inner) reached.add(inner);
    for (const [name, property] of Object.entries(properties))
      if (!fields.has(name)) fields.set(name, property);
  }
  return fields;
}
