import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { type ParsedManifest, parseManifest } from "../../compiler/manifest/parse.js";
import { readIfPresent, MANIFEST } from "../../compiler/write/disk.js";

export function readManifest(root: string): ParsedManifest {
  return parseManifest(readManifestBytes(root), MANIFEST);
}

export function readManifestBytes(root: string): Buffer {
  return (
    readIfPresent(root, MANIFEST) ??
    fail({
      code: "no-manifest",
      message: `There is no ${MANIFEST} in ${root}.`,
      fix: 'Run this in the project\'s folder or name that folder, or make a project with "mcpkiln create".',
    })
  );
}
