import { put } from "../compiler/write/support.js";

/** Runs in an empty working folder, and returns its diagnostics or throws them. */
export type Input = () => unknown;

/** A code, an input that gives it, and the printed diagnostic, in which `…` stands for any text. */
export type Case = [code: string, input: Input, printed: string];

export type Files = Record<string, string | Uint8Array | object>;

/** Writes into the working folder, as JSON unless it is text or bytes. */
export function write(files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    put(".", path, isRaw ? content : JSON.stringify(content, undefined, 2));
  }
}
