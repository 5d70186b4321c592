import * as z from "zod";
import type { JsonSchema } from "../../contract/catalog.js";
import { SettingsError } from "../../base/errors.js";
import { memoize } from "../../base/lazy.js";

/** A schema that an author wrote, as the runtime needs it. */
export interface Written {
  zod: z.ZodType;
  jsonSchema: (io: "input" | "output") => JsonSchema;
}

/** Takes a schema of Zod 4 or Zod 3. An object refuses unknown keys, which it would drop in silence. */
export const written = memoize(async (schema: object): Promise<Written> => {
  if ("_zod" in schema) {
    const given = schema as z.ZodType;
    const zod = given instanceof z.ZodObject && !given.def.catchall ? given.strict() : given;
    return {
      zod,
      jsonSchema: (io) =>
        z.toJSONSchema(io === "input" ? zod : given, { io, unrepresentable: "any" }),
    };
  }
  if ("_def" in schema) return (await import("./zod3.js")).fromZod3(schema);
  throw new SettingsError(
    "A schema in src/server.ts is not one of Zod's. Wrap its fields in z.object().",
  );
});

export const NO_INPUT: object = z.object({});
