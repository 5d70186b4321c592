import { execFile } from "node:child_process";
import { ToolError } from "../runtime/index.js";

export interface Line {
  text: string;
  confidence: number;
}

let queue: Promise<unknown> = Promise.resolve();

/** Runs the OCR program, and kills it when `signal` aborts. Images take turns, to bound memory. */
export async function recognize(
  program: string,
  image: Buffer,
  signal: AbortSignal,
): Promise<Line[]> {
  const turn = queue.then(() => run(program, image, signal));
  queue = turn.catch(() => {});
  return JSON.parse(await turn) as Line[];
}

function run(program: string, image: Buffer, signal: AbortSignal): Promise<string> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const child = execFile(process.execPath, [program], { signal }, (error, stdout) => {
      if (!error) resolve(stdout);
      else reject(signal.aborted ? signal.reason : unreadable(error));
    });
    // A program that ends early breaks the pipe, and its exit says why.
    child.stdin?.on("error", () => {}).end(image);
  });
}

function unreadable(cause: unknown): ToolError {
  return new ToolError("INTERNAL", "OCR failed on this record.", {
    hint: "The scan may be damaged. Ask for another.",
    cause,
  });
}
