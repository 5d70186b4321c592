import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type Diagnostic, KilnError } from "../diagnostics/diagnostic.js";
import { isUrl } from "../input/url.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { GroupRequiredError, type Reader } from "./reader.js";
import { assembleSource } from "../openapi/assemble.js";

type LocationKind = "file" | "folder" | "url";

/** The readers of each kind of location, in the order in which they are asked. Each loads when its turn comes. */
export type Readers = Record<LocationKind, (() => Promise<Reader>)[]>;

/** Reads a file, a folder or a URL with the first reader that takes it. Throws `KilnError`. */
export async function readWith(
  readers: Readers,
  location: string,
  options: ReadOptions,
): Promise<Source> {
  const declined: Diagnostic[] = [];
  for (const load of readers[await kindOf(location, options)]) {
    const reader = await load();
    const result = await reader.read(location, options).catch((error: unknown) => {
      const isFailure = error instanceof KilnError && !(error instanceof GroupRequiredError);
      if (!isFailure || declined.length === 0) throw error;
      throw new KilnError([...declined, ...error.diagnostics], { cause: error });
    });
    if (!("declined" in result)) return overlaid(result, options);
    declined.push(...result.declined);
  }
  throw new KilnError(declined);
}

async function kindOf(location: string, { cwd }: ReadOptions): Promise<LocationKind> {
  if (isUrl(location)) return "url";
  const stats = await stat(resolve(cwd, location)).catch(() => undefined);
  return stats?.isDirectory() ? "folder" : "file";
}

/** Applies the overlays to a source that is more than one spec as written, such as Java source. */
export async function overlaid(source: Source, options: ReadOptions): Promise<Source> {
  const { overlays } = options;
  if (!overlays?.length || source.beforeOverlays) return source;
  const parsed = {
    value: structuredClone(source.document),
    diagnostics: [],
    locate: source.locate,
  };
  // What an overlay adds needs the same repairs as any spec.
  const result = await assembleSource(parsed, { kind: "java", location: ".", overlays }, options);
  return {
    ...source,
    document: result.document,
    diagnostics: [...source.diagnostics, ...result.diagnostics],
    beforeOverlays: { document: source.document, isAsWritten: false },
  };
}
