import type { Handled, HandlerTool, JsonSchema, ToolListing } from "../../../contract/catalog.js";
import { advertise } from "../../schema/advertise.js";
import { NO_INPUT, written } from "../../schema/written.js";
import type { AnyCodeTool } from "../definition.js";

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
  const { name, title, description, readOnly = false, destructive, idempotent } = tool;
  return {
    definition: {
      name,
      title,
      description,
      inputSchema: advertise((await written(tool.input ?? NO_INPUT)).jsonSchema("input")),
      outputSchema: tool.output && (await advertiseOutput(tool.output)),
      annotations: {
        readOnlyHint: readOnly,
        destructiveHint: destructive,
        idempotentHint: idempotent,
      },
    },
    confirm: tool.confirm ?? destructive,
    tags: tool.tags,
    scopes: tool.scopes,
    allowBinary: tool.allowBinary,
    allowMasks: tool.allowMasks,
    reveal: tool.reveal,
    keywords: tool.keywords,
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
