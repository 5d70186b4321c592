import fc from "fast-check";
import { describe, expect, it } from "vitest";
import type { ToolListing } from "../../../../src/contract/catalog.js";
import { indexTools, openIndex } from "../../../../src/runtime/features/search/ranking/index.js";

const createSearchIndex = (listings: ToolListing[], synonyms?: string[][]) =>
  openIndex(indexTools(listings), synonyms);

function tool(
  name: string,
  route: string | undefined,
  description: string,
  { properties = {}, keywords }: { properties?: object; keywords?: string[] } = {},
): ToolListing {
  const annotations = { readOnlyHint: route?.startsWith("GET") ?? false };
  const inputSchema = { type: "object", properties };
  return { definition: { name, description, inputSchema, annotations }, route, keywords };
}

const index = createSearchIndex([
  tool(
    "list_ticket_export_schedules",
    "GET /tickets/exports/schedules",
    "List ticket export schedules",
  ),
  tool(
    "update_ticket_comment",
    "PATCH /tickets/{id}/comments/{comment}",
    "Update a ticket comment",
  ),
  tool("delete_ticket", "DELETE /tickets/{id}", "Delete a ticket"),
  tool("list_tickets", "GET /tickets", "List tickets", {
    properties: { state: { enum: ["open", "closed"] } },
  }),
  tool("create_ticket", "POST /tickets", "Create a ticket"),
  tool("update_ticket", "PATCH /tickets/{id}", "Update a ticket", {
    properties: { title: {}, state: { anyOf: [{ enum: ["open", "closed"] }, { type: "null" }] } },
  }),
  tool("add_assignees", "POST /tickets/{id}/assignees", "Add assignees to a ticket"),
  tool("remove_assignees", "DELETE /tickets/{id}/assignees", "Remove assignees from a ticket"),
  tool("enable_alert", "PUT /alerts/{id}/enable", "Enable an alert"),
  tool("disable_alert", "PUT /alerts/{id}/disable", "Disable an alert"),
  tool("list_invoices", "GET /invoiceHistory", "GET /invoiceHistory"),
  tool("find_policies", "POST /bd/page", "分页查询保单"),
  tool("end_policy", "POST /bd/tb", "退保"),
  tool("add_order", "POST /dd/save", "新增订单"),
  tool("check_drug", undefined, "判断药品是否在集采目录内", { keywords: ["formulary", "甲乙类"] }),
  tool("legacy_search", "GET /v1/articles", "Search articles\n\nDeprecated."),
  tool("search_articles", "GET /v2/articles", "Search articles"),
]);

const search = (query: string): string[] => index.search(query, () => true);

describe("the best match", () => {
  it.each([
    ["is the basic operation", "tickets", "list_tickets"],
    ["follows the verb", "how do I get rid of a ticket?", "delete_ticket"],
    ["reads for a question", "which tickets are closed", "list_tickets"],
    ["may act through an argument's value", "close a ticket", "update_ticket"],
    ["may act through an argument's name", "rename a ticket", "update_ticket"],
    ["may use a synonym", "raise a bug", "create_ticket"],
    ["undoes for un-", "unassign a ticket", "remove_assignees"],
    ["allows a verb to be split", "turn the alarm off", "disable_alert"],
    ["allows a slip", "edit a tickt comment", "update_ticket_comment"],
    ["is found by the words of its path", "billing history", "list_invoices"],
    ["is found in Chinese", "帮我查一下这张保单", "find_policies"],
    ["is found by a Chinese trade word", "给客户下单", "add_order"],
    ["is found by Chinese that no dictionary has", "集采", "check_drug"],
    ["is found by a shared character", "订货", "add_order"],
    ["may be English for a Chinese query", "删除工单", "delete_ticket"],
    ["may be Chinese for an English query", "surrender my policy", "end_policy"],
    ["is found by a keyword", "formularies", "check_drug"],
    ["is found by a Chinese keyword", "是甲乙类吗", "check_drug"],
    ["is found in full-width letters", "ＴＩＣＫＥＴＳ", "list_tickets"],
    ["is not deprecated", "search articles", "search_articles"],
    ["is the tool that is named", "legacy_search", "legacy_search"],
    ["is the route that is given", "POST /bd/tb", "end_policy"],
  ])("%s", (_, query, name) => expect(search(query)[0]).toBe(name));
});

it("finds nothing for words that no tool has", () => {
  for (const query of ["zeppelin", "the of a", "?!", "__proto__ constructor"])
    expect(search(query)).toEqual([]);
});

it("leaves out what the caller may not use, and keeps the order", () => {
  const allowed = index.search("ticket", (name) => name !== "list_tickets");
  expect(allowed).toEqual(search("ticket").slice(1));
});

it("answers any text the same way each time", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary" }), (text) => {
      const found = search(`ticket ${text}`);
      expect(found).toContain("list_tickets");
      expect(search(`ticket ${text}`)).toEqual(found);
    }),
    { seed: 1, numRuns: 50 },
  );
});

describe("a request with several steps", () => {
  const filler = Array.from({ length: 30 }, (_, at) =>
    tool(`track_report_${at}`, `GET /reports/${at}/tracks`, `Count tracks, variant ${at}`),
  );
  const tools = [
    ...filler,
    {
      ...tool("add_track", "POST /playlists/{id}/tracks", "Add a track"),
      idsFrom: { id: ["browse_shelf"] },
    },
    tool("browse_shelf", "GET /shelf", "Browse the shelf"),
    tool("pause", "PUT /player/pause", "Pause playback"),
  ];

  it("includes the lookup that gives an id, unless the caller may not use it", () => {
    const { search } = createSearchIndex(tools);
    const query = 'add the track "Blue" to Sunday Mix';
    expect(search(query, () => true).slice(0, 10)).toContain("browse_shelf");
    expect(search(query, (name) => name !== "browse_shelf")).not.toContain("browse_shelf");
  });

  it("includes the best tool of each part", () => {
    const found = createSearchIndex(tools).search("count my tracks, then pause", () => true);
    expect(found.slice(0, 10)).toContain("pause");
  });

  it("takes a project's synonyms, in English and Chinese", () => {
    const { search } = createSearchIndex(tools, [["shelf", "crate wall", "碟架"]]);
    expect(search("my crate walls", () => true)[0]).toBe("browse_shelf");
    expect(search("看看碟架上有什么", () => true)[0]).toBe("browse_shelf");
    expect(createSearchIndex(tools).search("my crate walls", () => true)).toEqual([]);
  });

  it("ranks alike when the index was stored and then extended", () => {
    const stored = JSON.parse(JSON.stringify(indexTools(filler)));
    const extended = openIndex(indexTools(tools.slice(filler.length), stored));
    for (const query of ["add a track", "pause", "count tracks"])
      expect(extended.search(query, () => true)).toEqual(
        createSearchIndex(tools).search(query, () => true),
      );
  });
});
