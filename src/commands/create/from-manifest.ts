import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { KilnError } from "../../diagnostics/diagnostic.js";
import type { FileMap } from "../../emit/file-map.js";
import { setSetting } from "../../manifest/edit/setting.js";
import { parseManifest } from "../../manifest/parse.js";
import { projectPath } from "../../plan/capabilities/resources.js";
import { isUrl } from "../../input/url.js";
import { decodeText } from "../../input/decode.js";
import { isFile } from "../project/compile.js";
import { buildApi, loadSource } from "../project/load.js";
import type { Scaffolding, Seed } from "./options.js";
import { snapshotOf } from "./from-source.js";
import { sourceFrom } from "../project/source-path.js";

const LARGEST_MANIFEST = 2 * 1024 * 1024;

/** Tells a manifest from a spec by its top-level keys, so that a broken one still gets a manifest's errors. */
export function isManifest(from: string, cwd: string): boolean {
  const path = resolve(cwd, from);
  if (!isFile(path) || statSync(path).size > LARGEST_MANIFEST) return false;
  const { text } = decodeText(readFileSync(path), from);
  // The top level may be indented as a whole, or be one flow mapping, as JSON is.
  const [, indent = "", first] = /^( *)([^\s#-])/m.exec(text) ?? [];
  const start = first === "{" ? "[{,]\\s*" : `^${indent}`;
  const has = (keys: string): boolean =>
    new RegExp(`${start}["']?(${keys})["']?\\s*:`, "m").test(text);
  if (has("openapi|swagger|asyncapi|paths|info")) return false;
  // In a flow mapping these keys may stand at any depth, so it takes more of them.
  if (first === "{") return has("name") && has("tools|resources|prompts|api");
  return has("tools|resources|prompts|api") || (has("name") && has("version|instructions"));
}

/** Copies a manifest and the files it names, and rebases its source. */
export async function seedFromManifest(from: string, options: Scaffolding): Promise<Seed> {
  const path = resolve(options.cwd, from);
  const home = dirname(path);
  const original = parseManifest(readFileSync(path), from);
  const { api: section, resources } = original.manifest;

  const source = section?.source;
  const changes: [string[], string | undefined][] = [
    [["name"], options.name],
    [
      ["api", "source"],
      source === undefined || isUrl(source)
        ? undefined
        : sourceFrom(options.root, source.replaceAll("\\", "/"), home),
    ],
    ...(["baseUrl", "group", "envelope"] as const).map((key): [string[], string | undefined] => [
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
  const settings = manifest.manifest.api;
  if (source === undefined || !settings)
    return { manifest, filesFrom: home, files, diagnostics: [] };

  const { headers, allowRemoteRefs } = options;
  const loaded = await loadSource(isUrl(source) ? source : source.replaceAll("\\", "/"), {
    cwd: home,
    headers,
    group: settings.group,
    allowRemoteRefs,
  }).catch((error: unknown) => {
    throw error instanceof KilnError
      ? new KilnError([...manifest.diagnostics, ...error.diagnostics])
      : error;
  });
  const snapshot = snapshotOf(options.root, loaded);
  return {
    manifest,
    filesFrom: home,
    files: new Map([...files, ...snapshot]),
    ...buildApi(loaded, settings),
  };
}
