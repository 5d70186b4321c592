import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { formatDiagnostics, scaffoldProject } from "../../src/index.js";
import type { createNodeApp } from "../../src/runtime/node/app.js";
import type { Catalog } from "../../src/contract/catalog.js";
import { RUNTIME_FOLDER } from "../../src/conventions/runtime-package.js";
import { lendDependencies, REPO, type Workspace } from "../support/project.js";

export interface CaseServers {
  createNodeApp: typeof createNodeApp;
  /** By the spec's name. Where generation failed, what it reported. */
  catalogs: Record<string, Catalog | string>;
}

/**
 * Generates a server from each spec, as `create` does, and loads them all into this process.
 * They share one runtime, one bundle and one `tsconfig.json`, which is what makes many of them cheap.
 */
export async function buildCaseServers(
  space: Workspace,
  specs: Map<string, unknown>,
): Promise<CaseServers> {
  const entries: string[] = [];
  for (const [name, spec] of specs) {
    const from = space.write(`specs/${name}.json`, spec);
    const { server, files, diagnostics } = await scaffoldProject({
      dir: name,
      cwd: space.dir,
      from,
    });
    const catalog = server
      ? `require("./${name}/generated/catalog.ts").catalog`
      : JSON.stringify(formatDiagnostics(diagnostics));
    entries.push(`${JSON.stringify(name)}: ${catalog}`);
    if (!server) continue;

    for (const [path, { content }] of files) {
      if (/^src\/generated\/(?!main\.ts|build\.ts)/.test(path))
        space.write(path.replace("src", name), content);
      else if (path === "tsconfig.json") space.write("emitted.json", content);
    }
  }
  mkdirSync(join(space.dir, "vendor"));
  symlinkSync(join(REPO, "dist", "vendor"), join(space.dir, RUNTIME_FOLDER), "junction");
  space.write("package.json", { type: "module" });
  space.write("tsconfig.json", {
    extends: "./emitted.json",
    compilerOptions: { exactOptionalPropertyTypes: true },
    include: ["*/generated"],
  });
  lendDependencies(space.dir);

  const app = JSON.stringify(join(REPO, "src", "runtime", "node", "app.ts"));
  const contents = `export { createNodeApp } from ${app}; export const catalogs = { ${entries.join(", ")} };`;
  const outfile = join(space.dir, "servers.mjs");
  await build({
    stdin: { contents, resolveDir: space.dir },
    outfile,
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    // The app comes from source, so the schemas' builders must too: they share state with it.
    plugins: [
      {
        name: "runtime-source",
        setup: (bundler) =>
          bundler.onResolve({ filter: /mcpkiln-runtime\/generated\.js$/ }, () => ({
            path: join(REPO, "src", "runtime", "generated.ts"),
          })),
      },
    ],
    logLevel: "error",
  });
  return (await import(pathToFileURL(outfile).href)) as CaseServers;
}
