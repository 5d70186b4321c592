import * as z from "zod";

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
