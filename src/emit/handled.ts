import type { ObjectSchema } from "../api/schema/schema.js";
import type {
  BoundOperation,
  CapabilityPlan,
  HandlerPlan,
  Section,
  ToolPlan,
} from "../plan/server.js";
import { Code, CodeFile, docComment, quote } from "./code.js";
import { expanded, operationLiteral } from "./operation.js";
import type { Output } from "./output.js";
import { capabilityModule, RUNTIME } from "./paths.js";
import type { SchemaEmitter } from "./schema/emitter.js";
import { toolConstant } from "./tools.js";

const HANDLER_TYPES = {
  tools: "ToolHandler",
  resources: "ResourceHandler",
  prompts: "PromptHandler",
};

export function emitHandlerTool(
  tool: ToolPlan,
  handler: HandlerPlan,
  schemas: SchemaEmitter,
  output: Output,
): void {
  const file = new CodeFile(capabilityModule("tools", tool));
  const members = { ...handledMembers("tools", tool, handler, file, schemas), select: tool.select };
  const type = file.useType("HandlerTool", RUNTIME.generated);
  file.add(`export const ${toolConstant(tool)}: ${type} = ${expanded(file.literal(members))};`);
  output.code(file);
}

/** Declares the types that the user's handler is written against, and returns the runtime's data for it. */
export function handledMembers(
  section: Section,
  capability: CapabilityPlan,
  handler: HandlerPlan,
  file: CodeFile,
  schemas: SchemaEmitter,
): object {
  const { operation } = capability;
  // With no arguments left, a handler that still reads one must fail the type check.
  const argumentsType = (input: ObjectSchema): string =>
    input.properties.length === 0 && !input.additional
      ? "Record<never, never>"
      : schemas.type(input, "request", file);
  const call = (each: BoundOperation): string => {
    const reply = each.reply ? `, ${schemas.type(each.reply, "reply", file)}` : "";
    return `${file.useType("Call", RUNTIME.index)}<${argumentsType(each.input)}${reply}>`;
  };
  const calls = handler.uses.map(
    (each) => `${docComment(each.source.summary)}${quote(each.source.route)}: ${call(each)};\n`,
  );

  file.add(`export type Input = ${argumentsType(afterDefaults(capability))};`);
  if (section === "tools")
    file.add(
      `export type Output = ${handler.output ? schemas.type(handler.output, "reply", file) : "unknown"};`,
    );
  if (calls.length > 0) file.add(`export type Api = {\n${calls.join("")}};`);
  if (operation) file.add(`export type Upstream = ${call(operation)};`);
  const parameters = [
    "Input",
    ...(section === "tools" ? ["Output"] : []),
    ...(calls.length > 0 ? ["Api"] : operation ? ["Record<never, never>"] : []),
    ...(operation ? ["Upstream"] : []),
  ];
  file.add(
    `export type Handler = ${file.useType(HANDLER_TYPES[section], RUNTIME.index)}<${parameters.join(", ")}>;`,
  );

  const uses = handler.uses.map(
    (each) => [each.source.route, new Code(operationLiteral(each, file, schemas))] as const,
  );
  const own = capability.input.properties
    .map(({ name }) => name)
    .filter((name) => isOwn(capability, name));
  return {
    input: inputThunk(capability, file, schemas),
    handler: new Code(`() => import(${quote(file.specifier(handler.file))})`),
    operation: operation && new Code(operationLiteral(operation, file, schemas)),
    ownArguments: operation && own.length > 0 ? own : undefined,
    uses: uses.length > 0 ? Object.fromEntries(uses) : undefined,
    timeoutMs: handler.timeoutMs,
  };
}

/** The capability's Zod. Defaults from the manifest's `input` are applied; a spec's never are. */
export function inputThunk(
  capability: CapabilityPlan,
  file: CodeFile,
  schemas: SchemaEmitter,
): Code {
  const properties = capability.input.properties.map((property) =>
    isOwn(capability, property.name)
      ? property
      : { ...property, schema: { ...property.schema, default: undefined } },
  );
  return new Code(
    `() => ${schemas.input({ ...capability.input, properties }, file, { defaults: true })}`,
  );
}

function afterDefaults(capability: CapabilityPlan): ObjectSchema {
  const properties = capability.input.properties.map((property) =>
    isOwn(capability, property.name) && property.schema.default !== undefined
      ? { ...property, required: true }
      : property,
  );
  return { ...capability.input, properties };
}

/** Whether an argument comes from the manifest's `input`, and not from the operation. */
export function isOwn({ operation }: CapabilityPlan, argument: string): boolean {
  return !operation || !Object.hasOwn(operation.origins, argument);
}
