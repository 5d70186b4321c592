import * as z from "zod";
import type { HandlerTool, JsonSchema, ToolListing } from "../../../contract/catalog.js";
import type { AnyCodeTool } from "../definition.js";
import { advertiseZod } from "../../schema/advertise.js";

/** `z.object` would drop a mistyped argument in silence. */
function inputOf({ input = z.object({}) }: AnyCodeTool): z.ZodType {
  return input instanceof z.ZodObject && !input.def.catchall ? input.strict() : input;
}

/** Open to further keys, so that a result can carry notes such as `_truncated`. */
function advertiseOutput(output: z.ZodType): JsonSchema {
  const {
    $schema: _dialect,
    additionalProperties: _closed,
    ...schema
  } = z.toJSONSchema(output, { unrepresentable: "any" });
  return schema;
}

export function toListing(tool: AnyCodeTool): ToolListing {
  const { name, title, description, readOnly = false, destructive, idempotent } = tool;
  return {
    definition: {
      name,
      title,
      description,
      inputSchema: advertiseZod(inputOf(tool)),
      outputSchema: tool.output && advertiseOutput(tool.output),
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
    keywords: tool.keywords,
  };
}

export function toHandlerTool(tool: AnyCodeTool): HandlerTool {
  return {
    input: () => inputOf(tool),
    handler: async () => ({ default: tool.handler }),
    timeoutMs: tool.timeoutMs,
  };
}
