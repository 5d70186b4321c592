import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { type Diagnostic, KilnError } from "../diagnostics/diagnostic.js";
import { isUrl } from "../input/url.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { GroupRequiredError } from "./groups.js";
import { overlaid } from "./overlaid.js";
import type { Reader } from "./reader.js";

type LocationKind = "file" | "folder" | "url";

/** Every reader, in the order in which they are asked. Each is loaded only when its turn comes. */
const READERS: Record<LocationKind, (() => Promise<{ reader: Reader }>)[]> = {
  file: [() => import("./file.js")],
  folder: [() => import("../../spring/source/reader.js")],
  url: [() => import("./url.js"), () => import("../../spring/discovery/reader.js")],
};

/** Reads a spec file, a spec URL, a running service or a folder of Spring source. Throws `KilnError`. */
export async function readSource(location: string, options: ReadOptions): Promise<Source> {
  const declined: Diagnostic[] = [];
  for (const load of READERS[await kindOf(location, options)]) {
    const { reader } = await load();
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
