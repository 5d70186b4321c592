import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseDocument } from "yaml";
import { isObject } from "../../base/json.js";
import { oneLine } from "../../base/line.js";
import { KilnError } from "../../compiler/diagnostics/diagnostic.js";
import { formatDiagnostics } from "../../compiler/diagnostics/format.js";
import { addToList, setKey } from "../../compiler/manifest/edit/key.js";
import { apiPath } from "../../compiler/manifest/manifest.js";
import { parseManifest } from "../../compiler/manifest/parse.js";
import { assertWritable, MANIFEST, readIfPresent } from "../../compiler/write/disk.js";
import { readLock } from "../../compiler/write/lock.js";
import { generateProject } from "../generate/generate.js";
import { readProjectApi } from "../project/project-api.js";
import { readManifest } from "../project/read-manifest.js";
import type { Mend } from "./result.js";
import type { Proved } from "./run.js";

const NEW_OVERLAY = `overlay: 1.0.0
info: { title: What mcpkiln verify proved about the API, version: 1.0.0 }
actions: []
`;

const overlayOf = (api: string | undefined): string => `verify${api ? `.${api}` : ""}.overlay.yaml`;

/** The files that a finding's fix goes into. */
export function filesOf({ mends = [] }: Proved): string[] {
  return [...new Set(mends.map((mend) => ("action" in mend ? overlayOf(mend.api) : MANIFEST)))];
}

/** Writes the findings' mends and regenerates. Gives those that were written. One that fails stops no other. */
export async function applyFixes(root: string, findings: Proved[]): Promise<Proved[]> {
  if (findings.length === 0) return [];
  try {
    await write(root, findings);
    return findings;
  } catch (error) {
    if (!(error instanceof KilnError)) throw error;
    // These would stop any change to the project.
    const isGeneral = error.diagnostics.some(({ code }) =>
      /^(?:edited-file|write-failed|unsafe-path)$/.test(code),
    );
    if (findings.length === 1 || isGeneral) {
      process.stderr.write(
        formatDiagnostics(error.diagnostics.filter(({ severity }) => severity === "error")),
      );
      return [];
    }
    const half = findings.length >> 1;
    return [
      ...(await applyFixes(root, findings.slice(0, half))),
      ...(await applyFixes(root, findings.slice(half))),
    ];
  }
}

/** Either all is written, or nothing is. */
async function write(root: string, findings: Proved[]): Promise<void> {
  const reasons = new Map<string, { mend: Mend; reason: string }>();
  for (const { mends = [], message } of findings)
    for (const mend of mends)
      if (!reasons.has(JSON.stringify(mend)))
        reasons.set(JSON.stringify(mend), { mend, reason: `verify: ${oneLine(message)}` });

  const before = new Map<string, Buffer | undefined>();
  const edits: ((text: string) => string)[] = [];
  try {
    let previous: string | undefined;
    for (const { mend, reason } of reasons.values()) {
      if ("path" in mend) {
        edits.push((text) =>
          (mend.append ? addToList : setKey)(text, mend.path, mend.value, reason),
        );
        continue;
      }
      const file = overlayOf(mend.api);
      assertWritable(root, file);
      const saved = readIfPresent(root, file);
      if (!before.has(file)) {
        before.set(file, saved);
        edits.push((text) => addToList(text, [...apiPath(mend.api), "overlays"], file));
      }
      writeFileSync(
        join(root, file),
        withAction(saved?.toString(), mend.action, reason === previous ? undefined : reason),
      );
      previous = reason;
    }
    // Offline, a fix brings no change of the source along with it.
    const editManifest = (text: string): string =>
      edits.reduce((edited, edit) => edit(edited), text);
    if (before.size > 0) await assertApplies(root, editManifest, [...before.keys()]);
    await generateProject(root, { offline: true, editManifest });
  } catch (error) {
    for (const [file, content] of before) {
      if (content) writeFileSync(join(root, file), content);
      else rmSync(join(root, file), { force: true });
    }
    throw error;
  }
}

/** To `generate`, an action that matches nothing is only a warning. Here it would pass for a fix. */
async function assertApplies(
  root: string,
  edit: (text: string) => string,
  files: string[],
): Promise<void> {
  const { manifest } = parseManifest(edit(readManifest(root).text), MANIFEST);
  const { diagnostics } = await readProjectApi(root, manifest, readLock(root), { offline: true });
  const idle = diagnostics.find(
    ({ code, location }) =>
      code === "unmatched-overlay-target" && files.includes(location?.file ?? ""),
  );
  if (idle) throw new KilnError([{ ...idle, severity: "error" }]);
}

function withAction(
  text: string = NEW_OVERLAY,
  action: object,
  description: string | undefined,
): string {
  const overlay = parseDocument(text);
  const actions = overlay.get("actions");
  overlay.addIn(
    ["actions"],
    overlay.createNode({ description, ...action }, { aliasDuplicateObjects: false }),
  );
  if (isObject(actions)) actions.flow = false;
  return overlay.toString({ lineWidth: 0 });
}

/** Swagger 2 keeps these at its root. */
const OLD_NAMES: Record<string, string> = {
  schemas: "definitions",
  securitySchemes: "securityDefinitions",
};

/**
 * The JSONPath of a place in the upgraded document. An overlay meets the spec as it is written,
 * which a snapshot does not keep, so the path fits both Swagger 2 and OpenAPI 3.
 */
export function overlayTarget(keys: string[]): string {
  const steps = (path: string[]): string =>
    path
      .map((key, at) =>
        /^(?:all|any|one)Of$/.test(path[at - 1] ?? "") ? `[${key}]` : `[${quotedKey(key)}]`,
      )
      .join("");
  const [root, section = "", ...rest] = keys;
  const names = [section, OLD_NAMES[section] ?? []].flat().map(quotedKey).join(",");
  const [start, path] = root === "components" ? [`$..[${names}]`, rest] : ["$", keys];
  const content = section === "schemas" ? -1 : path.indexOf("content", root === "paths" ? 3 : 1);
  if (content < 0) return start + steps(path);
  return `${start}${steps(path.slice(0, content))}..${steps(path.slice(content + 2))}`;
}

export const quotedKey = (key: string): string => `'${key.replace(/['\\]/g, "\\$&")}'`;
