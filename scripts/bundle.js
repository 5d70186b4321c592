import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { builtinModules } from "node:module";
import { join } from "node:path";
import { buildSync } from "esbuild";

/** What bin/, generators/ and the package's exports import. */
const ENTRY_POINTS = [
  "index",
  "cli/main",
  "cli/program",
  "commands/wizard/add-generator",
  "commands/wizard/app-generator",
];

/** Libraries that every run of `create` or `generate` loads. The rest load from node_modules on need. */
const INLINED = [
  "commander",
  "diff",
  "fastest-levenshtein",
  "lossless-json",
  "mime",
  "randexp",
  "yaml",
  "zod",
];

/** Bundles src/ into dist/, since Node is slow to load several hundred modules one by one. */
export function bundle(root) {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const { metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: ENTRY_POINTS.map((name) => `src/${name}.ts`),
    outdir: "dist",
    bundle: true,
    // Shared code lands directly in dist/, as deep as src/version.ts expects to be.
    splitting: true,
    format: "esm",
    target: "node20",
    // This selects the ES module build of yaml, which does not read the environment for each token.
    platform: "neutral",
    mainFields: ["module", "main"],
    external: [
      "node:*",
      ...builtinModules,
      ...Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    ],
    // Commander is CommonJS, and requires Node's own modules.
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
    metafile: true,
  });
  writeFileSync(join(root, "dist", "LICENSES.txt"), licences(root, Object.keys(metafile.inputs)));
}

function licences(root, inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []),
  );
  const texts = Array.from(folders, (folder) => {
    const read = (file) => readFileSync(join(root, folder, file), "utf8").trim();
    const { name, version, license } = JSON.parse(read("package.json"));
    const files = readdirSync(join(root, folder)).filter((file) => /^licen[cs]e/i.test(file));
    return [`${name} ${version} (${license})`, ...files.map(read)].join("\n\n");
  });
  return `${["This folder holds code of these packages.", ...texts].join("\n\n---\n\n")}\n`;
}
