import { readFile, realpath, stat } from "node:fs/promises";
import { basename, resolve } from "node:path";
import mime from "mime/lite";
import { isInside } from "../../contract/inside.js";
import { ToolError } from "../../contract/errors.js";
import type { FileValue } from "../../contract/schema/file-value.js";
import { BINARY_TYPE, isConcreteType } from "../../contract/media-type.js";
import { isSendableHeaderValue } from "../../contract/fields.js";

export interface LoadedFile {
  bytes: Uint8Array;
  filename: string;
  /** What the caller said or the name implies. */
  mediaType: string;
}

/** A request is held in memory, so that it can be signed and repeated. */
const MAX_UPLOAD_BYTES = 256 * 1024 * 1024;

/** `folder` is `MCP_FILES_DIR`. */
export async function loadFile(file: FileValue, folder: string | undefined): Promise<LoadedFile> {
  const filename = file.filename ?? (file.path === undefined ? "file" : basename(file.path));
  const mediaType = file.contentType ?? mime.getType(filename) ?? BINARY_TYPE;
  if (!isSendableHeaderValue(mediaType) || !isConcreteType(mediaType)) {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The content type of ${filename} is not a media type.`,
    );
  }
  const bytes =
    file.path === undefined
      ? decodeBase64(file.base64 ?? "", filename)
      : await readInside(folder, file.path);
  return { bytes, filename, mediaType };
}

/** Node skips what it cannot decode, which would upload a damaged file without a word. */
function decodeBase64(text: string, filename: string): Uint8Array {
  const digits = text
    .replace(/^data:[^,]*;base64,/, "")
    .replace(/\s/g, "")
    .replace(/={1,2}$/, "");
  if (/[^\w+/-]/.test(digits) || digits.length % 4 === 1) {
    throw new ToolError("INVALID_ARGUMENTS", `The content of ${filename} is not base64.`);
  }
  return Buffer.from(digits, "base64");
}

async function readInside(folder: string | undefined, path: string): Promise<Uint8Array> {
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
  return readFile(target).catch(refuse);
}
