import { readFile, mkdir, writeFile } from "node:fs/promises";
import { parse, resolve } from "node:path";
import mime from "mime";
import { ToolError } from "../../base/errors.js";
import type { Part } from "../base/content.js";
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

const MAX_STEM_LENGTH = 60;
const NUMBERED_ATTEMPTS = 20;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;

/** A name that stays in its folder, is not hidden, and is allowed on every disk. */
function safeName(wanted: string, mediaType: string): { stem: string; extension: string } {
  const last = wanted.split(/[\\/]/).at(-1) ?? "";
  const { name, ext } = parse(
    last.replace(/[^\p{L}\p{N}._-]+/gu, "_").replace(/^[._-]+|\.+$/g, ""),
  );
  const stem = Array.from(name).slice(0, MAX_STEM_LENGTH).join("") || "download";
  return {
    stem: WINDOWS_DEVICE.test(stem) ? `_${stem}` : stem,
    extension: /^\.\w{1,10}$/.test(ext) ? ext : `.${mime.getExtension(mediaType) ?? "bin"}`,
  };
}

/** Saves a new file, never over another one or through a link, and gives its path. */
export async function saveFile(
  folder: string,
  wantedName: string,
  mediaType: string,
  content: Uint8Array | string,
): Promise<string> {
  const { stem, extension } = safeName(wantedName, mediaType);
  await mkdir(folder, { recursive: true });
  for (let attempt = 1; ; attempt++) {
    const suffix = attempt > NUMBERED_ATTEMPTS ? crypto.randomUUID() : attempt;
    const path = resolve(
      folder,
      attempt === 1 ? stem + extension : `${stem}-${suffix}${extension}`,
    );
    try {
      await writeFile(path, content, { flag: "wx", mode: 0o600 });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}
