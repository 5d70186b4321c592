import type { TextArgument } from "../catalog.js";

/** More digits than this may not survive as a number. Such a value stays text, which is exact. */
const EXACT_DIGITS = 15;

function toNumber(text: string): number | string {
  const isNumber = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?$/i.test(text.trim());
  return isNumber && text.replace(/\D/g, "").length <= EXACT_DIGITS ? Number(text) : text;
}

/** `a,b` for a list. JSON text is left for validation, which decodes it without losing digits. */
function toList(given: string | string[]): unknown {
  if (typeof given === "string" && /^\s*[[{]/.test(given)) return given;
  const items = typeof given === "string" ? given.split(",").map((item) => item.trim()) : given;
  const numbers = items.map(toNumber);
  return numbers.every((number, index) => String(number) === items[index]) ? numbers : items;
}

function convert(given: string | string[], type: TextArgument["type"]): unknown {
  if (type === "json") return toList(given);
  if (typeof given !== "string" || type === undefined) return given;
  if (type === "number") return toNumber(given);
  return /^(?:true|false)$/i.test(given) ? given.toLowerCase() === "true" : given;
}

/** Gives strings their declared types. What does not convert is left for validation to refuse. */
export function convertArguments(
  declared: TextArgument[] = [],
  given: Record<string, string | string[]>,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => {
      const argument = declared.find((each) => each.name === name);
      // Hosts send a field that the user left blank as an empty string.
      if (value === "" && argument && !argument.required) return [];
      return [[name, convert(value, argument?.type)]];
    }),
  );
}
