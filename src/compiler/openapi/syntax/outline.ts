import type { Diagnostic, Location } from "../../diagnostics/diagnostic.js";
import { pointerKeys } from "../../../base/json.js";

/** Where a value stands in its text. For a member of an object, `offset` is that of its key. */
export interface Outline {
  offset: number;
  child(key: string): Outline | undefined;
}

/** What the JSON and YAML readers give. */
export interface Syntax {
  value: unknown;
  diagnostics: Diagnostic[];
  /** Costly, so it is called only when a position is wanted. */
  outline(): Outline;
}

export class TextFile {
  readonly name: string;
  readonly text: string;
  /** As far as the text has been searched. */
  readonly #lineStarts = [0];
  readonly #lineBreak = /\r\n?|\n|$/g;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
  }

  at(offset: number): Location {
    const starts = this.#lineStarts;
    const lineBreak = this.#lineBreak;
    while (lineBreak.lastIndex < Math.min(offset, this.text.length)) {
      if (lineBreak.exec(this.text)?.[0]) starts.push(lineBreak.lastIndex);
    }
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.name, line: low + 1, column: offset - (starts[low] ?? 0) + 1 };
  }
}

/** The offset of the deepest part of `pointer` that the text has. */
export function offsetOf(root: Outline, pointer: string): number {
  let node = root;
  for (const key of pointerKeys(pointer)) {
    const child = node.child(key);
    if (!child) break;
    node = child;
  }
  return node.offset;
}

export function duplicateKey(key: string, location: Location): Diagnostic {
  return {
    severity: "warning",
    code: "duplicate-key",
    message: `The key ${JSON.stringify(key)} appears twice. Only the last one is read.`,
    fix: "Merge the two, or remove one.",
    location,
  };
}
