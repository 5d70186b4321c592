import { LosslessNumber } from "lossless-json";
import type * as z from "zod";
import { isFields } from "../../base/fields.js";

export type Path = readonly PropertyKey[];

export const DEEPEST = 100;

/** Whether arrays and objects nest deeper than the checks here may safely recurse. */
export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > DEEPEST || Object.values(value).some((member) => isTooDeep(member, depth + 1));
}

export function jsonTypeOf(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** The same text for equal JSON values, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_key, member: unknown) =>
    isFields(member)
      ? Object.fromEntries(Object.entries(member).sort(([a], [b]) => (a < b ? -1 : 1)))
      : member,
  );
}

export function mapRecord(
  record: Record<string, unknown>,
  change: (value: unknown, key: string) => unknown,
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, item]) => [key, change(item, key)]));
}

/**
 * A copy for Zod to judge. Its objects inherit nothing, or Zod would find a `constructor` in each,
 * and each exact number is the nearest one that Zod can compare.
 */
export function forValidation(value: unknown): unknown {
  if (value instanceof LosslessNumber) {
    const limit = /^-?\d+$/.test(value.value) ? Number.MAX_SAFE_INTEGER : Number.MAX_VALUE;
    return Math.max(-limit, Math.min(limit, Number(value.value)));
  }
  if (Array.isArray(value)) return value.map(forValidation);
  return isFields(value) ? Object.setPrototypeOf(mapRecord(value, forValidation), null) : value;
}

export function accepts(schema: z.core.$ZodType, value: unknown): boolean {
  return (schema as z.ZodType).validate(forValidation(value));
}
