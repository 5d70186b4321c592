import * as z from "zod";
import { Timeout } from "./api-section.js";

export const Stream = z
  .union([
    z.literal(false),
    z.strictObject({
      format: z.enum(["sse", "ndjson"]).optional().describe("For a stream that is mislabelled."),
      waitMs: Timeout.optional().describe("How long to read. By default, until the timeout."),
      maxEvents: z.int().min(1).optional(),
    }),
  ])
  .describe("Limits the reading of a stream of events. With false, it is read whole, as text.");

const states = z.array(z.union([z.string(), z.number(), z.boolean()])).min(1);

export const Poll = z
  .union([
    z.boolean(),
    z.strictObject({
      url: z.string().optional().describe("The dotted path of the status address in the body."),
      state: z.string().optional().describe("The dotted path of the state in a status reply."),
      done: states.optional(),
      failed: states.optional(),
      intervalMs: Timeout.optional(),
    }),
  ])
  .describe("Corrects how the job of a 202 is waited for. With false, it is not.");

export const Decode = z
  .union([z.literal(false), z.record(z.string(), z.enum(["base64"]))])
  .describe("Corrects which fields of the reply are decoded to plain text. With false, none is.");
