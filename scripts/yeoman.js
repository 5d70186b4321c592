import { readFileSync } from "node:fs";
import { join } from "node:path";

/** Yeoman's packages read their version from a file, which a bundle does not have. */
const VERSION_READS = [
  ["yeoman-environment", "environment-base.js", "require('../package.json')"],
  [
    "yeoman-generator",
    "generator.js",
    "JSON.parse(readFileSync(pathJoin(_dirname, '../package.json'), 'utf8'))",
  ],
];

/** These install generators and look up versions. Ours do neither, and they bring most of npm. */
const UNUSED = /^(?:fly-import|latest-version)$/;
const REFUSING = `
  const refuse = () => { throw new Error("mcpkiln's copy of Yeoman does not reach a registry."); };
  export class FlyRepository { install = refuse; import = refuse; }
  export { refuse as flyImport, refuse as default };`;

/** Lets esbuild bundle Yeoman, which as a dependency is three quarters of what users install. */
export function yeomanPlugin(root) {
  return {
    name: "yeoman",
    setup(build) {
      build.onResolve({ filter: UNUSED }, () => ({ path: "registry", namespace: "unused" }));
      build.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: REFUSING }));
      for (const [name, file, read] of VERSION_READS) {
        const manifest = readFileSync(join(root, "node_modules", name, "package.json"), "utf8");
        const literal = JSON.stringify({ version: JSON.parse(manifest).version });
        build.onLoad({ filter: new RegExp(`${name}.dist.${file}$`) }, ({ path }) => {
          const text = readFileSync(path, "utf8");
          if (!text.includes(read)) throw new Error(`${path} no longer has ${read}`);
          return { contents: text.replace(read, `(${literal})`) };
        });
      }
    },
  };
}
