import type { TextArgument } from "../../../contract/catalog.js";

/** More digits than this may not survive as a number. Such a value stays text, which is exact. */
const EXACT_DIGITS = 15;

function toNumber(text: string): number | string {
  const isNumber = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?$/i.test(text.trim());
  return isNumber && text.replace(/\D/g, "").length <= EXACT_DIGITS ? Number(text) : text;
}

function toScalar(text: string, type: TextArgument["type"]): unknown {
  if (type === undefined) return text;
  if (type !== "number" && /^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  return type === "boolean" ? text : toNumber(text);
}

function convert(given: string | string[], { type, list }: Partial<TextArgument> = {}): unknown {
  if (typeof given !== "string") return given.map((item) => toScalar(item, type));
  if (!list) return toScalar(given, type);
  // JSON text is left for validation, which decodes it without losing digits.
  if (/^\s*\[/.test(given)) return given;
  return given.split(",").map((item) => toScalar(item.trim(), type));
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
      return [[name, convert(value, argument)]];
    }),
  );
}
