import { fromJsonSchema } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../../contract/catalog.js";
import { ToolError } from "../../contract/errors.js";
import { memoize } from "../../contract/lazy.js";

const validatorOf = memoize((schema: JsonSchema) => fromJsonSchema(schema)["~standard"]);

/**
 * Clients throw away a result that breaks the tool's `outputSchema`, though the work was done.
 * Such a value is moved whole under a key that the schema does not describe.
 */
export async function conform(
  object: Record<string, unknown>,
  schema: JsonSchema,
): Promise<Record<string, unknown>> {
  const { validate } = validatorOf(schema);
  const { issues } = await validate(object);
  if (!issues) return object;
  const moved = { _note: "The reply does not match this tool's outputSchema.", _reply: object };
  if (!(await validate(moved)).issues) return moved;
  throw new ToolError(
    "INTERNAL",
    `The tool ran, but its result does not match its outputSchema: ${issues[0]?.message}`,
    {
      hint: "Do not repeat a call that changes data. The handler or its declared output needs correcting.",
      details: { result: object },
    },
  );
}
