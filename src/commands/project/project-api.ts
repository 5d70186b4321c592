import { existsSync } from "node:fs";
import type { Api } from "../../compiler/api/api.js";
import { joinApis } from "../../compiler/api/join.js";
import { apisOf } from "../../contract/apis.js";
import { type Diagnostic, fail } from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/file-map.js";
import { API_NAME, type Manifest } from "../../compiler/manifest/manifest.js";
import { snapshotPath } from "../../compiler/write/disk.js";
import type { Lock } from "../../compiler/write/lock.js";
import { buildApi } from "./load.js";
import { readProjectSource, type SourceOptions } from "./source.js";

export interface ProjectApi {
  /** All of the project's APIs, joined. Absent when it wraps none. */
  api: Api | undefined;
  diagnostics: Diagnostic[];
  /** The snapshots that the project should hold afterwards. */
  snapshots: FileMap;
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
  for (const [name, section] of sections) {
    const path = snapshotPath(name);
    const own = { ...options, source: replaced.get(name) };
    const { source, snapshot } = await readProjectSource(root, section, path, lock, own);
    const built = buildApi(source, section, name);
    apis.push(built.api);
    diagnostics.push(...built.diagnostics);
    if (snapshot) snapshots.set(path, { content: snapshot, owner: "generated" });
  }
  return { api: joinApis(apis), diagnostics, snapshots };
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
