import { readFile } from "node:fs/promises";
import type { Part } from "../base/content.js";
import { ToolError } from "../../base/errors.js";
import { filePart } from "../core/file-part.js";
import { projectFile } from "./project.js";
import { upstreamPlatform } from "./upstream-platform.js";

/** Reads the file anew each time, so that an edit shows without a restart. */
export async function readProjectFile(
  root: string,
  path: string,
  declaredType?: string,
): Promise<Part> {
  const bytes = await readFile(projectFile(root, path)).catch((cause: NodeJS.ErrnoException) => {
    if (cause.code !== "ENOENT") throw cause;
    throw new ToolError("NOT_FOUND", `The file ${path} is in neither the project nor its build.`, {
      cause,
    });
  });
  return filePart(bytes, path, declaredType, upstreamPlatform.loadCharsets);
}
