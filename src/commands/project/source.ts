import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import { fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import type { OtherCharset } from "../../compiler/input/decode.js";
import { isUrl } from "../../compiler/input/url.js";
import { readIfPresent } from "../../compiler/write/disk.js";
import { recordsOf, readJournal, type Lock } from "../../compiler/write/lock.js";
import {
  isSameDocument,
  printSnapshot,
  readSnapshot,
  snapshotFile,
} from "../../compiler/write/snapshot.js";
import { readSource } from "./frameworks.js";
import { TextMigration } from "./text-migration.js";

/** What every command that reads a project's sources takes. */
export interface FetchingOptions extends Pick<ReadOptions, "headers" | "allowRemoteRefs"> {
  /** Read the snapshot in place of a source that lies outside the project. */
  offline?: boolean;
}

export interface SourceOptions extends FetchingOptions {
  /** Replaces `api.source` for this run. A relative path resolves against the working directory. */
  source?: string;
  /** Accept edited generated files, after saving a copy of those that are replaced. */
  force?: boolean;
  /** Told each file, folder or URL that the output depends on, even in a run that fails. */
  onInput?: (input: string) => void;
  /** Collects the files that an earlier release read in a guessed charset. */
  migration?: TextMigration;
}

/** One API's source, and the snapshot that `file` should hold afterwards. */
export async function readProjectSource(
  root: string,
  api: ApiSection,
  file: string,
  lock: Lock,
  options: SourceOptions,
): Promise<{ source: Source; snapshot?: string }> {
  for (const overlay of api.overlays ?? []) options.onInput?.(resolve(root, overlay));
  const otherCharset: OtherCharset = (bytes, name) =>
    api.sourceCharset ??
    (options.migration ?? TextMigration.of(root, lock))?.ofSource(bytes, name, api);
  const overlays = await readOverlays(api.overlays, root, otherCharset);
  const saved = readIfPresent(root, file)?.toString();
  const isOutside = isUrl(api.source) || !isInside(root, resolve(root, api.source));
  const location = options.source ?? api.source;
  const cwd = options.source === undefined ? root : process.cwd();
  // A spec inside the project has a snapshot too when it refers to files outside.
  const hasSnapshot = saved !== undefined && (isOutside || lock.files.has(file));
  if (options.offline && options.source === undefined && hasSnapshot) {
    options.onInput?.(resolve(root, file));
    if (!options.force) assertUnedited(root, file, saved, lock);
    return { source: await readSnapshot(saved, file, { cwd: root, overlays }), snapshot: saved };
  }
  if (options.offline && isUrl(location)) {
    fail({
      code: "no-snapshot",
      message:
        options.source === undefined
          ? `--offline needs ${file}, which this project lacks.`
          : "--offline cannot fetch the URL given as --source.",
      fix: "Run without --offline where the source can be reached, and commit the snapshot.",
    });
  }

  options.onInput?.(isUrl(location) ? location : resolve(cwd, location));
  const { headers, allowRemoteRefs } = options;
  const reading = { cwd, group: api.group, headers, allowRemoteRefs, overlays, otherCharset };
  const source = await readSource(location, reading).catch((error: unknown) => {
    const isUnreachable = isUrl(location) || !existsSync(resolve(cwd, location));
    const mayGoOffline = hasSnapshot && isUnreachable && options.source === undefined;
    if (!mayGoOffline || !(error instanceof KilnError)) throw error;
    const message = `If the source is out of reach, --offline generates from ${file}.`;
    const hint = { severity: "info", code: "offline-hint", message } as const;
    throw new KilnError([...error.diagnostics, hint], { cause: error });
  });
  for (const input of source.files) options.onInput?.(input);

  // The manifest decides whether there is a snapshot, so --source never adds or removes one.
  let snapshot: string | undefined;
  if (options.source === undefined) snapshot = snapshotFile(root, source);
  else if (isOutside || hasSnapshot) snapshot = printSnapshot(source);
  const hasOwnBaseUrl = api.baseUrl !== undefined;
  if (snapshot && saved && hasOwnBaseUrl && isSameDocument(snapshot, saved)) snapshot = saved;
  return { source, snapshot };
}

function assertUnedited(root: string, file: string, snapshot: string, lock: Lock): void {
  const recorded = lock.files.get(file);
  const hashes = recordsOf(file, snapshot);
  if (recorded === undefined || hashes.includes(recorded)) return;
  if (readJournal(root).some(([, written]) => hashes.includes(written))) return;
  fail({
    code: "edited-file",
    message: `${file} is generated but was edited, so it no longer stands for the source.`,
    fix: "Make the change in the API's own spec, in an overlay, or in mcp.yaml. Then undo the edit, or run with --force to generate from it as it is.",
    location: { file },
  });
}
