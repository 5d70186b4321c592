import type * as z from "zod";

/** How one field's date is written upstream, where it differs from the service's setting. */
export interface DateField {
  /** A Java pattern, or `epoch-millis`. */
  format?: string;
  zone?: string;
}

export type DateKind = "date-time" | "date" | "time";

/** What a schema means for the wire, beyond what it accepts. */
export type Marker =
  | { kind: "digits" | "file" | "base64" }
  | { kind: "joined"; delimiter: string }
  | { kind: "date"; holds: DateKind; field: DateField }
  | { kind: "patterns"; patterns: [RegExp, z.ZodType][]; others: z.ZodType | undefined };

const markers = new WeakMap<z.core.$ZodType, Marker>();

export function mark<T extends z.ZodType>(schema: T, marker: Marker): T {
  markers.set(schema, marker);
  return schema;
}

/** Methods such as `.describe()` return a copy, which keeps its original as `parent`. */
export function markerOf(schema: z.core.$ZodType): Marker | undefined {
  const { parent } = schema._zod;
  return markers.get(schema) ?? (parent && markerOf(parent));
}

export function isNeverBlankFormat(format: unknown): boolean {
  return /^(?:date-time|date|time|duration|email|hostname|ipv[46]|ur[il]|[gu]uid)$/.test(
    String(format),
  );
}
