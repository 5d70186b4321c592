import { LineCounter } from "yaml";
import type { Diagnostic, Location } from "../../diagnostics/diagnostic.js";
import { pointerKeys } from "../../../base/json.js";

/** Where a value stands in its text. For a member of an object, `offset` is that of its key. */
export interface SyntaxOutline {
  offset: number;
  child(key: string): SyntaxOutline | undefined;
}

/** What the JSON and YAML readers give. */
export interface Syntax {
  value: unknown;
  diagnostics: Diagnostic[];
  /** Costly, so it is called only when a position is wanted. */
  outline(): SyntaxOutline;
}

export class TextFile {
  readonly name: string;
  readonly text: string;
  /** As far as the text has been searched. */
  readonly #lines = new LineCounter();
  readonly #lineBreak = /\r\n?|\n|$/g;

  constructor(name: string, text: string) {
    this.name = name;
    this.text = text;
    this.#lines.addNewLine(0);
  }

  at(offset: number): Location {
    const lineBreak = this.#lineBreak;
    while (lineBreak.lastIndex < Math.min(offset, this.text.length)) {
      if (lineBreak.exec(this.text)?.[0]) this.#lines.addNewLine(lineBreak.lastIndex);
    }
    const { line, col } = this.#lines.linePos(offset);
    return { file: this.name, line, column: col };
  }
}

/** The offset of the deepest part of `pointer` that the text has. */
export function offsetOf(root: SyntaxOutline, pointer: string): number {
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
