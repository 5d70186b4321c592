import { cpSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";
import { build } from "esbuild";
import {
  type BundledCatalog,
  type Bundler,
  RUNTIME_FOLDER,
} from "../../../conventions/runtime-package.js";
import { isStale, STALE_WARNING } from "../../../conventions/stamp.js";
import { directoryConstants } from "../../features/search/ranking/directory.js";
import { esbuildSdkPatches, readPackage } from "./sdk-patches.js";

// Some dependencies are CommonJS, and ask for Node's modules with `require`.
const PROVIDE_REQUIRE =
  'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);';

/** Bundles the project at `root` into a folder that runs on its own, and returns its entry point. */
export async function buildServer(
  catalog: BundledCatalog,
  root: string,
  folder = "dist",
): Promise<string> {
  if (isStale(root)) console.warn(STALE_WARNING);
  await bundleServer(catalog, root, folder);
  return resolve(root, folder, "server.js");
}

export const bundleServer: Bundler = async (catalog, root, folder) => {
  const outdir = resolve(root, folder);
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: {
      server: "src/generated/main.ts",
      // The patched SDK asks for it by this name.
      "chunks/ajv": "@modelcontextprotocol/server/validators/ajv",
    },
    outdir,
    bundle: true,
    // Each tag, and each heavy part of the runtime, becomes a chunk that loads on first use.
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    // Every module is made to import this one, so all that a start needs shares one chunk.
    inject: [`${RUNTIME_FOLDER}/start.js`],
    define: await directoryConstants(catalog),
    plugins: [esbuildSdkPatches(root)],
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: PROVIDE_REQUIRE },
    // Packages that start workers or load native code cannot be bundled.
    external: readPackage(root).mcpkiln?.external ?? [],
    // Names are kept, so that a stack in the log can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    logLevel: "warning",
    write: false,
    metafile: true,
  });

  // Threads load these by their paths, so they are copied and not bundled.
  const jq = createRequire(import.meta.url).resolve("jq-wasm/inline");
  const workbook = createRequire(import.meta.url).resolve("#workbook");

  // Only now, so that a build that fails leaves the last good one in place.
  rmSync(outdir, { recursive: true, force: true });
  for (const { path, contents } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
  cpSync(jq, join(outdir, "chunks", "jq.cjs"));
  cpSync(workbook, join(outdir, "chunks", "workbook.cjs"));
  writeFileSync(
    join(outdir, "package.json"),
    '{ "type": "module", "imports": { "#jq": "./chunks/jq.cjs", "#workbook": "./chunks/workbook.cjs" } }\n',
  );
  for (const file of catalog.files ?? []) {
    cpSync(join(root, file), join(outdir, "files", file), { dereference: true });
  }
  return { inputs: [...Object.keys(metafile.inputs), jq] };
};
