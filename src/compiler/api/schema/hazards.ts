import type { NamedSchemas, Schema } from "./schema.js";
import { childrenOf, ruleSchemas } from "./traverse.js";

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
export function inPlace(schema: Schema): Schema[] {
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
