/** Where a problem is. `pointer` is a JSON pointer (`/paths/~1pets/get`) into the OpenAPI document. */
export interface Location {
  file?: string;
  line?: number;
  column?: number;
  pointer?: string;
}

export interface Diagnostic {
  severity: "error" | "warning" | "info";
  /** The kind of problem, in kebab case. Warnings of one kind are shown together. */
  code: string;
  message: string;
  /** What the user can do about it. */
  fix?: string;
  location?: Location;
}

/** Stages hand their findings to one of these and carry on, so that one fault never hides the rest. */
export type Report = (diagnostic: Diagnostic) => void;

/** Bad input that stops a run. The command line prints the diagnostics and exits with 1. */
export class KilnError extends Error {
  override readonly name = "KilnError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[], options?: ErrorOptions) {
    super(diagnostics.find(isError)?.message ?? "mcpkiln stopped.", options);
    this.diagnostics = diagnostics;
  }
}

export function isError(diagnostic: Diagnostic): boolean {
  return diagnostic.severity === "error";
}

export function fail({ cause, ...problem }: Omit<Diagnostic, "severity"> & ErrorOptions): never {
  throw new KilnError([{ severity: "error", ...problem }], { cause });
}

export function throwOnErrors(diagnostics: readonly Diagnostic[]): void {
  if (diagnostics.some(isError)) throw new KilnError(diagnostics);
}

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
