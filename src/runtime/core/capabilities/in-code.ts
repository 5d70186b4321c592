import * as z from "zod";
import { SettingsError } from "../../../base/errors.js";
import { uriVariables } from "../../../base/uri-template.js";
import type {
  Catalog,
  JsonSchema,
  Prompt,
  Resource,
  TextArgument,
  Handled,
  HandlerTool,
  ToolListing,
} from "../../../contract/catalog.js";
import { defaultEffect } from "../../../wire/apis.js";
import { advertise } from "../../schema/advertise.js";
import { NO_INPUT, written } from "../../schema/written.js";
import type {
  AnyCodePrompt,
  AnyCodeResource,
  ServerDefinition,
  AnyCodeTool,
} from "../definition.js";

/** The catalog's resources and prompts, with those that are defined in code. */
export async function withCode({
  catalog,
  resources = [],
  prompts = [],
}: ServerDefinition): Promise<Pick<Catalog, "resources" | "prompts">> {
  const all = {
    resources: [...(catalog.resources ?? []), ...(await Promise.all(resources.map(toResource)))],
    prompts: [...(catalog.prompts ?? []), ...(await Promise.all(prompts.map(toPrompt)))],
  };
  refuseTwins(
    "resources have the URI",
    all.resources.map(({ uri }) => uri),
  );
  refuseTwins(
    "prompts are named",
    all.prompts.map(({ name }) => name),
  );
  return all;
}

function refuseTwins(what: string, keys: string[]): void {
  const twin = keys.find((key, index) => keys.indexOf(key) < index);
  if (twin !== undefined)
    throw new SettingsError(`Two ${what} ${twin}. Change the one in src/server.ts.`);
}

async function toResource(resource: AnyCodeResource): Promise<Resource> {
  const { uri, mimeType, list, input = variablesOf(uri) } = resource;
  return {
    ...(await common({ ...resource, input })),
    uri,
    mimeType,
    list: list && (await toHandled(resource, (_input, context) => list(context))),
  };
}

function toPrompt(prompt: AnyCodePrompt): Promise<Prompt> {
  return common(prompt);
}

/** With no schema, each variable of a URI is text, and those of its query are optional. */
function variablesOf(uri: string): z.ZodType {
  const variables = uriVariables(uri).map(({ name, inQuery }) => [
    name,
    inQuery ? z.string().optional() : z.string(),
  ]);
  return z.object(Object.fromEntries(variables) as z.ZodRawShape);
}

async function common(given: AnyCodePrompt): Promise<Prompt & Pick<Resource, "load">> {
  const { handler, input = NO_INPUT, uses, timeoutMs: _timeout, complete = {}, ...listed } = given;
  const source = await toHandled(given, handler);
  const { properties = {}, required = [] } = (await written(input)).jsonSchema("input") as {
    properties?: Record<string, JsonSchema>;
    required?: string[];
  };
  const args = Object.entries(properties).map(async ([key, schema]): Promise<TextArgument> => {
    const completer = Object.hasOwn(complete, key) ? complete[key] : undefined;
    return {
      ...textArgument(key, schema),
      required: required.includes(key),
      complete: completer && (await toHandled(given, completer)),
    };
  });
  const writes = Object.values(uses?.operations ?? {}).some(
    ({ effect, method }) => (effect ?? defaultEffect(method)) !== "read",
  );
  return { ...listed, writes, arguments: await Promise.all(args), load: async () => ({ source }) };
}

function textArgument(name: string, schema: JsonSchema): TextArgument {
  const list = schema.type === "array";
  const { type, enum: values } = (list ? (schema.items ?? {}) : schema) as JsonSchema;
  return {
    name,
    description: schema.description as string | undefined,
    type:
      type === "integer" || type === "number" ? "number" : type === "boolean" ? type : undefined,
    list,
    values: Array.isArray(values) ? values.map(String) : undefined,
  };
}

type InCode = Pick<AnyCodeTool, "input" | "uses" | "timeoutMs">;
type Run = Awaited<ReturnType<Handled["handler"]>>["default"];

/** Open to further keys, so that a result can carry notes such as `_truncated`. */
async function advertiseOutput(output: object): Promise<JsonSchema> {
  const {
    $schema: _dialect,
    additionalProperties: _closed,
    ...schema
  } = (await written(output)).jsonSchema("output");
  return schema;
}

export async function toListing(tool: AnyCodeTool): Promise<ToolListing> {
  const { name, title, description, readOnly = false, destructive, idempotent, ...settings } = tool;
  const { input = NO_INPUT, output, handler: _handler, uses: _uses, ...listed } = settings;
  return {
    ...listed,
    definition: {
      name,
      title,
      description,
      inputSchema: advertise((await written(input)).jsonSchema("input")),
      outputSchema: output && (await advertiseOutput(output)),
      annotations: {
        readOnlyHint: readOnly,
        destructiveHint: destructive,
        idempotentHint: idempotent,
      },
    },
    confirm: tool.confirm ?? destructive,
  };
}

/** A function in code, as a handler that has its definition's input, operations and deadline. */
export async function toHandled(
  { input, uses, timeoutMs }: InCode,
  run: Run,
): Promise<HandlerTool> {
  const { zod } = await written(input ?? NO_INPUT);
  return {
    input: () => zod,
    handler: async () => ({ default: run }),
    uses: uses?.operations,
    timeoutMs,
  };
}
