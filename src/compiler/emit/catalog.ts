import { ENTRY_KEYS, SERVER_KEYS, valuesOf } from "../../base/manifest-keys.js";
import { hasSignIn } from "../../wire/apis.js";
import { runsCode, type PromptPlan, type ResourcePlan, type Server } from "../plan/server.js";
import { Code, CodeFile, quote } from "./code.js";
import type { Output } from "./output.js";
import { capabilityModule, CATALOG, listingModule, RUNTIME, toolsModule } from "./paths.js";
import type { PlannedGroup } from "./tools.js";

/** The index of the server. It is all that loads at start. */
export function emitCatalog(server: Server, groups: PlannedGroup[], output: Output): void {
  const file = new CodeFile(CATALOG);
  const load = (path: string, options = ""): Code =>
    new Code(`() => import(${quote(file.specifier(path))}${options})`);
  const listed = (entry: ResourcePlan | PromptPlan): object => ({
    name: entry.name,
    title: entry.title,
    description: entry.description,
    arguments: nonEmpty(entry.arguments),
    tags: entry.tags,
    ...valuesOf(ENTRY_KEYS, entry),
    writes: entry.writes,
  });

  const catalog = {
    name: server.name,
    version: server.version,
    instructions: server.instructions,
    about: server.about,
    api: server.api,
    apis: server.apis,
    redact: server.redact,
    toolMode: server.toolMode,
    builtins: server.builtins,
    ...valuesOf(SERVER_KEYS, server),
    sandbox: runsCode(server) ? load(RUNTIME.sandbox) : undefined,
    signIn: hasSignIn(server) ? load(RUNTIME.signIn) : undefined,
    pinned: nonEmpty(server.tools.filter(({ pinned }) => pinned).map(({ name }) => name)),
    groups: groups.map((group) => ({
      tag: group.tag,
      names: group.tools.map(({ name }) => name),
      listings: load(listingModule(group.file), ', { with: { type: "json" } }'),
      load: load(toolsModule(group.file)),
    })),
    resources: nonEmpty(
      server.resources.map((resource) => ({
        ...listed(resource),
        uri: resource.uri,
        mimeType: resource.mimeType,
        load: load(capabilityModule("resources", resource)),
      })),
    ),
    prompts: nonEmpty(
      server.prompts.map((prompt) => ({
        ...listed(prompt),
        load: load(capabilityModule("prompts", prompt)),
      })),
    ),
    files: nonEmpty([...new Set(server.resources.flatMap((resource) => resource.file ?? []))]),
  };
  file.add(
    `export const catalog: ${file.useType("Catalog", RUNTIME.generated)} = ${file.literal(catalog)};`,
  );
  output.code(file);
}

/** What `npm start`, `npm run build` and `npm run dev` run. */
export function emitEntryPoints(output: Output): void {
  const main = new CodeFile("src/generated/main.ts");
  main.add(
    `await ${main.use("serve", RUNTIME.node)}(() => import(${quote(main.specifier("src/server.ts"))}));`,
  );
  output.code(main);

  const build = new CodeFile("src/generated/build.ts");
  build.add(
    `await ${build.use("buildServer", RUNTIME.tooling)}(${build.use("catalog", CATALOG)}, process.cwd());`,
  );
  output.code(build);

  const dev = new CodeFile("src/generated/dev.ts");
  dev.add(`${dev.use("develop", RUNTIME.tooling)}(process.cwd());`);
  output.code(dev);
}

function nonEmpty<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}
