import { notesOf } from "./lowering.js";
import type { EnumSchema, Schema } from "./schema.js";

/** The simplest schema that allows what any of the members does. */
export function unite(options: Schema[], pointer: string): Schema {
  const flat = options.flatMap((option) =>
    option.kind === "union" && Object.keys(option).length === 3 ? option.members : [option],
  );
  if (flat.some((option) => option.kind === "any" && !option.rules))
    return { kind: "any", pointer };
  const isNull = (option: Schema): boolean => option.kind === "null" && !option.rules;
  const nullable = flat.some((option) => isNull(option) || option.nullable);
  const members = joinEnums(flat.filter((option) => option.kind !== "never" && !isNull(option)));
  const [first] = members;
  if (!first) return { kind: nullable ? "null" : "never", pointer };
  const united: Schema = members.length === 1 ? first : { kind: "union", pointer, members };
  return nullable ? { ...united, nullable } : united;
}

/** A list of titled constants is how JSON Schema writes an enum whose values have names. */
function joinEnums(members: Schema[]): Schema[] {
  const enums = members.filter((each): each is EnumSchema => each.kind === "enum" && !each.rules);
  const [first] = enums;
  if (!first || enums.length === 1) return members;
  const labels = new Map<unknown, string>();
  for (const each of enums) {
    for (const [value, label] of each.labels ?? []) labels.set(value, label);
    const { title, description } = notesOf(each);
    const label = title ?? description;
    if (label && each.values.length === 1) labels.set(each.values[0], label);
  }
  const values = [...new Set(enums.flatMap((each) => each.values))];
  const joined: EnumSchema = { kind: "enum", pointer: first.pointer, values };
  if (labels.size > 0) joined.labels = labels;
  const others = new Set<Schema>(enums);
  return members.flatMap((each) => (each === first ? [joined] : others.has(each) ? [] : [each]));
}
