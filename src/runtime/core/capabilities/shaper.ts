import type { Identity } from "../../base/caller.js";
import type { Outcome } from "../../shape/outcome.js";
import type { Disk, FileLink } from "../../shape/oversize.js";
import { type Shaped, type Shaping, shapeResult } from "../../shape/shape.js";
import type { Call } from "../call.js";
import type { Platform } from "../platform.js";
import type { Downloads } from "./downloads.js";
import type { ToolRegistry } from "./tool-registry.js";

/** Passes a call's outcome through the one stage that masks, filters and cuts. */
export type Shaper = (
  call: Call,
  outcome: Outcome,
  asked: Pick<Shaping, "definition" | "executor" | "isScript"> & { rows?: boolean },
) => Promise<Shaped>;

export interface ShaperOptions {
  registry: ToolRegistry;
  platform: Platform;
  filesDir: string | undefined;
  maxBytes: number | undefined;
  downloads: () => Promise<Downloads>;
}

export function createShaper(options: ShaperOptions): Shaper {
  const { registry, platform, filesDir, maxBytes, downloads } = options;

  function diskOf({ caller, header }: Identity, links: FileLink[]): Disk | undefined {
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

  return async ({ identity, masking, log, signal }, given, { rows, ...asked }) => {
    const outcome = rows
      ? await (await import("../../features/rows/rows.js")).withRows(given, masking, platform)
      : given;
    const { caller } = identity;
    const links: FileLink[] = [];
    const shaped = await shapeResult(outcome, {
      ...asked,
      masking,
      log,
      maxBytes,
      disk: diskOf(identity, links),
      jq: (job) => platform.runJq(job, caller.id, signal),
      canFilter: () => registry.isBuiltin("call_read_tool", caller),
    });
    return { ...shaped, links };
  };
}
