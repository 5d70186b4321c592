import { readFile } from "node:fs/promises";
import mime from "mime";
import type { Part } from "../base/content.js";
import { ToolError } from "../../contract/errors.js";
import { decodeFile } from "./encoding.js";
import { projectFile } from "./project.js";

const TEXTUAL = /^text\/|[/+-](?:json|ndjson|xml|yaml|toml|sql|javascript|sh)(?:;|$)/;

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
  const mediaType = declaredType ?? mime.getType(path) ?? undefined;
  const text = mediaType === undefined || TEXTUAL.test(mediaType) ? decodeFile(bytes) : undefined;
  if (text !== undefined) return { kind: "text", text, mediaType };
  return { kind: "binary", bytes, mediaType: mediaType ?? "application/octet-stream" };
}
