import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { type ParsedManifest, parseManifest } from "../../compiler/manifest/parse.js";
import { readIfPresent, MANIFEST } from "../../compiler/write/disk.js";
import { decodeFile } from "../../compiler/input/decode.js";
import { readLock } from "../../compiler/write/lock.js";
import { TextMigration } from "./text-migration.js";

/** A manifest that `generate` has yet to convert is read as it will be. */
export function readManifest(root: string): ParsedManifest {
  const text = decodeFile(readManifestBytes(root), MANIFEST, (bytes, name) =>
    TextMigration.of(root, readLock(root))?.ofFile(bytes, name),
  );
  return parseManifest(text, MANIFEST);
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
