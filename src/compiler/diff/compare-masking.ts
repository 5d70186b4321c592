import { NameRules, simplify } from "../../wire/field-names.js";
import { someOf } from "../../base/plural.js";
import type { Finding } from "./compare-rules.js";
import { isComplete, risk, type Surfaces } from "./compare-settings.js";
import type { Shape } from "./shape.js";
import type { CapabilityRecord, Surface } from "./surface.js";

export type MaskingComparison = (before: CapabilityRecord, after: CapabilityRecord) => Finding[];

/** Finds the masked fields that a capability has lost. Under a new name, their values would be in clear. */
export function maskingComparison(before: Surface, after: Surface): MaskingComparison {
  // A lock from before rules were recorded is read with today's.
  const [was, is] = [rulesOf(before.redact ? before : after), rulesOf(after)];
  if (was.logs.isEmpty) return () => [];

  function* lost(
    side: string,
    old: Shape | undefined,
    next: Shape | undefined,
    list: "logs" | "everywhere",
  ): Generator<Finding> {
    const seen = new Map<Shape, Set<Shape | undefined>>();
    const queue = old ? [{ path: "", old, next }] : [];
    for (const pair of queue) {
      if (seen.get(pair.old)?.has(pair.next)) continue;
      seen.set(pair.old, (seen.get(pair.old) ?? new Set()).add(pair.next));
      const [olds, nexts] = [fieldsOf(pair.old, before), fieldsOf(pair.next, after)];
      const kept = new Set([...nexts.keys()].filter((name) => is[list].find(name)).map(simplify));
      const added = [...nexts.keys()].filter((name) => !olds.has(name));
      const exposed = added.filter((name) => !is[list].find(name));
      for (const [name, shape] of olds) {
        const path = pair.path + name;
        if (!was[list].find(name))
          queue.push({ path: `${path}.`, old: shape, next: nexts.get(name) });
        else if (!kept.has(simplify(name))) {
          const isCovered = !nexts.has(name) && added.length > 0 && exposed.length === 0;
          const fate = nexts.has(name)
            ? "is no longer masked"
            : isCovered
              ? `is gone or renamed. What is new beside it is masked: ${someOf(added)}`
              : `is gone or renamed. If it has a new name, add that to redact.${list}${exposed.length > 0 ? `. New beside it, and not masked: ${exposed.join(", ")}` : ""}`;
          yield {
            kind: "setting",
            breaking: !isCovered,
            risky: nexts.has(name) || exposed.length > 0,
            message: `the masked ${side} ${path} ${fate}`,
          };
        }
      }
    }
  }

  return (old, next) => [
    ...lost("argument", argumentsOf(old), argumentsOf(next), "logs"),
    ...lost("field", old.operation?.reply, next.operation?.reply, "everywhere"),
    ...Object.entries(old.uses ?? {}).flatMap(([route, { reply }]) =>
      next.uses?.[route]
        ? [...lost(`field of ${route}`, reply, next.uses[route].reply, "everywhere")]
        : [],
    ),
  ];
}

/** The masks that were lifted for the whole server. A rule also covers fields that no schema shows. */
export function liftedMasks({ before, after }: Surfaces): Finding[] {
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

function rulesOf({ redact = {} }: Surface): Record<"logs" | "everywhere", NameRules> {
  const { logs = [], everywhere = [], described } = redact;
  return {
    logs: new NameRules([...logs, ...everywhere], { described }),
    everywhere: new NameRules(everywhere, { described }),
  };
}

/** The fields of a record, or of the records in a list, a map or a choice. */
function fieldsOf(shape: Shape | undefined, { schemas }: Surface): Map<string, Shape> {
  const fields = new Map<string, Shape>();
  const reached = new Set(shape ? [shape] : []);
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
