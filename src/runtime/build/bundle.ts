import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Plugin, build } from "esbuild";
import type { Catalog } from "../catalog.js";

// Some dependencies are CommonJS, and ask for Node's modules with `require`.
const PROVIDE_REQUIRE =
  'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire(import.meta.url);';

const SDK_SHIMS = /[\\/]@modelcontextprotocol[\\/]server[\\/]dist[\\/]shimsNode\.mjs$/;
const KNOWN_SHIMS = /export \{ \w+ as DefaultJsonSchemaValidator, process \}/;

/** An SDK whose shims have changed keeps its own, and merely starts more slowly. */
const replaceSdkShims: Plugin = {
  name: "replace-sdk-shims",
  setup(bundler) {
    bundler.onLoad({ filter: SDK_SHIMS }, ({ path }) => {
      if (!KNOWN_SHIMS.test(readFileSync(path, "utf8"))) return undefined;
      return {
        contents: 'export * from "./src/runtime/build/sdk-shims.ts";',
        resolveDir: bundler.initialOptions.absWorkingDir,
      };
    });
  },
};

/** Bundles the project at `root` into a folder that runs on its own, and returns its entry point. */
export async function buildServer(
  catalog: Pick<Catalog, "files">,
  root: string,
  folder = "dist",
): Promise<string> {
  const outdir = join(root, folder);
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: {
      server: "src/generated/main.ts",
      // sdk-shims.ts asks for it by this name.
      "chunks/ajv": "@modelcontextprotocol/server/validators/ajv",
    },
    outdir,
    bundle: true,
    // Each tag, and each heavy part of the runtime, becomes a chunk that loads on first use.
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    inject: ["src/runtime/build/core.ts"],
    plugins: [replaceSdkShims],
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: PROVIDE_REQUIRE },
    external: unbundled(root),
    // Names are kept, so that a stack in the log can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    logLevel: "warning",
    write: false,
  });

  // Only now, so that a build that fails leaves the last good one in place.
  rmSync(outdir, { recursive: true, force: true });
  for (const { path, contents } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  }
  writeFileSync(join(outdir, "package.json"), '{ "type": "module" }\n');
  for (const file of catalog.files ?? []) {
    cpSync(join(root, file), join(outdir, "files", file), { dereference: true });
  }
  return join(outdir, "server.js");
}

/** Packages that start workers or load native code cannot be bundled. `package.json` names them. */
function unbundled(root: string): string[] {
  const text = readFileSync(join(root, "package.json"), "utf8").replace(/^\uFEFF/, "");
  return (JSON.parse(text) as { mcpkiln?: { external?: string[] } }).mcpkiln?.external ?? [];
}
