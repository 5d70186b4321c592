import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { ReadOptions, Source } from "../openapi/source.js";

/** Turns one kind of location into an OpenAPI document. */
export interface Reader {
  /** Throws `KilnError` if the location is this reader's kind of source and cannot be read. */
  read(location: string, options: ReadOptions): Promise<Source | Declined>;
}

/** The location holds something else, so the next reader is asked. */
export interface Declined {
  /** What it holds instead. This is shown only if the next reader fails too. */
  declined: readonly Diagnostic[];
}
