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
  const call = (each: BoundOperation): string => callType(each, file, schemas);

  file.add(`export type Input = ${argumentsType(afterDefaults(capability), file, schemas)};`);
  if (section === "tools")
    file.add(
      `export type Output = ${handler.output ? schemas.type(handler.output, "reply", file) : "unknown"};`,
    );
  const hasUses = handler.uses.length > 0;
  if (hasUses) file.add(apiType(handler, file, schemas));
  if (operation) file.add(`export type Upstream = ${call(operation)};`);
  const parameters = [
    "Input",
    ...(section === "tools" ? ["Output"] : []),
    ...(hasUses ? ["Api"] : operation ? ["Record<never, never>"] : []),
    ...(operation ? ["Upstream"] : []),
  ];
  file.add(
    `export type Handler = ${file.useType(HANDLER_TYPES[section], RUNTIME.index)}<${parameters.join(", ")}>;`,
  );

  const own = capability.input.properties
    .map(({ name }) => name)
    .filter((name) => isOwn(capability, name));
  return {
    input: inputThunk(capability, file, schemas),
    handler: new Code(`() => import(${quote(file.specifier(handler.file))})`),
    operation: operation && new Code(operationLiteral(operation, file, schemas)),
    ownArguments: operation && own.length > 0 ? own : undefined,
    uses: hasUses ? operationsOf(handler, file, schemas) : undefined,
    timeoutMs: handler.timeoutMs,
  };
}

/** `src/generated/api.ts`, from which code takes the operations that it calls. */
export function emitCodeApi(handler: HandlerPlan, schemas: SchemaEmitter, output: Output): void {
  const file = new CodeFile("src/generated/api.ts");
  const all = `Record<keyof Api, ${file.useType("Operation", RUNTIME.generated)}>`;
  file.add(apiType(handler, file, schemas));
  file.add(`const all: ${all} = ${expanded(file.literal(operationsOf(handler, file, schemas)))};`);
  file.add(`/** For \`uses\` in defineTool, defineResource and definePrompt. The handler's \`api\` then has these. */
export function operations<Route extends keyof Api>(...routes: Route[]): ${file.useType("Uses", RUNTIME.index)}<Pick<Api, Route>> {
return { operations: Object.fromEntries(routes.map((route) => [route, all[route]])) };
}`);
  output.code(file);
}

function apiType({ uses }: HandlerPlan, file: CodeFile, schemas: SchemaEmitter): string {
  const calls = uses.map(
    (each) =>
      `${docComment(each.source.summary)}${quote(each.source.route)}: ${callType(each, file, schemas)};\n`,
  );
  return `export type Api = {\n${calls.join("")}};`;
}

function callType(
  { input, reply }: BoundOperation,
  file: CodeFile,
  schemas: SchemaEmitter,
): string {
  const gives = reply ? `, ${schemas.type(reply, "reply", file)}` : "";
  return `${file.useType("Call", RUNTIME.index)}<${argumentsType(input, file, schemas)}${gives}>`;
}

/** With no arguments left, a handler that still reads one must fail the type check. */
function argumentsType(input: ObjectSchema, file: CodeFile, schemas: SchemaEmitter): string {
  return input.properties.length === 0 && !input.additional
    ? "Record<never, never>"
    : schemas.type(input, "request", file);
}

function operationsOf({ uses }: HandlerPlan, file: CodeFile, schemas: SchemaEmitter): object {
  return Object.fromEntries(
    uses.map((each) => [each.source.route, new Code(operationLiteral(each, file, schemas))]),
  );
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
