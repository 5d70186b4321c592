import { assembleSource } from "../openapi/assemble.js";
import type { ReadOptions, Source } from "../openapi/source.js";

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
