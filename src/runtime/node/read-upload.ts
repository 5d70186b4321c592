import { readFile, realpath, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import { ToolError } from "../../base/errors.js";
import { isInside } from "../../base/inside.js";
import type { Upload } from "../upstream/platform.js";

/** A request is held in memory, so that it can be signed and repeated. */
const MAX_UPLOAD_BYTES = 256 * 1024 * 1024;

export async function readUpload(folder: string | undefined, path: string): Promise<Upload> {
  const root = folder === undefined ? undefined : await realpath(folder).catch(() => undefined);
  if (root === undefined) {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      "Files cannot be read by path: MCP_FILES_DIR does not name a folder.",
      {
        hint: "Give the file as {filename, base64}, or set MCP_FILES_DIR to the folder that holds it.",
      },
    );
  }
  // One message for what is missing and what is outside, so that it tells nothing about the disk.
  const refuse = (): never => {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `${path} is not a readable file inside MCP_FILES_DIR.`,
      {
        hint: "Give a path relative to that folder, or the file as {filename, base64}.",
      },
    );
  };
  // Checked before the disk is touched too: on Windows, resolving a network path connects to it.
  const given = resolve(root, path);
  if (!isInside(root, given) && !isInside(resolve(folder ?? root), given)) refuse();
  const target = await realpath(given).catch(refuse);
  if (!isInside(root, target)) refuse();
  const entry = await stat(target).catch(refuse);
  if (!entry.isFile()) refuse();
  if (entry.size > MAX_UPLOAD_BYTES) {
    throw new ToolError(
      "TOO_LARGE",
      `${path} is larger than the ${MAX_UPLOAD_BYTES / 2 ** 20} MB that an upload may be.`,
    );
  }
  return { filename: basename(path), bytes: await readFile(target).catch(refuse) };
}
