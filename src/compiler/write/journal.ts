import * as z from "zod";
import { readIfPresent } from "./disk.js";
import { isGeneratedPath, STATE_FOLDER } from "./paths.js";

export const JOURNAL = `${STATE_FOLDER}/journal.json`;

const Journal = z.array(z.tuple([z.string(), z.string()]));

/**
 * The path and hash of each generated file that an unfinished run may have written. It is saved
 * before the first file and removed after the lock, so the next run can tell those from edits.
 */
export type Journal = z.infer<typeof Journal>;

export function readJournal(root: string): Journal {
  const text = readIfPresent(root, JOURNAL)?.toString() ?? "[]";
  try {
    return Journal.parse(JSON.parse(text)).filter(([path]) => isGeneratedPath(path));
  } catch {
    // Without it files may count as edited, which loses nothing.
    return [];
  }
}
