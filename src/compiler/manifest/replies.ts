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

const path = z.string().min(1).optional();

export const Paging = z
  .union([
    z.literal(false),
    z.strictObject({
      by: z.enum(["page", "offset", "cursor", "link"]).optional(),
      argument: path.describe("The argument that takes the page number, offset or cursor."),
      first: z.int().min(0).optional().describe("The first page's number or first item's offset."),
      sizeArgument: path.describe("The argument that takes the size of a page."),
      size: z.int().min(1).optional().describe("The size to ask for with allPages."),
      items: z.string().optional().describe('The dotted path of the list, or "" for the reply.'),
      next: path.describe("The next cursor or URL: a dotted path, header.<name> or last.<field>."),
      total: path.describe("The number of items on all pages: a dotted path or header.<name>."),
      more: path.describe("Whether another page follows: a dotted path or header.<name>."),
    }),
  ])
  .describe("Corrects the paging that was detected. With false, one reply is the whole list.");
