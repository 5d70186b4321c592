import * as z from "zod";
import type { ZodTypeAny } from "zod/v3";
import { zodToJsonSchema } from "zod-to-json-schema";
import type { JsonSchema } from "../../contract/catalog.js";

/** Zod 3 does the checking, and its issues are passed on as Zod 4's. */
export function fromZod3(schema: object): {
  zod: z.ZodType;
  jsonSchema: (io: "input" | "output") => JsonSchema;
} {
  const given = schema as ZodTypeAny & { strict?: () => ZodTypeAny };
  const { unknownKeys } = given._def as { unknownKeys?: string };
  const strict = (unknownKeys === "strip" && given.strict?.()) || given;
  const zod = z.unknown().transform((value, context): unknown => {
    const result = strict.safeParse(value);
    for (const { message, path } of result.error?.issues ?? [])
      context.addIssue({ code: "custom", message, path });
    return result.data;
  });
  return {
    zod,
    jsonSchema: (io) =>
      zodToJsonSchema(io === "input" ? strict : given, {
        pipeStrategy: io,
        effectStrategy: io === "input" ? io : "any",
      }),
  };
}
