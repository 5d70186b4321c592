import { fail } from "../../diagnostics/diagnostic.js";
import { type ParsedManifest, parseManifest } from "../../manifest/parse.js";
import { readIfPresent } from "../../write/disk.js";
import { MANIFEST } from "../../write/paths.js";

export function readManifest(root: string): ParsedManifest {
  const bytes =
    readIfPresent(root, MANIFEST) ??
    fail({
      code: "no-manifest",
      message: `There is no ${MANIFEST} in ${root}.`,
      fix: 'Name the project\'s folder with --dir, or make a project with "mcpkiln create".',
    });
  return parseManifest(bytes, MANIFEST);
}
