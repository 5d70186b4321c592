import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import { build, type Plugin } from "esbuild";
import { type Bundler, RUNTIME_FOLDER, WORKER } from "../../../conventions/runtime-package.js";
import { directoryConstants } from "../../features/search/ranking/directory.js";

/** workerd has most other modules in name only: they load, and then fail or keep nothing. */
const WORKING = new Set(
  "assert async_hooks buffer crypto diagnostics_channel events http https module path process querystring stream string_decoder timers url util zlib".split(
    " ",
  ),
);

// Some dependencies are CommonJS, and ask for Node's modules with `require`.
const PROVIDE_REQUIRE =
  'import { createRequire as createBundleRequire } from "node:module"; const require = createBundleRequire("/");';

const nodeModules: Plugin = {
  name: "mcpkiln-worker",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path }) => {
      if (!isBuiltin(path)) return undefined;
      const name = path.replace(/^node:/, "");
      return WORKING.has(name.replace(/\/.*/, ""))
        ? { path: `node:${name}`, external: true }
        : { errors: [{ text: `A Worker cannot use node:${name}.` }] };
    });
  },
};

/** Bundles the project at `root` into `worker.js`, with the files that its resources read. */
export const bundleWorker: Bundler = async (catalog, root, folder) => {
  const { files = [] } = catalog;
  const quote = JSON.stringify;
  const contents = `
    import definition from "./src/server.ts";
    import { createWorker } from "./${RUNTIME_FOLDER}/worker.js";
    ${files.map((file, index) => `import file${index} from ${quote(`./${file}`)} with { type: "bytes" };`).join("\n")}
    const files = { ${files.map((file, index) => `${quote(file)}: file${index}`).join(", ")} };
    const { entry, ServerObject } = await createWorker(definition, files);
    export { entry as default, ServerObject as ${WORKER.className} };`;
  const { metafile } = await build({
    absWorkingDir: root,
    stdin: { contents, resolveDir: root },
    outfile: resolve(root, folder, "worker.js"),
    bundle: true,
    format: "esm",
    platform: "neutral",
    conditions: ["workerd", "worker", "browser"],
    mainFields: ["module", "main"],
    target: "es2023",
    define: await directoryConstants(catalog),
    plugins: [nodeModules],
    banner: { js: PROVIDE_REQUIRE },
    // Names are kept, so that a stack in the log can be read.
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    logLevel: "warning",
    metafile: true,
  });
  return { inputs: Object.keys(metafile.inputs) };
};
