import type { Side } from "../api/schema/inspect.js";
import {
  alternativesOf,
  changedNames,
  hasFlag,
  type NamedShapes,
  pairUp,
  refsIn,
} from "./alternatives.js";
import {
  compareMeanings,
  compareNotes,
  comparePresence,
  compareRules,
  compareTypes,
  compareValues,
  type RuleChange,
} from "./compare-rules.js";
import type { Shape } from "./shape.js";

export interface Difference extends RuleChange {
  /** Such as `address.lines[].text`. */
  path: string;
}

interface Place {
  before: Shape;
  after: Shape;
  path: string;
}

/** What one level of two shapes shows. Paths are relative to it. */
interface Branch {
  /** The two names, when both shapes are named. */
  names?: string;
  differences: Difference[];
  inner: Place[];
}

/** How often one named shape is visited. The paths to it can be exponentially many. */
const VISITS = { request: 8, reply: 1 };
const ANY: Shape = { type: "any" };

/** Compares shapes of two surfaces, breadth first, so that a change is told by its shortest path. */
export class ShapeComparer {
  readonly #before: NamedShapes;
  readonly #after: NamedShapes;
  readonly #changed: Set<string>;
  /** Cached, since hundreds of tools may share the same named shapes. */
  readonly #known = { request: new Map<Place, Branch[]>(), reply: new Map<Place, Branch[]>() };
  readonly #named = new Map<string, Branch>();

  constructor(before: NamedShapes, after: NamedShapes) {
    this.#before = before;
    this.#after = after;
    this.#changed = changedNames(before, after);
  }

  compare(before: Shape, after: Shape, side: Side): Difference[] {
    // The members of a union often share a property, and with it a difference.
    const found = new Map<string, Difference>();
    const visits = new Map<string, number>();
    const queue = [{ place: { before, after, path: "" }, path: "", within: [] as string[] }];
    for (const step of queue) {
      for (const { names, differences, inner } of this.#branches(step.place, side)) {
        let { within } = step;
        if (names !== undefined) {
          const count = visits.get(names) ?? 0;
          if (count >= VISITS[side] || within.includes(names)) continue;
          visits.set(names, count + 1);
          within = [...within, names];
        }
        for (const difference of differences) {
          const path = (step.path + difference.path).replace(/^\./, "");
          found.set(`${path} ${difference.message}`, { ...difference, path });
        }
        for (const place of inner) queue.push({ place, path: step.path + place.path, within });
      }
    }
    return [...found.values()];
  }

  #branches(place: Place, side: Side): Branch[] {
    return remember(this.#known[side], place, () => {
      const isRequest = side === "request";
      const olds = alternativesOf(place.before, this.#before);
      const nexts = alternativesOf(place.after, this.#after);
      const pairing = pairUp(olds, nexts);
      const findings = [
        ...compareTypes(olds, nexts, pairing, isRequest),
        ...compareMeanings([place.before, ...olds], [place.after, ...nexts]),
        ...(isRequest ? compareNotes(place.before, place.after) : []),
      ];
      const branches = pairing.pairs.map(([old, next]) => {
        if (old.ref === undefined || next.ref === undefined)
          return this.#branch(old, next, isRequest);
        const names = `${side} ${old.ref} ${next.ref}`;
        return remember(this.#named, names, () => ({
          names,
          ...this.#branch(old, next, isRequest),
        }));
      });
      return [{ differences: findings.map(here), inner: [] }, ...branches];
    });
  }

  #branch(before: Shape, after: Shape, isRequest: boolean): Branch {
    const differences = isRequest ? compareRules(before, after).map(here) : [];
    if (before.type !== after.type) return { differences, inner: [] };
    differences.push(...compareValues(before, after, isRequest).map(here));
    const isClosed = after.additional === false;
    if (isRequest && isClosed !== (before.additional === false)) {
      const message = `${isClosed ? "no longer" : "now"} takes properties that are not listed`;
      differences.push(here({ kind: "rule", breaking: isClosed, widens: !isClosed, message }));
    }

    const inner = elementsOf(before, after);
    const olds = visibleProperties(before, this.#before, isRequest);
    const nexts = visibleProperties(after, this.#after, isRequest);
    for (const name of new Set([...olds.keys(), ...nexts.keys()])) {
      const [old, next, path] = [olds.get(name), nexts.get(name), `.${name}`];
      const finding = comparePresence(old, next, isRequest);
      if (finding) differences.push({ ...finding, path });
      if (old && next) inner.push({ before: old, after: next, path });
    }
    return { differences, inner: inner.filter((place) => this.mayDiffer(place)) };
  }

  mayDiffer({ before, after }: Omit<Place, "path">): boolean {
    return (
      JSON.stringify(before) !== JSON.stringify(after) ||
      refsIn(after).some((name) => this.#changed.has(name))
    );
  }
}

function here(finding: RuleChange): Difference {
  return { ...finding, path: "" };
}

function remember<K, V>(cache: Map<K, V>, key: K, make: () => V): V {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

function visibleProperties(
  shape: Shape,
  named: NamedShapes,
  isRequest: boolean,
): Map<string, Shape> {
  const hidden = isRequest ? "readOnly" : "writeOnly";
  const properties = Object.entries(shape.properties ?? {});
  return new Map(properties.filter(([, property]) => !hasFlag(property, hidden, named)));
}

/** The elements of an array, and the values of a map. */
function elementsOf(before: Shape, after: Shape): Place[] {
  const place = (path: string, old = ANY, next = ANY): Place => ({
    before: old,
    after: next,
    path,
  });
  const places = [place("[]", before.items, after.items)];
  const positions = Math.max(before.prefixItems?.length ?? 0, after.prefixItems?.length ?? 0);
  for (let index = 0; index < positions; index++) {
    const [old, next] = [before, after].map((shape) => shape.prefixItems?.[index] ?? shape.items);
    places.push(place(`[${index}]`, old, next));
  }
  if (before.additional !== false && after.additional !== false) {
    places.push(place(".*", before.additional, after.additional));
  }
  return places;
}
