import { capitalise } from "../../../base/case.js";
import { lastName } from "../model/classpath.js";
import type { JacksonRules } from "./jackson-rules.js";
import { decapitalise, type Property } from "./properties.js";

/** What Jackson calls a property that no annotation names. `isOpen` is a field that it uses directly. */
export function implicitName(
  { name, stem, field }: Property,
  isOpen: boolean,
  rules: JacksonRules,
): string {
  if (!stem || isOpen) return field?.name ?? name;
  // Jackson's Kotlin module keeps the `is`.
  if (field?.accessors && /^is[A-Z]/.test(field.name)) return field.name;
  // Jackson 2 lowers all the leading capitals, so `getPId` gives `pid`.
  if (rules.major === 2) return stem.replace(/^[A-Z]+/, (capitals) => capitals.toLowerCase());
  const isKept =
    rules.keepsFieldCase &&
    field?.name.toLowerCase() === stem.toLowerCase() &&
    /^.?[A-Z]/.test(field.name);
  return isKept ? field.name : decapitalise(stem);
}

/** Applies a naming strategy, given as a class or as a constant. */
export function rename(name: string, strategy = ""): string {
  const style = lastName(strategy).replaceAll("_", "").toLowerCase();
  // A run of capitals is one word to these strategies: `theURLValue` gives `the_urlvalue`.
  const split = (separator: string): string =>
    name.replace(/(?<=[^A-Z_])(?=[A-Z])/g, separator).toLowerCase();
  if (style.includes("uppersnake")) return split("_").toUpperCase();
  if (/snake|underscores/.test(style)) return split("_");
  if (style.includes("kebab")) return split("-");
  if (style.includes("lowerdot")) return split(".");
  if (/uppercamel|pascal/.test(style)) return capitalise(name);
  return style.includes("lowercase") ? name.toLowerCase() : name;
}
