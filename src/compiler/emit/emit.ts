import { editorSchema } from "../manifest/editor-schema.js";
import { EDITOR_SCHEMA } from "../manifest/manifest.js";
import { Sampler } from "./samples/sampler.js";
import type { CodeDefinition } from "../manifest/in-code/definition.js";
import type { Server } from "../plan/server.js";
import { emitCatalog, emitEntryPoints } from "./catalog.js";
import type { FileMap } from "./file-map.js";
import { Formatter } from "./formatter.js";
import { emitCodeApi, emitHandlerTool } from "./handled.js";
import { Output } from "./output.js";
import { emitOverview } from "./overview.js";
import { emitRuntime } from "./runtime.js";
import { SchemaEmitter } from "./schema/emitter.js";
import { emitPrompt, emitResource } from "./sources.js";
import { emitMock } from "./tests/mock.js";
import { emitTests } from "./tests/suites.js";
import { emitToolGroup, groupTools, replyTypeNames } from "./tools.js";
import { emitUserHandlers } from "./user-handlers.js";

/** Names that generated modules import or declare beside the schemas. */
const OWN_TYPES =
  "Api Call Handler HandlerTool Input LosslessNumber Operation Output PromptHandler PromptSource Record ResourceHandler ResourceSource Tool ToolHandler Upstream";

/** Every file that follows the manifest, and the write-once files of its handlers. */
export async function emitServer(server: Server, inCode: CodeDefinition[] = []): Promise<FileMap> {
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

  for (const group of groups) emitToolGroup(group, schemas, output);
  for (const tool of server.tools)
    if (tool.handler) emitHandlerTool(tool, tool.handler, schemas, output);
  for (const resource of server.resources) emitResource(resource, schemas, output);
  for (const prompt of server.prompts) emitPrompt(prompt, schemas, output);
  if (server.code?.handler) emitCodeApi(server.code.handler, schemas, output);
  for (const file of schemas.files()) output.code(file);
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
