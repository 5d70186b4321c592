import { basename, join, resolve } from "node:path";
import {
  type Diagnostic,
  fail,
  isError,
  KilnError,
} from "../../compiler/diagnostics/diagnostic.js";
import type { FileMap } from "../../compiler/emit/output.js";
import { render } from "../../compiler/emit/templates.js";
import { HttpUrl } from "../../base/manifest-keys.js";
import { MANIFEST_FILE } from "../../compiler/manifest/manifest.js";
import { codeDefinitionsIn } from "../../compiler/manifest/in-code/read.js";
import { parseManifest } from "../../compiler/manifest/parse.js";
import { MANIFEST_HEADER, yamlText } from "../../compiler/manifest/print.js";
import type { Server } from "../../compiler/plan/server.js";
import { kebabCase } from "../../base/case.js";
import { compile, pruneSnapshots } from "../project/compile.js";
import { type Scaffolding, type ScaffoldOptions, type Seed, TEMPLATES } from "./options.js";
import { isManifest, seedFromManifest } from "./from-manifest.js";
import { apisToRead, seedFromSources, serverName } from "./from-source.js";
import { readSource } from "../project/frameworks.js";
import { buildApi } from "../project/load.js";
import { PACKAGE_ROOT } from "../../version.js";
import { throughLinks } from "../project/source-path.js";
import { someOf } from "../../base/plural.js";
import { launchingPackageManager } from "../project/package-manager.js";
import { workspaceAround } from "../project/workspace.js";
import { fitProjectFiles } from "./surroundings.js";

const DRAFTING_OPTIONS = [
  "include",
  "exclude",
  "resource",
  "prompt",
  "prefix",
  "envelopeSuccess",
  "overlays",
  "perUser",
] as const;

export interface Scaffold {
  /** Every file of the project but the lock. Empty when `diagnostics` has an error. */
  files: FileMap;
  /** Files of the repository or workspace around the project, by absolute path. */
  outside?: Map<string, string>;
  diagnostics: Diagnostic[];
  /** Absent when `diagnostics` has an error. */
  server?: Server;
}

/** A new project as a file map. It reads the source and writes nothing. Bad input is reported, not thrown. */
export async function scaffoldProject(given: ScaffoldOptions): Promise<Scaffold> {
  const options = settle(given);
  try {
    const seed = await seedOf(options);
    options.onProgress?.("Generating the server");
    const input = { ...seed, root: seed.filesFrom };
    const plan = await compile(input);
    const { server, files } = plan;
    const diagnostics = [...seed.diagnostics, ...plan.diagnostics];
    if (diagnostics.some(isError)) return { files: new Map(), diagnostics };

    if (plan.unassigned.length > 0)
      diagnostics.push(notExposed(plan.unassigned.map(({ route }) => route)));
    const { files: own, outside, ...fitted } = await fitProjectFiles(server, options);
    diagnostics.push(...fitted.diagnostics);
    own.set(MANIFEST_FILE, { content: seed.manifest.text, owner: "user" });
    const seeded = await pruneSnapshots(seed.files, input, plan);
    return { files: new Map([...own, ...files, ...seeded]), outside, diagnostics, server };
  } catch (error) {
    if (error instanceof KilnError)
      return { files: new Map(), diagnostics: [...error.diagnostics] };
    throw error;
  }
}

export function settle(options: ScaffoldOptions): Scaffolding {
  const cwd = options.cwd ?? process.cwd();
  const root = throughLinks(resolve(cwd, options.dir));
  const workspace = workspaceAround(root);
  const packageManager = options.packageManager ?? workspace?.manager ?? launchingPackageManager();
  return { ...options, cwd, root, workspace, packageManager };
}

async function seedOf(options: Scaffolding): Promise<Seed> {
  const { from, apis } = options;
  const [issue] = [options, ...Object.values(apis ?? {})].flatMap(({ baseUrl }) =>
    baseUrl === undefined ? [] : (HttpUrl.safeParse(baseUrl).error?.issues ?? []),
  );
  if (issue)
    fail({
      code: "invalid-base-url",
      message: `--base-url must be ${issue.message}.`,
      fix: "For example: --base-url https://api.example.com/v1",
    });
  const refuse = (keys: readonly (keyof Scaffolding)[], reason: string, fix: string): void => {
    const key = keys.find((each) => [options[each] || []].flat().length > 0);
    const flag = key === "overlays" ? "overlay" : kebabCase(key ?? "");
    if (key)
      fail({ code: "unused-flag", message: `--${flag} would do nothing, since ${reason}.`, fix });
  };
  if (from !== undefined || apis)
    refuse(["template"], "the project is made from a source", "Leave out one of the two.");
  if (apis && Object.keys(apis).length > 0) {
    const fix = "Put an API's name before its value, as in policy=<value>.";
    if (from === undefined) refuse(["baseUrl", "group", "overlays"], "every API has a name", fix);
    refuseManifestAmongSources(options);
    options.onProgress?.("Reading the sources");
    return seedFromSources(options);
  }
  if (from === undefined) {
    const ofSource = [...DRAFTING_OPTIONS, "baseUrl", "group", "envelope"] as const;
    refuse(ofSource, "there is no source", "Give one with --from.");
    return starter(options);
  }
  options.onProgress?.("Reading the source");
  if (!isManifest(from, options.cwd)) return seedFromSources(options);
  refuse(DRAFTING_OPTIONS, "--from names a finished manifest", "Edit that manifest instead.");
  return seedFromManifest(from, options);
}

function refuseManifestAmongSources(options: Scaffolding): void {
  const manifest = apisToRead(options).find(([, { from }]) => isManifest(from, options.cwd));
  if (!manifest) return;
  fail({
    code: "unused-flag",
    message: `${manifest[1].from} is a manifest, so it cannot be one of several sources.`,
    fix: "Give it as the only --from, and list the other APIs under `apis` in it.",
  });
}

async function starter(options: Scaffolding): Promise<Seed> {
  const { template = "starter" } = options;
  const values = { header: MANIFEST_HEADER, name: yamlText(serverName(options)) };
  const manifest = parseManifest(render(`${template}/mcp.yaml`, values), MANIFEST_FILE);
  const texts = TEMPLATES[template].files.map((path): [string, string] => [
    path,
    render(`${template}/${basename(path)}`),
  ]);
  const files: FileMap = new Map(
    texts.map(([path, content]) => [path, { content, owner: "user" }]),
  );
  const inCode = await codeDefinitionsIn(texts);
  const { api: section } = manifest.manifest;
  if (!section) return { manifest, files, inCode, diagnostics: [] };
  const source = await readSource(`${section.source}.hbs`, {
    cwd: join(PACKAGE_ROOT, "templates", template),
  });
  return { manifest, files, inCode, ...buildApi(source, section) };
}

function notExposed(routes: string[]): Diagnostic {
  return {
    severity: "info",
    code: "unassigned-operations",
    message: `Not exposed, since the manifest does not mention them: ${someOf(routes)}.`,
    fix: "`mcpkiln generate --adopt` adds them, and `skip` leaves them out on purpose.",
  };
}
