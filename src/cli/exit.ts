import { KilnError } from "../diagnostics/diagnostic.js";

/** Flags or arguments that make no sense. The command line exits with 2. */
export class UsageError extends KilnError {
  constructor(message: string, fix?: string) {
    super([{ severity: "error", code: "wrong-usage", message, fix }]);
  }
}

/** The user left a question with Ctrl-C. The command line exits with 130. */
export class Cancelled extends Error {
  override readonly name = "Cancelled";
}
