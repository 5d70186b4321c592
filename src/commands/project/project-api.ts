import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import { type Api, joinApis } from "../../compiler/api/api.js";
import { type Diagnostic, fail, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { apisOf } from "../../wire/apis.js";
import type { FileMap } from "../../compiler/emit/output.js";
import type { OtherCharset } from "../../compiler/input/decode.js";
import { isUrl } from "../../compiler/input/url.js";
import type { ApiSection } from "../../compiler/manifest/api-section.js";
import { API_NAME, type Manifest } from "../../compiler/manifest/manifest.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import type { ReadOptions, Source } from "../../compiler/openapi/source.js";
import { snapshotPath, readIfPresent } from "../../compiler/write/disk.js";
import { type Lock, recordsOf, readJournal } from "../../compiler/write/lock.js";
import {
  isSameDocument,
  printSnapshot,
  readSnapshot,
  snapshotFile,
} from "../../compiler/write/snapshot.js";
import { readSource } from "./frameworks.js";
import { buildApi } from "./load.js";
import { TextMigration } from "./text-migration.js";

interface ProjectApi {
  /** All of the project's APIs, joined. Absent when it wraps none. */
  api: Api | undefined;
  diagnostics: Diagnostic[];
  /** The snapshots that the project should hold afterwards. */
  snapshots: FileMap;
  /** By the API's name. */
  sources: Map<string | undefined, Source>;
}

export type ProjectApiOptions = Omit<SourceOptions, "source"> & {
  /** Replaces a source for this run. With several APIs, each is `name=source`. */
  source?: string | string[];
};

export async function readProjectApi(
  root: string,
  manifest: Manifest,
  lock: Lock,
  options: ProjectApiOptions,
): Promise<ProjectApi> {
  const sections = apisOf(manifest);
  const replaced = replacedSources(
    [options.source ?? []].flat(),
    sections.map(([name]) => name),
  );
  const apis: Api[] = [];
  const diagnostics: Diagnostic[] = [];
  const snapshots: FileMap = new Map();
  const sources: ProjectApi["sources"] = new Map();
  for (const [name, section] of sections) {
    const path = snapshotPath(name);
    const own = { ...options, source: replaced.get(name) };
    const { source, snapshot } = await readProjectSource(root, section, path, lock, own);
    const built = buildApi(source, section, name);
    apis.push(built.api);
    sources.set(name, source);
    diagnostics.push(...built.diagnostics);
    if (snapshot) snapshots.set(path, { content: snapshot, owner: "generated" });
  }
  return { api: joinApis(apis), diagnostics, snapshots, sources };
}

/** Splits `policy=../policy`. A file whose own name looks like that is left whole. */
export function splitApiName(text: string): [name: string | undefined, value: string] {
  const [, name = "", value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  return API_NAME.test(name) && !existsSync(text) ? [name, value] : [undefined, text];
}

function replacedSources(
  given: string[],
  names: (string | undefined)[],
): Map<string | undefined, string> {
  const sources = new Map<string | undefined, string>();
  for (const text of given) {
    const [stated, source] = splitApiName(text);
    const name = stated ?? (names.length === 1 ? names[0] : undefined);
    if (!names.includes(name) || sources.has(name)) {
      const named = names.filter((each) => each !== undefined);
      fail({
        code: "unused-flag",
        message: `--source ${text} ${sources.has(name) ? "is a second source for one API" : "belongs to none of this project's APIs"}.`,
        fix:
          named.length > 0
            ? `Write it as <name>=<source>, once for each of ${named.join(", ")} that it replaces.`
            : "Give --source once, in a project whose manifest has `api`.",
      });
    }
    sources.set(name, source);
  }
  return sources;
}

/** What every command that reads a project's sources takes. */
export interface FetchingOptions extends Pick<ReadOptions, "headers" | "allowRemoteRefs"> {
  /** Read the snapshot in place of a source that lies outside the project. */
  offline?: boolean;
}

interface SourceOptions extends FetchingOptions {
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
async function readProjectSource(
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
