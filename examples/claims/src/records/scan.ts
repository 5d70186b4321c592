import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { imageSize } from "image-size";
import { ToolError } from "../runtime/index.js";

const MAX_MEGABYTES = 5;
// A small file can unpack to a huge picture. An A4 page at 400 dpi has 15.5 million.
const MAX_MEGAPIXELS = 16;

/** The bytes of a PNG or JPEG that lies directly in the policy's folder. */
export async function readScan(records: string, policyNo: string, file: string): Promise<Buffer> {
  const folder = join(records, policyNo);
  // Picking from a listing leaves no way out of the folder, by `..` or by a link.
  const files = await listFiles(folder);
  if (!files.includes(file)) {
    throw new ToolError("NOT_FOUND", `Policy ${policyNo} has no such record.`, {
      details: { files },
    });
  }

  const path = join(folder, file);
  if ((await stat(path)).size > MAX_MEGABYTES * 2 ** 20) throw tooLarge(`${MAX_MEGABYTES} MB`);
  const image = await readFile(path);
  if (countPixels(image) > MAX_MEGAPIXELS * 1e6) throw tooLarge(`${MAX_MEGAPIXELS} megapixels`);
  return image;
}

async function listFiles(folder: string): Promise<string[]> {
  try {
    const entries = await readdir(folder, { withFileTypes: true });
    return entries.filter((entry) => entry.isFile()).map(({ name }) => name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return [];
    throw error;
  }
}

function countPixels(image: Buffer): number {
  try {
    const { type, width, height } = imageSize(image);
    if (type === "png" || type === "jpg") return width * height;
  } catch {
    // No image at all gets the same answer as one of another kind.
  }
  throw new ToolError("REJECTED", "The record is not a PNG or JPEG image.");
}

function tooLarge(limit: string): ToolError {
  return new ToolError("TOO_LARGE", `The record is over ${limit}.`, {
    hint: "Ask for a smaller scan.",
  });
}
