import type { Diagnostic, Location, Report } from "../diagnostics/diagnostic.js";
import type { ParsedFile } from "./parse.js";

interface Move {
  from: string;
  /** Set when the part came from another file. */
  file?: ParsedFile;
}

/** Records what each stage moves, so that a pointer can be traced to a line of the source. */
export class SourceMap {
  readonly diagnostics: Diagnostic[];
  readonly #root: ParsedFile;
  /** Newest first. */
  readonly #stages: Map<string, Move>[] = [];
  #pending = new Map<string, Move>();

  constructor(root: ParsedFile) {
    this.#root = root;
    this.diagnostics = [...root.diagnostics];
  }

  /** Takes effect at `endStage`. Until then, `locate` expects pointers from before the stage. */
  moved(from: string, to: string, file?: ParsedFile): void {
    this.#pending.set(to, { from, file });
  }

  endStage(): void {
    if (this.#pending.size === 0) return;
    this.#stages.unshift(this.#pending);
    this.#pending = new Map();
  }

  readonly locate = (pointer: string): Location => {
    let traced = pointer;
    for (const moves of this.#stages) {
      const move = latestMove(moves, traced);
      if (move?.file) return { ...move.file.locate(move.from), pointer };
      traced = move?.from ?? traced;
    }
    return { ...this.#root.locate(traced), pointer };
  };

  readonly report: Report = (diagnostic) => {
    const pointer = diagnostic.location?.pointer;
    this.diagnostics.push(
      pointer === undefined ? diagnostic : { ...diagnostic, location: this.locate(pointer) },
    );
  };

  warn(pointer: string, warning: Pick<Diagnostic, "code" | "message" | "fix">): void {
    this.report({ severity: "warning", ...warning, location: { pointer } });
  }
}

/** Applies the move of the longest prefix of `pointer` that has one. */
function latestMove(moves: Map<string, Move>, pointer: string): Move | undefined {
  for (let end = pointer.length; end > 0; end = pointer.lastIndexOf("/", end - 1)) {
    const move = moves.get(pointer.slice(0, end));
    if (move) return { ...move, from: move.from + pointer.slice(end) };
  }
  return undefined;
}
