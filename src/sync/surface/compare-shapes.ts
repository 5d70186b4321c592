import { alternativesOf, changedNames, covers, hasFlag, pairUp } from "./alternatives.js";
import type { NamedShapes } from "./alternatives.js";
import { compareRules, compareValues, show, type Finding } from "./compare-rules.js";
import type { Shape } from "./shape.js";

export type Side = "request" | "reply";

export interface Difference extends Finding {
  /** Such as `address.lines[].text`. */
  path: string;
}

interface Step {
  before: Shape;
  after: Shape;
  path: string;
  /** The pairs of named shapes on the way here. */
  within: string[];
}

/** A named shape can be reached by more paths than anyone would read, or than could be walked. */
const VISITS = { request: 8, reply: 1 };
const ANY: Shape = { type: "any" };

/** Compares shapes of two surfaces, breadth first, so that a change is told by its shortest path. */
export class ShapeComparer {
  readonly #before: NamedShapes;
  readonly #after: NamedShapes;
  readonly #changed: Set<string>;

  constructor(before: NamedShapes, after: NamedShapes) {
    this.#before = before;
    this.#after = after;
    this.#changed = changedNames(before, after);
  }

  compare(before: Shape, after: Shape, side: Side, path = ""): Difference[] {
    const differences: Difference[] = [];
    const visits = new Map<string, number>();
    const steps: Step[] = [{ before, after, path, within: [] }];
    for (const step of steps) {
      const olds = alternativesOf(step.before, this.#before);
      const nexts = alternativesOf(step.after, this.#after);
      const { pairs, removed, added } = pairUp(olds, nexts);
      const findings = [
        ...compareTypes(olds, nexts, { pairs, removed, added }, side),
        ...(side === "request" ? compareNotes(step.before, step.after) : []),
      ];
      for (const [old, next] of pairs) {
        let { within } = step;
        if (old.ref !== undefined && next.ref !== undefined) {
          const key = `${old.ref} ${next.ref}`;
          const isSame =
            old.ref === next.ref &&
            Object.hasOwn(this.#after, next.ref) &&
            !this.#changed.has(next.ref);
          const count = visits.get(key) ?? 0;
          if (isSame || within.includes(key) || count >= VISITS[side]) continue;
          visits.set(key, count + 1);
          within = [...within, key];
        }
        if (side === "request") findings.push(...compareRules(old, next));
        if (old.type !== next.type) continue;
        findings.push(...compareValues(old, next, side === "request"));
        const here = { before: old, after: next, path: step.path, within };
        differences.push(...this.#compareProperties(here, side, steps));
        steps.push(...innerSteps(here));
      }
      differences.push(...findings.map((finding) => ({ ...finding, path: step.path })));
    }
    // The members of a union often share a property.
    return [...new Map(differences.map((each) => [`${each.path} ${each.message}`, each])).values()];
  }

  #compareProperties(step: Step, side: Side, steps: Step[]): Difference[] {
    const isRequest = side === "request";
    const visible = (shape: Shape, named: NamedShapes): Map<string, Shape> =>
      new Map(
        Object.entries(shape.properties ?? {}).filter(
          ([, property]) => !hasFlag(property, isRequest ? "readOnly" : "writeOnly", named),
        ),
      );
    const olds = visible(step.before, this.#before);
    const nexts = visible(step.after, this.#after);
    const differences: Difference[] = [];
    for (const name of new Set([...olds.keys(), ...nexts.keys()])) {
      const [before, after] = [olds.get(name), nexts.get(name)];
      const path = step.path ? `${step.path}.${name}` : name;
      const finding = comparePresence(before, after, isRequest);
      if (finding) differences.push({ ...finding, path });
      if (before && after) steps.push({ before, after, path, within: step.within });
    }
    const isClosed = step.after.additional === false;
    if (isRequest && isClosed !== (step.before.additional === false)) {
      const message = `${isClosed ? "no longer" : "now"} takes properties that are not listed`;
      differences.push({ kind: "rule", breaking: isClosed, message, path: step.path });
    }
    return differences;
  }
}

function comparePresence(
  before: Shape | undefined,
  after: Shape | undefined,
  isRequest: boolean,
): Finding | undefined {
  if (!after) return { kind: "removed", breaking: true, message: "was removed" };
  const need = after.required ? "required" : "optional";
  const breaking = isRequest && need === "required";
  if (!before) {
    return { kind: "added", breaking, message: isRequest ? `is new and ${need}` : "is new" };
  }
  if (Boolean(before.required) === Boolean(after.required)) return undefined;
  return { kind: "required", breaking, message: `is now ${need}` };
}

/** An argument breaks by taking less than it did, and a reply by being something that it was not. */
function compareTypes(
  olds: Shape[],
  nexts: Shape[],
  { pairs, removed, added }: ReturnType<typeof pairUp>,
  side: Side,
): Finding[] {
  const retyped = pairs.filter(([old, next]) => old.type !== next.type);
  if (retyped.length + removed.length + added.length === 0) return [];
  const lost = [...removed, ...retyped.map(([old]) => old)];
  const gained = [...added, ...retyped.map(([, next]) => next)];
  const isRefused = (old: Shape): boolean => !nexts.some((next) => covers(next, old));
  // A reply that is merely described more loosely, or may be null, is still what it was.
  const isForeign = (next: Shape): boolean =>
    next.type !== "null" &&
    !olds.some((old) => old.type === next.type || covers(old, next) || covers(next, old));
  const breaking = side === "request" ? lost.some(isRefused) : gained.some(isForeign);
  const parts = [
    lost.length > 0 && `can no longer be ${named(lost)}`,
    gained.length > 0 && `can now also be ${named(gained)}`,
  ];
  const message =
    pairs.length > retyped.length
      ? parts.filter(Boolean).join(", and ")
      : `changed from ${named(olds)} to ${named(nexts)}`;
  return [{ kind: "type", breaking, message }];
}

function compareNotes(before: Shape, after: Shape): Finding[] {
  const messages: string[] = [];
  if (JSON.stringify(before.default) !== JSON.stringify(after.default)) {
    messages.push(`default changed from ${show(before.default)} to ${show(after.default)}`);
  }
  if (after.deprecated && !before.deprecated) messages.push("is now deprecated");
  return messages.map((message) => ({ kind: "setting", breaking: false, message }));
}

function innerSteps({ before, after, path, within }: Step): Step[] {
  const steps: Step[] = [];
  const add = (suffix: string, old = ANY, next = ANY): void => {
    if (old !== next) steps.push({ before: old, after: next, path: path + suffix, within });
  };
  add("[]", before.items, after.items);
  const positions = Math.max(before.prefixItems?.length ?? 0, after.prefixItems?.length ?? 0);
  for (let index = 0; index < positions; index++) {
    const [old, next] = [before, after].map((shape) => shape.prefixItems?.[index] ?? shape.items);
    add(`[${index}]`, old, next);
  }
  if (before.additional !== false && after.additional !== false) {
    add(path ? ".*" : "*", before.additional, after.additional);
  }
  return steps;
}

function named(alternatives: Shape[]): string {
  const names = alternatives.map(({ type, ref, values }) => {
    if (type === "enum") return `one of ${show(values)}`;
    return type === "object" && ref !== undefined ? ref.replace(/\/(\d+)$/, " (form $1)") : type;
  });
  return [...new Set(names)].join(" or ") || "nothing";
}
