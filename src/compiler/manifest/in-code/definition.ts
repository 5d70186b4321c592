import type { Location } from "../../diagnostics/diagnostic.js";
import type { ToolEntry } from "../manifest.js";

/** A tool, resource or prompt that the project defines in code, as far as its text shows. */
export interface CodeDefinition {
  kind: "tool" | "resource" | "prompt";
  /** Absent when it is computed. */
  name?: string;
  uri?: string;
  location: Location;
  /** What the same definition would be in the manifest. */
  entry: ToolEntry;
  /** Its keys whose values only running the code would show. */
  unread: string[];
}
