import { type Fields, isFields } from "../base/fields.js";
import type { Hazard, Trigger } from "../contract/catalog.js";

/** What each hazard does, in the words of the user's question and of the generated README. */
export const HAZARDS: Record<Hazard, string> = {
  deletes: "deletes something",
  pays: "moves money",
  access: "changes access or credentials",
  final: "may not be reversible",
};

/** The first trigger that a call's arguments meet. */
export function triggerMet(triggers: Trigger[] = [], args: Fields): Trigger | undefined {
  const spelt = (value: unknown): string => String(value).trim().toLowerCase();
  return triggers.find(({ path, values, byDefault }) =>
    valuesAt(args, path).some((value) =>
      value === undefined
        ? byDefault
        : (values?.some((each) => spelt(each) === spelt(value)) ?? true),
    ),
  );
}

/** An empty list is a value too, since `roles: []` takes every role away. */
function valuesAt(value: unknown, path: string[]): unknown[] {
  if (Array.isArray(value) && value.length > 0) return value.flatMap((it) => valuesAt(it, path));
  const [key, ...rest] = path;
  if (key === undefined) return [value];
  return isFields(value) ? valuesAt(value[key], rest) : [];
}
