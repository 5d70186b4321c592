import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { withoutLeadingSpreads } from "./spreads.js";
import { yeomanPlugin } from "./yeoman.js";

/** What bin/, generators/ and the package's exports import. */
const ENTRY_POINTS = [
  "index",
  "commands/program",
  "commands/wizard/add-generator",
  "commands/wizard/app-generator",
];

/** Libraries that every run of `create` or `generate` loads. Other dependencies load from node_modules on need. */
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

/** Zod exports its messages in 60 languages as one object, which esbuild cannot shake. */
const englishZod = {
  name: "english-zod",
  setup(bundler) {
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: 'export { default as en } from "./en.js";',
    }));
  },
};

/** Bundles src/ into dist/, with the development dependencies that it imports, since Node is slow
 * to load several hundred modules one by one, and npm to install them. */
export async function bundle(root) {
  const { dependencies } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ENTRY_POINTS.map((name) => `src/${name}.ts`),
    outdir: "dist",
    bundle: true,
    // Shared code lands directly in dist/, as deep as src/version.ts expects to be.
    splitting: true,
    format: "esm",
    target: "node20",
    platform: "node",
    // The ES module build of yaml does not read the environment for each token.
    alias: { yaml: "./node_modules/yaml/browser/index.js" },
    plugins: [yeomanPlugin(root), englishZod],
    mainFields: ["module", "main"],
    external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
    // Commander is CommonJS, and requires Node's own modules.
    banner: {
      js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
    },
    metafile: true,
  });
  for (const path of Object.keys(metafile.outputs).map((each) => join(root, each)))
    writeFileSync(path, withoutLeadingSpreads(readFileSync(path, "utf8")));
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
