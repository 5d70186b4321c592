import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  writeFileSync,
  readdirSync,
  readFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve, basename } from "node:path";
import { pathToFileURL } from "node:url";
import { fail } from "../../compiler/diagnostics/diagnostic.js";
import { RUNTIME } from "../../compiler/emit/paths.js";
import { groupTools } from "../../compiler/emit/tools.js";
import { apiVariables, optionalVariables } from "../../compiler/emit/variables.js";
import {
  type BundledCatalog,
  type Bundler,
  PACK_MARKER,
  RUNTIME_FOLDER,
} from "../../conventions/runtime-package.js";
import { VERSION } from "../../version.js";
import { tell, writeJson } from "../terminal.js";
import { filesIn, type PackedForm, type Project, readProject } from "./form.js";
import { mcpb } from "./mcpb.js";
import { npm } from "./npm.js";
import { worker } from "./worker.js";

const FORMS = { npm, mcpb, worker } satisfies Record<string, PackedForm>;

/** Packs from a staging folder that holds only the bundle, so nothing else of the project can travel. */
export async function run(
  name: keyof typeof FORMS,
  { dir = ".", out }: { dir?: string; out?: string },
): Promise<number> {
  const form = FORMS[name];
  const project = await readProject(resolve(dir));
  refuseExternal(project);
  form.check?.(project);

  const target = out === undefined ? join(project.root, "packed", name) : resolve(out);
  const scratch = mkdtempSync(join(tmpdir(), "mcpkiln-pack-"));
  try {
    const [stage, made] = [join(scratch, "stage"), join(scratch, "out")];
    await fillStage(project, form, stage);
    mkdirSync(made);
    await form.finish(project, stage, made);
    copyOut(made, target);
    if (out === undefined) writeFileSync(join(target, "..", ".gitignore"), "*\n");
    for (const file of filesIn(made)) process.stdout.write(`${join(target, file)}\n`);
    // A restriction such as MCP_READ_ONLY is easily taken for part of the server.
    const unset = Object.keys(project.env).join(", ");
    if (unset) tell(`.env is not packed, so these are unset: ${unset}.`);
    for (const note of form.notes(project)) tell(note);
    return 0;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

async function fillStage(project: Project, form: PackedForm, stage: string): Promise<void> {
  const { root, server } = project;
  const files = [...new Set(server.resources.flatMap(({ file }) => file ?? []))];
  const keyFile = files.find((file) => KEY_FILE.test(basename(file)));
  if (keyFile) refuse(`${keyFile}, which a resource reads`);
  const listings = groupTools(server.tools).flatMap(({ tools }) =>
    tools.map((tool) => tool.listing),
  );
  const groups = [{ listings: () => Promise.resolve({ default: listings }) }];
  const catalog = { files, toolMode: server.toolMode, groups };
  const { inputs } = await bundle(root, form, catalog, join(stage, form.folder));
  refuseSecrets(project, stage);
  writeFileSync(join(stage, "THIRD_PARTY_LICENSES.txt"), bundledLicences(root, inputs));
  for (const file of licenceFilesIn(root)) cpSync(join(root, file), join(stage, file));
  if (form.bundler === "bundleServer") writeJson(join(stage, PACK_MARKER), { mcpkiln: VERSION });
}

async function bundle(
  root: string,
  form: PackedForm,
  catalog: BundledCatalog,
  folder: string,
): ReturnType<Bundler> {
  try {
    const url = pathToFileURL(join(root, RUNTIME.tooling)).href;
    const tooling = (await import(url)) as Record<PackedForm["bundler"], Bundler>;
    return await tooling[form.bundler](catalog, root, folder);
  } catch (error) {
    // The bundler has printed its own errors, each with its place.
    const reason = "errors" in (error as Error) ? "see the errors above" : (error as Error).message;
    const message = `The server could not be bundled: ${reason}.`;
    return fail({
      code: "build-failed",
      message,
      fix: "Make `npm run build` pass first.",
      cause: error,
    });
  }
}

function copyOut(made: string, target: string): void {
  try {
    cpSync(made, target, { recursive: true });
  } catch (error) {
    fail({
      code: "write-failed",
      message: `${target} cannot be written (${(error as NodeJS.ErrnoException).code}).`,
      fix: "Name another folder with --out.",
    });
  }
}

function refuseExternal({ packageJson }: Project): void {
  const { external = [] } = packageJson.mcpkiln ?? {};
  if (external.length === 0) return;
  fail({
    code: "external-packages",
    message: `A packed server has no dependencies, but mcpkiln.external leaves out ${external.join(", ")}.`,
    fix: "Let them be bundled, or ship the server as a container.",
    location: { file: "package.json" },
  });
}

const PACKAGE_FOLDER = /^.*node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/;
const LICENCE_FILE = /^(?:licen[cs]e|notice|copying|third.?party)/i;

function licenceFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map(({ name }) => name);
}

/** The licences of the packages that a bundle's input files belong to. */
function bundledLicences(root: string, inputs: string[]): string {
  const textsIn = (folder: string): string[] =>
    licenceFilesIn(folder).map((file) => readFileSync(join(folder, file), "utf8").trim());
  const libraries = inputs.flatMap((input) => PACKAGE_FOLDER.exec(input) ?? []);
  const sections = [...new Set([RUNTIME_FOLDER, ...libraries])].map((path) => {
    const folder = resolve(root, path);
    const { name, version, license } = JSON.parse(
      readFileSync(join(folder, "package.json"), "utf8"),
    ) as Record<string, string | undefined>;
    return [`${name} ${version} (${license ?? "no licence stated"})`, ...textsIn(folder)];
  });
  const sandbox = `${RUNTIME_FOLDER}/sandbox`;
  if (inputs.some((input) => input.startsWith(sandbox)))
    sections.push(textsIn(join(root, sandbox)));
  const texts = new Set(sections.map((section) => section.join("\n\n")).sort());
  return `${["This server includes code of these packages.", ...texts].join("\n\n---\n\n")}\n`;
}

const SECRET_NAME = /_(?:KEY|TOKEN|SECRET|PASSWORD)$/;
/** A shorter value may be an ordinary word, which a library would hold too. */
const MIN_SECRET_LENGTH = 12;
const PRIVATE_KEY = /PRIVATE KEY-----(?:\s|\\[rn]|[\w-]+: [^\n\\]*)*[A-Za-z\d+/]{40}/;
const KEY_FILE = /^\.env(?!\.example$)(?:\.|$)|\.(?:p12|pfx|jks)$/i;

/** Only the bundle is staged, but code and resources can still hold a credential. */
function refuseSecrets({ server, env }: Project, stage: string): void {
  const known = [...apiVariables(server), ...optionalVariables(server)];
  const secrets = Object.entries(env).filter(
    ([name, value]) =>
      value.length >= MIN_SECRET_LENGTH &&
      (known.find((each) => each.name === name)?.secret ?? SECRET_NAME.test(name)),
  );
  for (const file of filesIn(stage)) {
    // The bundler breaks long strings with a backslash.
    const text = readFileSync(join(stage, file), "utf8").replaceAll("\\\n", "");
    const [name] = secrets.find(([, value]) => text.includes(value)) ?? [];
    if (name) refuse(`the value that .env gives ${name}, in ${file}`);
    if (PRIVATE_KEY.test(text)) refuse(`a private key, in ${file}`);
  }
}

function refuse(what: string): never {
  return fail({
    code: "secret-in-package",
    message: `The package would hold ${what}. Nothing was written.`,
    fix: "Take it out of the code, the manifest and the resources, and read it from a variable.",
  });
}
