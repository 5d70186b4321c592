// Checks the direction of imports in src/. Usage: node scripts/layers.js [project root]
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, resolve, sep } from "node:path";
import { build } from "esbuild";
import { parseSync, Visitor } from "oxc-parser";

/**
 * The children of each folder, lowest first. A child may import only from earlier rows, so children
 * that share a row are independent. The children of any other folder must only avoid cycles.
 */
const LAYERS = {
  src: [
    ["base"],
    ["contract"],
    ["wire", "conventions"],
    ["runtime", "version.ts"],
    ["compiler"],
    ["spring"],
    ["commands"],
    ["index.ts"],
  ],
  "src/compiler": [
    ["diagnostics"],
    ["input"],
    ["openapi"],
    ["sources"],
    ["dialects"],
    ["api", "manifest"],
    ["plan"],
    ["lint", "emit", "diff"],
    ["write"],
  ],
  "src/runtime": [
    ["base"],
    ["schema"],
    ["upstream", "shape"],
    ["core"],
    ["features"],
    ["mcp"],
    ["http"],
    ["node", "worker"],
    ["index.ts", "generated.ts"],
    ["testing"],
  ],
};

const root = resolve(process.argv[2] ?? ".");
const files = readdirSync(join(root, "src"), { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => `src/${file.replaceAll(sep, "/")}`)
  .toSorted();
// Features share a row, so that each can be deleted without another.
const FEATURES = "src/runtime/features";
LAYERS[FEATURES] = [
  files.flatMap((file) => childOf(FEATURES, file) ?? []).filter((child) => !child.endsWith(".ts")),
  ["features.ts"],
];
const imports = files.flatMap(relativeImports);
const problems = [
  ...unlisted(),
  ...imports.flatMap((each) => importProblem(each) ?? []),
  ...cycles(),
  ...valuesInContract(),
  ...(await nodeDependencies()),
];
for (const problem of problems) console.error(problem);
process.exitCode = problems.length > 0 ? 1 : 0;

function layerOf(folder, child) {
  return LAYERS[folder].findIndex((row) => row.includes(child));
}

function childOf(folder, file) {
  return file.startsWith(`${folder}/`) ? file.slice(folder.length + 1).split("/")[0] : undefined;
}

/** Each import of a file, with the deepest folder that holds both ends and the children they are in. */
function relativeImports(file) {
  const { program, errors } = parseSync(file, readFileSync(join(root, file), "utf8"));
  if (errors.length > 0) throw new Error(`${file}: ${errors[0].message}`);
  const specifiers = new Set();
  const add = ({ source }) => void specifiers.add(source?.value ?? "");
  new Visitor({
    ImportDeclaration: add,
    ImportExpression: add,
    ExportAllDeclaration: add,
    ExportNamedDeclaration: add,
    TSImportType: add,
  }).visit(program);

  return [...specifiers]
    .filter((specifier) => specifier.startsWith("."))
    .map((specifier) => posix.join(file, "..", specifier).replace(/\.js$/, ".ts"))
    .filter((target) => target.startsWith("src/"))
    .map((target) => {
      let folder = posix.dirname(file);
      while (!childOf(folder, target)) folder = posix.dirname(folder);
      return { file, target, folder, from: childOf(folder, file), to: childOf(folder, target) };
    });
}

function unlisted() {
  return Object.keys(LAYERS).flatMap((folder) =>
    [...new Set(files.flatMap((file) => childOf(folder, file) ?? []))]
      .filter((child) => layerOf(folder, child) === -1)
      .map((child) => `${folder}/${child} has no layer. Move it, or add it to scripts/layers.js.`),
  );
}

function importProblem({ file, target, folder, from, to }) {
  if (!(folder in LAYERS)) return undefined;
  const subject = `${file} imports ${target}`;
  if (folder === "src" && to === "runtime")
    return `${subject}, but only a generated server may import the runtime.`;
  const layer = layerOf(folder, from);
  return layer !== -1 && layerOf(folder, to) >= layer
    ? `${subject}, but ${to} is not below ${from}.`
    : undefined;
}

function valuesInContract() {
  return files
    .filter((file) => childOf("src/contract", file))
    .filter((file) =>
      /^(?:export )?(?:async )?(?:const|let|function|class) /m.test(
        readFileSync(join(root, file), "utf8"),
      ),
    )
    .map((file) => `${file} declares a value, but the contract holds only types.`);
}

/** The shortest cycle through each child of a folder, with one import to show for each step. */
function cycles() {
  const steps = new Map();
  for (const step of imports.filter(({ folder }) => !(folder in LAYERS))) {
    const key = `${step.folder}/${step.from}`;
    steps.set(key, (steps.get(key) ?? new Map()).set(step.to, step));
  }
  const found = new Set();
  for (const first of steps.values()) {
    const paths = new Map([...first].map(([to, step]) => [to, [step]]));
    // A Map's iterator also visits what is added meanwhile, which makes this breadth first.
    for (const [child, path] of paths) {
      const [{ folder, from }] = path;
      if (child === from) {
        const lines = path.map(({ file, target }) => `  ${file} imports ${target}`).toSorted();
        found.add([`${folder} has a cycle:`, ...lines].join("\n"));
        break;
      }
      for (const [to, step] of steps.get(`${folder}/${child}`) ?? [])
        if (!paths.has(to)) paths.set(to, [...path, step]);
    }
  }
  return found;
}

/** Bundles the runtime's layers below node/ as a Worker would, libraries included. */
async function nodeDependencies() {
  const folder = "src/runtime";
  const { errors } = await build({
    absWorkingDir: root,
    entryPoints: files.filter(
      (file) =>
        childOf(folder, file) && layerOf(folder, childOf(folder, file)) < layerOf(folder, "node"),
    ),
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "neutral",
    conditions: ["workerd", "worker"],
    mainFields: ["module", "main"],
    // `scripts/oauth-provider.js` replaces the second.
    external: ["node:async_hooks", "cloudflare:workers"],
    outdir: "unwritten",
    write: false,
    logLevel: "silent",
  }).catch((failure) => failure);
  // A library is named once, however many of its files need Node.
  const reasons = new Map(
    errors.map(({ location, text }) => [
      /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(location?.file)?.[0] ?? location?.file,
      text,
    ]),
  );
  return Array.from(reasons, ([file, text]) => `${file} does not bundle without Node: ${text}`);
}
