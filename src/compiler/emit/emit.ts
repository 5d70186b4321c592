import { hasSignIn } from "../../wire/apis.js";
import { readdirSync, readFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { RUNTIME_FOLDER } from "../../conventions/runtime-package.js";
import { PACKAGE_ROOT } from "../../version.js";
import type { CodeDefinition } from "../manifest/in-code/syntax.js";
import { editorSchema, EDITOR_SCHEMA } from "../manifest/manifest.js";
import { type Server, type PromptPlan, type ResourcePlan, runsCode } from "../plan/server.js";
import { emitCatalog, emitEntryPoints } from "./catalog.js";
import { Code, CodeFile, quote } from "./code.js";
import { emitCodeApi, emitHandlerTool, handledMembers, inputThunk } from "./handled.js";
import { expanded, operationLiteral } from "./operation.js";
import { type FileMap, Formatter, Output } from "./output.js";
import { emitOverview } from "./overview.js";
import { capabilityModule, RUNTIME } from "./paths.js";
import { Sampler } from "./samples/sampler.js";
import { SchemaEmitter } from "./schema/emitter.js";
import { emitMock } from "./tests/mock.js";
import { emitTests } from "./tests/suites.js";
import { emitToolGroup, groupTools, replyTypeNames } from "./tools.js";
import { emitUserHandlers } from "./user-handlers.js";

/** Names that generated modules import or declare beside the schemas. */
const OWN_TYPES =
  "Api Call Handler HandlerTool Input Operation Output PromptHandler PromptSource Record ResourceHandler ResourceSource Tool ToolHandler Upstream";

/**
 * Every file that follows the manifest, and the write-once files of its handlers. `imported` has the
 * generated modules that the user's own code imports.
 */
export async function emitServer(
  server: Server,
  inCode: CodeDefinition[] = [],
  imported: ReadonlySet<string> = new Set(),
): Promise<FileMap> {
  await Formatter.load();
  const output = new Output();
  const schemas = new SchemaEmitter(server.schemas, {
    reserved: [
      ...OWN_TYPES.split(" "),
      ...(server.code ? ["Route", "Uses", "Pick"] : []),
      ...replyTypeNames(server.tools),
    ],
  });
  const sampler = new Sampler(server.schemas, { ...server.api, apis: server.apis });
  const groups = groupTools(server.tools);

  for (const group of groups) emitToolGroup(group, schemas, output, imported);
  for (const tool of server.tools)
    if (tool.handler) emitHandlerTool(tool, tool.handler, schemas, output);
  for (const resource of server.resources) emitResource(resource, schemas, output);
  for (const prompt of server.prompts) emitPrompt(prompt, schemas, output);
  if (server.code?.handler) emitCodeApi(server.code.handler, schemas, output);
  for (const file of schemas.files(imported)) output.code(file);
  emitCatalog(server, groups, output);
  emitEntryPoints(output);

  emitTests(server, groups, sampler, output);
  emitMock(server, groups, sampler, output);
  emitUserHandlers(server, sampler, output);
  emitOverview(server, inCode, output);
  output.json(EDITOR_SCHEMA, editorSchema());
  emitRuntime(server, output);
  return output.files();
}

function emitResource(resource: ResourcePlan, schemas: SchemaEmitter, output: Output): void {
  const file = new CodeFile(capabilityModule("resources", resource));
  const { handler, operation, text } = resource;
  const members = handler
    ? handledMembers("resources", resource, handler, file, schemas)
    : {
        text,
        file: resource.file,
        operation: operation && new Code(operationLiteral(operation, file, schemas)),
      };
  addSource(file, "ResourceSource", members, output);
}

function emitPrompt(prompt: PromptPlan, schemas: SchemaEmitter, output: Output): void {
  const file = new CodeFile(capabilityModule("prompts", prompt));
  const { handler, operation, messages, embed } = prompt;
  const members = handler
    ? handledMembers("prompts", prompt, handler, file, schemas)
    : {
        input: inputThunk(prompt, file, schemas),
        operation: operation && new Code(operationLiteral(operation, file, schemas)),
        operationArguments: operation && Object.keys(operation.origins),
        messages,
      };
  addSource(
    file,
    "PromptSource",
    { ...members, embed: embed.length > 0 ? embed : undefined },
    output,
  );
}

function addSource(file: CodeFile, type: string, members: object, output: Output): void {
  file.add(
    `export const source: ${file.useType(type, RUNTIME.generated)} = ${expanded(file.literal(members))};`,
  );
  output.code(file);
}

const PREBUILT = join(PACKAGE_ROOT, "dist", "vendor");

/** The paths that users' own code imports. */
const RE_EXPORTS = {
  "src/runtime/index.ts": [RUNTIME.index, RUNTIME.mount],
  "src/runtime/testing/index.ts": [RUNTIME.testing],
};

/** Copies the package that `npm run build` has prebuilt. The sandbox and sign-in are large, so only on need. */
function emitRuntime(server: Server, output: Output): void {
  for (const entry of readdirSync(PREBUILT, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const source = join(entry.parentPath, entry.name);
    const path = relative(PREBUILT, source).replaceAll(sep, "/");
    if (path.startsWith("sandbox/") && !runsCode(server)) continue;
    if (path.startsWith("sign-in.") && !hasSignIn(server)) continue;
    output.text(`${RUNTIME_FOLDER}/${path}`, readFileSync(source));
  }
  output.text(`${RUNTIME_FOLDER}/.gitattributes`, "* linguist-generated gitlab-generated\n");
  for (const [path, targets] of Object.entries(RE_EXPORTS)) {
    const file = new CodeFile(path);
    file.add(targets.map((target) => `export * from ${quote(file.specifier(target))};`).join("\n"));
    output.code(file);
  }
}
