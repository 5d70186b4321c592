import type { NamedSchemas, Schema } from "./schema.js";
import { childrenOf, ruleSchemas } from "./inspect.js";

const LONGEST_CHAIN = 100;
const MOST_PARTS = 20_000;

interface Size {
  /** References that are followed in a row. */
  chain: number;
  /** Schemas that apply to the value or its items, each counted once for every way to reach it. */
  parts: number;
}

const NOTHING: Size = { chain: 0, parts: 0 };

/** How large named schemas are once their references are written out, as later stages do. */
export class Expansions {
  readonly #named: NamedSchemas;
  readonly #sizes = new Map<string, Size>();

  constructor(named: NamedSchemas) {
    this.#named = named;
  }

  /** Which limit a named schema passes, as the rest of a sentence about it. */
  excessOf(name: string): string | undefined {
    const { chain, parts } = this.#measure(name);
    if (chain > LONGEST_CHAIN)
      return `leads through more than ${LONGEST_CHAIN} references in a row`;
    return parts > MOST_PARTS
      ? `combines more than ${MOST_PARTS} schemas for one value`
      : undefined;
  }

  /** For schemas that have been replaced. */
  forget(names: string[]): void {
    for (const name of names) this.#sizes.delete(name);
  }

  /** It keeps its own stack, since a chain may be longer than the real one allows. */
  #measure(start: string): Size {
    const entered = new Set<string>();
    const stack = [start];
    for (let name; (name = stack.at(-1)) !== undefined;) {
      if (this.#sizes.has(name)) {
        stack.pop();
        continue;
      }
      const parts = partsOf(this.#named.get(name));
      const targets = parts.flatMap((part) => (part.kind === "ref" ? part.name : []));
      if (entered.has(name)) {
        // A target with no size yet closes a cycle, which is reported elsewhere.
        const sizes = targets.map((target) => this.#sizes.get(target) ?? NOTHING);
        this.#sizes.set(name, {
          chain: sizes.reduce((longest, { chain }) => Math.max(longest, chain + 1), 0),
          parts: sizes.reduce((sum, size) => sum + size.parts, parts.length),
        });
      } else {
        entered.add(name);
        for (const target of targets) if (!entered.has(target)) stack.push(target);
      }
    }
    return this.#sizes.get(start) ?? NOTHING;
  }
}

/** Later stages can cut a schema short at an object, and not at a list. */
function partsOf(schema: Schema | undefined): Schema[] {
  if (!schema) return [];
  const items = schema.kind === "array" ? childrenOf(schema) : [];
  return [schema, ...[...inPlace(schema), ...items].flatMap(partsOf)];
}

/** The schema, and all that `next` and references lead to from it. */
function reach(start: Schema, named: NamedSchemas, next: (schema: Schema) => Schema[]): Schema[] {
  const reached = new Set([start]);
  for (const schema of reached) {
    const target = schema.kind === "ref" ? named.get(schema.name) : undefined;
    if (target) reached.add(target);
    for (const each of next(schema)) reached.add(each);
  }
  return [...reached];
}

/** The schemas that apply to the same value as this one, less the one that it refers to. */
function inPlace(schema: Schema): Schema[] {
  return [
    ...("members" in schema ? schema.members : []),
    ...(schema.rules ?? [])
      .filter(({ kind }) => kind !== "contains" && kind !== "propertyNames")
      .flatMap(ruleSchemas),
  ];
}

/** Whether checking a value against a named schema would come back to it with the same value. */
export function isDegenerate(name: string, named: NamedSchemas): boolean {
  const start = named.get(name);
  return (
    start !== undefined &&
    reach(start, named, inPlace).some((each) => each.kind === "ref" && each.name === name)
  );
}

/** Whether it may meet Zod's rule that an intersection allows any key that either side does. */
export function forgivesKeys(schema: Schema, named: NamedSchemas): boolean {
  const all = reach(schema, named, (each) => [
    ...childrenOf(each),
    ...(each.rules ?? []).flatMap(ruleSchemas),
  ]);
  return (
    all.some(({ kind }) => kind === "intersection") &&
    all.some((each) => each.kind === "object" && each.additional === false)
  );
}
