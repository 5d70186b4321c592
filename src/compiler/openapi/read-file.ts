import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { fail } from "../diagnostics/diagnostic.js";
import { checkBytes, MAX_BYTES } from "./limits.js";

/** Reads a spec file, refusing one over the limit before it takes any memory. */
export async function readBytes(path: string, name: string): Promise<Uint8Array> {
  const unreadable = (error: NodeJS.ErrnoException): never => {
    const missing = error.code === "ENOENT" || error.code === "ENOTDIR";
    return fail(
      {
        code: missing ? "source-not-found" : "source-unreadable",
        message: missing
          ? "There is no such file or folder."
          : `The file cannot be read (${error.code}).`,
        fix: missing
          ? "Check the path. The address of a spec or a service starts with http:// or https://."
          : "Check that it is a file, and that you may read it.",
        location: { file: name },
      },
      error,
    );
  };
  const stats = await stat(path).catch(unreadable);
  checkBytes(stats.size, name);
  // A pipe has no size, so it is cut one byte past the limit, which the parser then refuses.
  const reading = stats.isFile()
    ? readFile(path)
    : buffer(createReadStream(path, { end: MAX_BYTES }));
  return reading.catch(unreadable);
}
