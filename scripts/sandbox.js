import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "rolldown";

const OWN_STRIPPING = "stripSnippetTypes(source, moduleMode);";

/** Types are stripped before `run` sees a script. Its own attempt loads TypeScript, or logs a warning. */
const withoutStripping = {
  name: "without-stripping",
  transform(code, id) {
    if (!/run[\\/]dist[\\/]utils[\\/]source-cache\.js$/.test(id)) return null;
    if (!code.includes(OWN_STRIPPING)) throw new Error(`${id} has changed. Review this patch.`);
    return code.replace(OWN_STRIPPING, "source;");
  },
};

/** Builds the folder that `generate` copies only for code mode. It holds its libraries, so it needs no install. */
export async function buildSandbox(root, dir, banner) {
  const { output } = await build({
    cwd: root,
    input: "src/runtime/node/sandbox/index.ts",
    external: ["zod"],
    platform: "node",
    plugins: [withoutStripping],
    checks: { pluginTimings: false },
    output: { dir, postBanner: banner, postFooter: "\n", minify: false },
  });
  writeFileSync(
    join(dir, "index.d.ts"),
    `${banner}
import type { Catalog } from "../generated.js";

export declare const sandbox: Awaited<ReturnType<NonNullable<Catalog["sandbox"]>>>["sandbox"];
`,
  );
  const folders = output[0].moduleIds.flatMap(
    (id) => /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(id) ?? [],
  );
  const licences = [...new Set(folders)].sort().map(licenceIn);
  writeFileSync(join(dir, "LICENSE"), licences.join("\n---\n\n"));
}

function licenceIn(folder) {
  const read = (file) => readFileSync(join(folder, file), "utf8");
  const { name, version } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(?:licen[cs]e|third_party)/i.test(file));
  return `The sandbox includes ${name} ${version}, under this licence.\n\n${texts.map(read).join("\n")}`;
}
