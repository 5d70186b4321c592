import type { Identity } from "../../base/caller.js";
import type { Outcome } from "../../shape/outcome.js";
import type { Disk, FileLink } from "../../shape/oversize.js";
import { type Shaped, type Shaping, shapeResult } from "../../shape/shape.js";
import type { CallState, Wanted } from "../call.js";
import type { Feature } from "../feature.js";
import type { Platform } from "../platform.js";
import type { Downloads } from "./downloads.js";
import type { ToolRegistry } from "./tool-registry.js";

/** Passes a call's outcome through the one stage that masks, filters and cuts. */
export type Shaper = (
  call: CallState,
  outcome: Outcome,
  asked: Pick<Shaping, "definition" | "isExecuted" | "isScript"> & { wanted?: Wanted },
) => Promise<Shaped>;

export interface ShaperOptions {
  registry: ToolRegistry;
  features: readonly Feature[];
  platform: Platform;
  filesDir: string | undefined;
  maxBytes: number | undefined;
  downloads: () => Promise<Downloads>;
}

export function createShaper(options: ShaperOptions): Shaper {
  const { registry, features, platform, maxBytes, downloads } = options;

  function diskOf(identity: Identity, links: FileLink[]): Disk | undefined {
    const { caller, header, filesDir = options.filesDir } = identity;
    if (filesDir === undefined) return undefined;
    return async (name, mediaType, content) => {
      const path = await platform.saveFile(filesDir, name, mediaType, content);
      // Only a caller over HTTP has headers, and any other can open the path.
      if (!header) return { path };
      const link = await (await downloads()).link(caller.id, path, mediaType, content);
      links.push(link);
      return { path, uri: link.uri, expiresAt: link.expiresAt };
    };
  }

  return async (call, given, { wanted = {}, ...asked }) => {
    const { identity, masking, log } = call;
    let outcome = given;
    for (const feature of features)
      if (feature.parse) outcome = await feature.parse(outcome, call, wanted);
    const { caller } = identity;
    const links: FileLink[] = [];
    const shaped = await shapeResult(outcome, {
      ...asked,
      select: wanted.select,
      uncut: wanted.uncut,
      isItem: wanted.isItem,
      masking,
      log,
      maxBytes,
      disk: diskOf(identity, links),
      async refine(masked) {
        let result = masked;
        for (const feature of features)
          if (feature.shape) result = await feature.shape(result, call, wanted);
        return result;
      },
      canFilter: () => registry.isBuiltin("call_read_tool", caller),
    });
    return { ...shaped, links };
  };
}
