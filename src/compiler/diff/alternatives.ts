import type { Shape } from "./shape.js";

export type NamedShapes = Record<string, Shape>;

export interface Pairing {
  pairs: [before: Shape, after: Shape][];
  removed: Shape[];
  added: Shape[];
}

/** Each thing that a value may be, with references and intersections worked out. */
export function alternativesOf(shape: Shape, named: NamedShapes, path: string[] = []): Shape[] {
  const orNull = shape.nullable && shape.type !== "null" ? [{ type: "null" }] : [];
  const all = [...expand(shape, named, path), ...orNull];
  return all.filter(
    (each, index) => each.type !== "null" || all.findIndex(({ type }) => type === "null") === index,
  );
}

/** Whether the shape, or the named one that it stands for, carries a flag. */
export function hasFlag(shape: Shape, flag: "readOnly" | "writeOnly", named: NamedShapes): boolean {
  return Boolean(shape[flag] ?? lookUp(shape, named)?.[flag]);
}

/** The named shapes that changed, or that refer to one that did. The others need no comparing. */
export function changedNames(before: NamedShapes, after: NamedShapes): Set<string> {
  const changed = new Set<string>();
  const users = new Map<string, Set<string>>();
  for (const [name, shape] of Object.entries(after)) {
    if (JSON.stringify(shape) !== JSON.stringify(before[name])) changed.add(name);
    for (const ref of refsIn(shape)) users.set(ref, (users.get(ref) ?? new Set()).add(name));
  }
  for (const name of changed) for (const user of users.get(name) ?? []) changed.add(user);
  return changed;
}

/** Pairs each old alternative with the new one that is most like it. */
export function pairUp(before: Shape[], after: Shape[]): Pairing {
  const candidates = before
    .flatMap((old) => after.map((next) => ({ old, next, score: likeness(old, next) })))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const [removed, added] = [new Set(before), new Set(after)];
  const pairs: [Shape, Shape][] = [];
  for (const { old, next } of candidates) {
    if (!removed.has(old) || !added.has(next)) continue;
    pairs.push([old, next]);
    removed.delete(old);
    added.delete(next);
  }
  return { pairs, removed: [...removed], added: [...added] };
}

/** Whether every value of `narrow` is plainly also one of `wide`, which is of another type. */
export function covers(wide: Shape, narrow: Shape): boolean {
  if (wide.type === "any" || narrow.type === "never") return true;
  if (wide.type === "number" && narrow.type === "integer") return true;
  const fits = (value: unknown): boolean =>
    typeof value === wide.type || (wide.type === "integer" && Number.isInteger(value));
  return narrow.type === "enum" && (narrow.values ?? []).every(fits);
}

function likeness(old: Shape, next: Shape): number {
  if (old.type !== next.type) return covers(next, old) || covers(old, next) ? 1 : 0;
  if (old.ref !== undefined && old.ref === next.ref) return 5;
  if (JSON.stringify(old) === JSON.stringify(next)) return 4;
  const names = Object.keys(old.properties ?? {});
  const shared = names.filter((name) => Object.hasOwn(next.properties ?? {}, name));
  return 2 + shared.length / (names.length + 1);
}

function expand(shape: Shape, named: NamedShapes, path: string[]): Shape[] {
  const members = shape.members ?? [];
  if (shape.type === "union") return members.flatMap((each) => alternativesOf(each, named, path));
  if (shape.type === "intersection") {
    const choices = members.map((each) => alternativesOf(each, named, path));
    // Expanding every union would grow exponentially, so only the first is expanded.
    const union = choices.find((each) => each.length > 1) ?? [{ type: "any" }];
    const common = choices.filter((each) => each !== union).flatMap((each) => each.slice(0, 1));
    return union.map((choice) => common.reduce(merge, choice));
  }
  if (shape.type !== "ref" || shape.ref === undefined) return [shape];
  const target = lookUp(shape, named);
  if (!target || path.includes(shape.ref)) return [];
  const found = alternativesOf(target, named, [...path, shape.ref]);
  return found.map((each, index) => ({
    ...each,
    ref: found.length === 1 ? shape.ref : (each.ref ?? `${shape.ref}/${index + 1}`),
  }));
}

function merge(a: Shape, b: Shape): Shape {
  if (a.type === "null" || b.type === "any") return a;
  const properties = new Map(Object.entries(a.properties ?? {}));
  for (const [name, shape] of Object.entries(b.properties ?? {})) {
    const other = properties.get(name);
    const required = shape.required ?? other?.required;
    properties.set(name, { ...(shape.type === "any" && other ? other : shape), required });
  }
  return { ...a, ...b, ref: undefined, properties: Object.fromEntries(properties) };
}

function lookUp({ ref }: Shape, named: NamedShapes): Shape | undefined {
  return ref !== undefined && Object.hasOwn(named, ref) ? named[ref] : undefined;
}

export function refsIn(shape: Shape): string[] {
  const { ref, items, additional, prefixItems = [], members = [], properties = {} } = shape;
  const parts = [items, additional, ...prefixItems, ...members, ...Object.values(properties)];
  return [
    ...(ref === undefined ? [] : [ref]),
    ...parts.flatMap((part) => (part ? refsIn(part) : [])),
  ];
}
