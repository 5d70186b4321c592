import type { Diagnostic, Location, Report } from "../diagnostics/diagnostic.js";
import type { OtherCharset } from "../input/decode.js";
import type { OpenApiDocument } from "./document.js";
import type { Overlay } from "./overlay/read.js";
import type { ParsedFile } from "./parse.js";

export interface Source {
  kind: "file" | "url" | "service" | "java";
  document: OpenApiDocument;
  /** Present when overlays were applied. It is what a snapshot keeps, since they may change. */
  beforeOverlays?: { document: object; isAsWritten: boolean };
  /** Where the API answers, when the way it was found says so. It outranks the spec's servers. */
  baseUrl?: string;
  /** The address the spec came from, against which a relative server URL resolves. */
  url?: string;
  /** Absolute paths of the local files and folders that were read. */
  files: string[];
  /** By the name of a dialect: what, in the way it was read, shows that the source is in it. */
  dialectEvidence?: Record<string, string>;
  diagnostics: Diagnostic[];
  /** Finds the file and line of a pointer into `document`, as nearly as it can. */
  locate: (pointer: string) => Location;
}

export interface ReadOptions {
  /** What a relative path resolves against. */
  cwd: string;
  /** Sent when fetching from the source's own origin, and never stored. */
  headers?: Record<string, string>;
  /** One application or spec group. */
  group?: string;
  /** Merge several applications and report clashing routes, instead of asking for `group`. */
  allGroups?: boolean;
  /** Follow a `$ref` to another origin. */
  allowRemoteRefs?: boolean;
  overlays?: readonly Overlay[];
  otherCharset?: OtherCharset;
}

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
