import { Transform } from "node:stream";
import type { JSONRPCMessage } from "@modelcontextprotocol/server";
import { ToolError } from "../../base/errors.js";
import { valueAt } from "../../base/fields.js";
import type { Logger } from "../base/logger.js";
import { describeFailure } from "../core/failure.js";
import { readTrace } from "../core/trace.js";
import { failureResult } from "../mcp/failure.js";

export const MAX_LINE_BYTES = 10 * 1024 * 1024;

const NEWLINE = 0x0a;
const [QUOTE, BACKSLASH] = [0x22, 0x5c];
const OPENERS = [0x7b, 0x5b];
const CLOSERS = [0x7d, 0x5d];
const OUTLINE_DEPTH = 2;
const OUTLINE_BYTES = 64 * 1024;
const OUTLINE_STRING_BYTES = 1024;

/** The top levels of JSON that is too long to hold. A message's id may come after its arguments. */
class Outline {
  readonly #kept: number[] = [];
  #depth = 0;
  #stringAt: number | undefined;
  #isEscaped = false;
  #isLongString = false;

  add(bytes: Uint8Array): void {
    for (const byte of bytes) {
      if (this.#stringAt !== undefined) this.#addToString(byte, this.#stringAt);
      else {
        if (CLOSERS.includes(byte)) this.#depth -= 1;
        this.#keep(byte);
        if (OPENERS.includes(byte)) this.#depth += 1;
        if (byte === QUOTE) this.#stringAt = this.#kept.length;
      }
    }
  }

  /** With deeper containers and long strings emptied. Undefined if it was not JSON. */
  parse(): unknown {
    try {
      return JSON.parse(Buffer.from(this.#kept).toString());
    } catch {
      return undefined;
    }
  }

  #addToString(byte: number, start: number): void {
    const isEnd = byte === QUOTE && !this.#isEscaped;
    this.#isEscaped = byte === BACKSLASH && !this.#isEscaped;
    if (this.#kept.length - start > OUTLINE_STRING_BYTES) {
      this.#kept.length = start;
      this.#isLongString = true;
    }
    if (isEnd || !this.#isLongString) this.#keep(byte);
    if (isEnd) [this.#stringAt, this.#isLongString] = [undefined, false];
  }

  #keep(byte: number): void {
    if (this.#depth <= OUTLINE_DEPTH && this.#kept.length < OUTLINE_BYTES) this.#kept.push(byte);
  }
}

/** Passes on whole lines. One that is over the limit goes to `onTooLong` instead, in outline. */
export function limitLines(onTooLong: (outline: unknown) => void): Transform {
  let held: Buffer[] = [];
  let length = 0;
  let outline: Outline | undefined;
  return new Transform({
    // Lines that were joined again could overfill the reader's own buffer.
    readableObjectMode: true,
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length;) {
        const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
        held.push(chunk.subarray(start, end));
        length += end - start;
        start = end;
        if (length > MAX_LINE_BYTES) {
          outline ??= new Outline();
          for (const piece of held.splice(0)) outline.add(piece);
        }
        if (chunk[end - 1] !== NEWLINE) break;
        if (outline) onTooLong(outline.parse());
        else this.push(Buffer.concat(held));
        [held, length, outline] = [[], 0, undefined];
      }
      done();
    },
  });
}

/** Logs a message that was too long to read, and gives its answer if it was a request. */
export function refuseOversized(
  log: Logger,
  outline: unknown,
  maxBytes: number,
): JSONRPCMessage | undefined {
  const [id, method, capability] = ["id", "method", "params.name"].map((path) =>
    valueAt(outline, path),
  );
  const error = new ToolError("TOO_LARGE", `The message is over ${maxBytes / 2 ** 20} MB.`, {
    hint: "Nothing was done. Send less in one call.",
  });
  const { traceId } = readTrace(undefined, undefined);
  const fields = { capability, method, outcome: error.code, error: error.message };
  log.warn({ ...fields, traceId }, "Request refused");

  if (method === undefined || (typeof id !== "string" && typeof id !== "number")) return undefined;
  const failure = describeFailure(error, traceId);
  const message = `${error.code}: ${error.message}`;
  // Revisions before 2026-07-28 pass over `resultType`.
  return method === "tools/call"
    ? { jsonrpc: "2.0", id, result: { ...failureResult(failure), resultType: "complete" } }
    : { jsonrpc: "2.0", id, error: { code: -32_000, message, data: failure } };
}
