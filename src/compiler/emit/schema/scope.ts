import type { Side } from "../../api/schema/inspect.js";
import type { NamedSchemas } from "../../api/schema/schema.js";
import type { CodeFile } from "../code.js";

/** Where a schema is being printed. Asking for a name imports it, and has it emitted. */
export interface Scope {
  file: CodeFile;
  named: NamedSchemas;
  typeName(name: string, side: Side): string;
  zodName(name: string): string;
  /** Whether Zod is to fill in defaults, rather than only mention them. */
  defaults?: boolean;
}

export function isPrimitive(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}
