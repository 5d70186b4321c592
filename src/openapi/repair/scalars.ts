import type { Scalar } from "../fields.js";

const NUMBER = /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i;

/** The value as its field should hold it, or undefined if there is no telling what was meant. */
export function coerce(value: unknown, holds: Scalar): unknown {
  switch (holds) {
    case "text":
      return asText(value);
    case "flag":
      if (typeof value === "boolean") return value;
      if (/^(true|yes|1)$/i.test(asText(value) ?? "")) return true;
      return /^(false|no|0)$/i.test(asText(value) ?? "") ? false : undefined;
    case "number": {
      const number = typeof value === "string" && NUMBER.test(value) ? Number(value) : value;
      return Number.isFinite(number) ? number : undefined;
    }
    case "texts":
      return [value].flat().flatMap((item) => asText(item) ?? []);
    case "values":
      return Array.isArray(value) ? value : undefined;
  }
}

function asText(value: unknown): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" || typeof value === "boolean" ? String(value) : undefined;
}
