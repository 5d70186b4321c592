import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { type Api, joinApis } from "../../compiler/api/api.js";
import { apisOf } from "../../wire/apis.js";
import { apiPath } from "../../compiler/manifest/manifest.js";
import { readOverlays } from "../../compiler/openapi/overlay/read.js";
import { type Diagnostic, KilnError } from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/output.js";
import { setSetting } from "../../compiler/manifest/edit/add.js";
import { parseManifest } from "../../compiler/manifest/parse.js";
import { projectPath } from "../../compiler/plan/capabilities/resources.js";
import { isUrl } from "../../compiler/input/url.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { isFile } from "../../compiler/write/disk.js";
import { readSource } from "../project/frameworks.js";
import { buildApi } from "../project/load.js";
import type { Scaffolding, Seed } from "./options.js";
import { snapshotOf } from "./from-source.js";
import { sourceFrom } from "../project/source-path.js";

type Change = [path: (string | number)[], value: string | undefined];

const LARGEST_MANIFEST = 2 * 1024 * 1024;

/** Tells a manifest from a spec by its top-level keys, so that a broken one still gets a manifest's errors. */
export function isManifest(from: string, cwd: string): boolean {
  const path = resolve(cwd, from);
  if (!isFile(path) || statSync(path).size > LARGEST_MANIFEST) return false;
  const text = decodeFile(readFileSync(path), from);
  // The top level may be indented as a whole, or be one flow mapping, as JSON is.
  const [, indent = "", first] = /^( *)([^\s#-])/m.exec(text) ?? [];
  const start = first === "{" ? "[{,]\\s*" : `^${indent}`;
  const has = (keys: string): boolean =>
    new RegExp(`${start}["']?(${keys})["']?\\s*:`, "m").test(text);
  if (has("openapi|swagger|asyncapi|paths|info")) return false;
  // In a flow mapping these keys may stand at any depth, so it takes more of them.
  if (first === "{") return has("name") && has("tools|resources|prompts|apis?");
  return has("tools|resources|prompts|apis?") || (has("name") && has("version|instructions"));
}

/** Copies a manifest and the files it names, and rebases its sources. */
export async function seedFromManifest(from: string, options: Scaffolding): Promise<Seed> {
  const path = resolve(options.cwd, from);
  const home = dirname(path);
  const original = parseManifest(readFileSync(path), from);
  const { api: section, resources } = original.manifest;

  const rebased = (file: string): string | undefined =>
    isUrl(file) ? undefined : sourceFrom(options.root, portable(file), home);
  const changes: Change[] = [
    [["name"], options.name],
    ...apisOf(original.manifest).flatMap(([name, { source, overlays = [] }]): Change[] => [
      [[...apiPath(name), "source"], rebased(source)],
      ...overlays.map((file, index): Change => [
        [...apiPath(name), "overlays", index],
        rebased(file),
      ]),
    ]),
    ...(["baseUrl", "group", "envelope"] as const).map((key): Change => [
      ["api", key],
      section && options[key],
    ]),
  ];
  const isSound = original.diagnostics.length === 0;
  const text = changes.reduce(
    (edited, [keys, value]) =>
      isSound && value !== undefined ? setSetting(edited, keys, value) : edited,
    original.text,
  );
  // Errors point into the file that the user has, whatever was added to the copy.
  const manifest = { ...parseManifest(text, from), locate: original.locate };

  const files: FileMap = new Map();
  for (const { file } of Object.values(resources)) {
    const named = file === undefined ? undefined : projectPath(file);
    if (named !== undefined && isFile(join(home, named)))
      files.set(named, { content: readFileSync(join(home, named)), owner: "user" });
  }

  const fetching = {
    cwd: home,
    headers: options.headers,
    allowRemoteRefs: options.allowRemoteRefs,
  };
  const edited = new Map(apisOf(manifest.manifest));
  const apis: Api[] = [];
  const diagnostics: Diagnostic[] = [];
  try {
    for (const [name, { source, overlays: overlayFiles }] of apisOf(original.manifest)) {
      const settings = edited.get(name);
      const otherCharset = (): string | undefined => settings?.sourceCharset;
      const overlays = await readOverlays(overlayFiles?.map(portable), home, otherCharset);
      const reading = { ...fetching, group: settings?.group, overlays, otherCharset };
      const loaded = await readSource(isUrl(source) ? source : portable(source), reading);
      for (const [file, snapshot] of snapshotOf(options.root, loaded, name))
        files.set(file, snapshot);
      const built = buildApi(loaded, settings, name);
      apis.push(built.api);
      diagnostics.push(...built.diagnostics);
    }
  } catch (error) {
    throw error instanceof KilnError
      ? new KilnError([...manifest.diagnostics, ...error.diagnostics])
      : error;
  }
  return { manifest, filesFrom: home, files, api: joinApis(apis), diagnostics };
}

function portable(path: string): string {
  return path.replaceAll("\\", "/");
}
