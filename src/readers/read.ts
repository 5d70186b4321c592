import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { assembleSource } from "../openapi/assemble.js";
import { readBytes } from "../openapi/read-file.js";
import { withoutGroups } from "./groups.js";
import { parseSpec } from "../openapi/parse.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { isUrl } from "../text/url.js";

/** Reads a spec file, a spec URL, a running service or a folder of Spring source. Throws `KilnError`. */
export async function readSource(source: string, options: ReadOptions): Promise<Source> {
  if (isUrl(source)) {
    const { readUrl } = await import("./url.js");
    return readUrl(source, options);
  }
  const path = resolve(options.cwd, source);
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) return readFolder(source, options);
  const parsed = parseSpec(await readBytes(path, source), source);
  const spec = await assembleSource(parsed, { kind: "file", location: source }, options);
  return withoutGroups(spec, source, options.group);
}

async function readFolder(folder: string, options: ReadOptions): Promise<Source> {
  const { readSpringSource } = await import("./jvm/read.js");
  const java = await readSpringSource(folder, options);
  const parsed = {
    value: java.document,
    diagnostics: java.diagnostics,
    locate: (pointer: string) => java.locate(pointer),
  };
  const repaired = await assembleSource(parsed, { kind: "java", location: folder }, options);
  return { ...java, ...repaired, files: java.files };
}
