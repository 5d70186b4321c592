import type { PromptPlan, ResourcePlan } from "../plan/server.js";
import { Code, CodeFile } from "./code.js";
import { handledMembers, inputThunk } from "./handled.js";
import { expanded, operationLiteral } from "./operation.js";
import type { Output } from "./output.js";
import { capabilityModule, RUNTIME } from "./paths.js";
import type { SchemaEmitter } from "./schema/emitter.js";

export function emitResource(resource: ResourcePlan, schemas: SchemaEmitter, output: Output): void {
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

export function emitPrompt(prompt: PromptPlan, schemas: SchemaEmitter, output: Output): void {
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
