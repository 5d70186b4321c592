import { describe, expect, it } from "vitest";
import { formatDiagnostics } from "../../../src/compiler/diagnostics/format.js";
import { planApiSettings } from "../../../src/compiler/plan/api-settings.js";
import { layOutRequest } from "../../../src/wire/request/request.js";
import { apiOf, errorsOf, json, object, planOf, text } from "../../support/specs.js";
import { draftEntry } from "../../../src/compiler/plan/assign.js";
import { DIALECTS } from "../../../src/commands/project/frameworks.js";

const query = (name: string) => ({ name, in: "query", schema: text });
const reply = { 200: json(object({ status: text, insured: object({ name: text }) })) };
const api = apiOf({
  "GET /claims/{id}": { operationId: "getClaim", parameters: [query("asOf")], responses: reply },
  "POST /claims/{id}": {
    summary: "Add a person",
    requestBody: json(object({ id: text, insured: object({ name: text, kind: text }, ["kind"]) })),
  },
  "GET /search": {
    parameters: [
      query("$filter"),
      query("page[size]"),
      query("姓名"),
      query("date<"),
      query("date>"),
    ],
  },
});

describe("a manifest that does not fit", () => {
  it("has all its errors reported at once, each at its place", () => {
    const plan = planOf(
      `tools:
  a: GET /claim/{id}
  b: { operation: "GET /claims/{id}", pined: true, args: { asof: { description: x } } }
  BadName: getClaim
resources:
  c: POST /claims/{id}
  d: { operation: getClaim, uri: "claim://all" }
  e: { file: data/gone.md, uri: "doc://e" }
  f: { text: x, uri: "doc://e" }
  g: { file: ../secret }
prompts:
  h: { template: "{{nme}}", input: { name: {} }, embed: ["doc://z"] }
`,
      api,
    );
    expect(errorsOf(plan)).toEqual([
      "6:39 unknown-key",
      "5:3 unknown-operation",
      "6:60 unknown-argument",
      "7:3 invalid-name",
      "9:3 write-as-resource",
      "10:29 uri-missing-parameter",
      "11:8 missing-file",
      "12:17 duplicate-uri",
      "13:8 file-outside-project",
      "15:8 undefined-variable",
      "15:58 unknown-resource",
    ]);
    const printed = formatDiagnostics(plan.diagnostics);
    for (const meant of ["GET /claims/{id}", "pinned", "asOf", "bad_name", "name"])
      expect(printed).toContain(`Did you mean "${meant}"?`);
  });

  it("lets only a path value keep its slashes", () => {
    const planFor = (name: string) =>
      planOf(`tools:\n  a: { operation: getClaim, args: { ${name}: { segments: true } } }`, api);
    const { data } = planFor("id").server!.tools[0]!.operation!;
    expect(layOutRequest(data, { id: "2024/a b" }).url).toBe("/claims/2024/a%20b");
    expect(errorsOf(planFor("asOf"))).toEqual([expect.stringContaining("invalid-override")]);
  });

  it("warns of an unknown select path, and of a skip that matches nothing", () => {
    const { diagnostics } = planOf(
      "tools:\n  a: { operation: getClaim, select: [status, insured.nam] }\nskip: [/serch]",
      api,
    );
    expect(diagnostics.map(({ severity, code }) => `${severity} ${code}`)).toEqual([
      "warning unknown-reply-field",
      "warning unused-skip",
    ]);
  });

  it("reads a select path as a call does", () => {
    const page = object({
      "@odata.count": text,
      items: { type: "array", items: object({ id: text, note: text }) },
    });
    const { diagnostics, server } = planOf(
      'tools:\n  a: { operation: GET /a, outputSchema: true, select: ["items[*].id", "@odata.count"] }',
      apiOf({ "GET /a": { responses: { 200: json(page) } } }),
    );
    expect(diagnostics).toEqual([]);
    const output = JSON.stringify(server.tools[0].listing.definition.outputSchema);
    expect(output).toMatch(/"@odata.count".*"items".*"id"/);
    expect(output).not.toContain("note");
  });

  it("finds the resource that a prompt embeds as a call does", () => {
    const { diagnostics } = planOf(
      `resources:
  a: { handler: true, uri: "doc://保单/{id}?kind=full&lang={lang}" }
prompts:
  b: { template: x, input: { id: {} }, embed: ["doc://%E4%BF%9D%E5%8D%95/{id}?lang=zh&kind=full"] }`,
      api,
    );
    expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  });

  it.each([
    ["{{#each data.items}}{{anything}} {{@index}} {{../id}}{{/each}}", []],
    ["{{#each data as |row|}}{{row.x}}{{else}}{{missing}}{{/each}}", ["undefined-variable"]],
    ["{{#with data}}{{@root.missing}}{{/with}}", ["undefined-variable"]],
    ["{{#if (eq id missing)}}x{{/if}}", ["undefined-variable"]],
    ["{{shout id}}", ["invalid-template"]],
    ["{{> partial}}", ["invalid-template"]],
    ["{{#if id}}", ["invalid-template"]],
  ])("checks the template %s", (template, codes) => {
    const plan = planOf(
      `prompts:\n  a: { operation: getClaim, template: ${JSON.stringify(template)} }`,
      api,
    );
    expect(errorsOf(plan).map((error) => error.split(" ")[1])).toEqual(codes);
  });

  it.each([
    ["{{#each rows}}{{code}} {{@root.tone}} {{../tone}} {{this}}{{/each}}", undefined],
    ["{{#each data.insured}}{{anything}}{{/each}}", undefined],
    ["{{#each rows}}{{tone}}{{/each}}", "write it as @root.tone"],
    ["{{#with data.insured}}{{id}}{{/with}}", "write it as @root.id"],
    ["{{#each rows as |row|}}{{#if tone2}}{{/if}}{{/each}}", 'undefined variable "tone2"'],
    ["{{#each rows as |row|}}{{row.cod}}{{/each}}", 'Did you mean "code"?'],
    ["{{#with data}}{{insured.nam}}{{/with}}", 'the reply is not known to have "nam"'],
  ])("follows names into the blocks of %s", (template, said) => {
    const rows = { type: "array", items: object({ code: text }) };
    const entry = { operation: "getClaim", input: { tone: text, rows }, template };
    const { diagnostics } = planOf(`prompts:\n  a: ${JSON.stringify(entry)}`, api);
    expect(diagnostics).toHaveLength(said ? 1 : 0);
    expect(formatDiagnostics(diagnostics)).toContain(said ?? "");
  });

  it("refuses an operationId that has moved since the last run", () => {
    const plan = planOf("tools:\n  a: getClaim", api, {
      tools: { a: { reference: "getClaim", route: "GET /search" } },
    });
    expect(plan.amendments).toMatchObject([{ kind: "rebound", route: "GET /search" }]);
  });
});

describe("arguments", () => {
  const origins = (body: string, previous?: Record<string, string>) => {
    const plan = planOf(
      `tools:\n  a: ${body}`,
      api,
      previous && { tools: { a: { origins: previous } } },
    );
    return plan.server.tools[0]?.operation?.origins ?? plan.amendments;
  };

  it("get an alias where hosts would refuse their name", () => {
    expect(origins("GET /search")).toEqual({
      filter: "query.$filter",
      page_size: "query.page[size]",
      query_field: "query.姓名",
      date_lt: "query.date<",
      date_gt: "query.date>",
    });
  });

  it("get an alias when they collide, which a draft writes down", () => {
    expect(origins("POST /claims/{id}")).toEqual({
      id: "path.id",
      body_id: "body.id",
      insured: "body.insured",
    });
    const post = api.operations.find(({ method }) => method === "POST")!;
    expect(draftEntry(post, api)).toEqual({
      operation: "POST /claims/{id}",
      args: { body_id: { from: "body.id" } },
    });
  });

  it("keep their name when a newcomer collides, which is an error until it is settled", () => {
    expect(origins("POST /claims/{id}", { id: "body.id" })).toMatchObject([
      { kind: "collision", alias: "path_id", from: "path.id" },
    ]);
    expect(origins("POST /claims/{id}", { id: "body.id", path_id: "path.id" })).toMatchObject({
      id: "body.id",
      path_id: "path.id",
    });
  });

  it("can be overridden below the top level", () => {
    const [tool] = planOf(
      `tools:\n  a:\n    operation: POST /claims/{id}\n    args: { insured.name: { description: Full name, maxLength: 9 }, insured.kind: { value: 01 } }`,
      api,
    ).server.tools;
    expect(tool?.listing.definition.inputSchema).toMatchObject({
      properties: {
        insured: {
          properties: { name: { maxLength: 9, description: expect.stringContaining("Full name") } },
        },
      },
    });
    expect(JSON.stringify(tool?.listing.definition)).not.toContain("kind");
    expect(tool?.operation?.data.body?.fixed).toEqual([{ path: ["insured", "kind"], value: "01" }]);
  });
});

it("lists what the manifest neither names nor skips", () => {
  const { unassigned } = planOf("tools:\n  a: { uses: [getClaim] }\nskip: [GET /**]", api);
  expect(unassigned.map(({ route }) => route)).toEqual(["POST /claims/{id}"]);
});

it("asks before a handler that can delete", () => {
  const plan = planOf("tools:\n  a: { uses: [DELETE /all] }", apiOf({ "DELETE /all": {} }));
  expect(plan.server.tools[0]?.listing).toMatchObject({
    confirm: true,
    definition: { annotations: { destructiveHint: true } },
  });
});

it("prefers the manifest's dates to the service's own, and those to a preset's", () => {
  const own = { ...api, dates: { format: "yyyy/MM/dd HH:mm" } };
  const datesOf = (from: typeof api, dates?: object) =>
    planApiSettings({ source: "s", envelope: "yudao", dates }, from, DIALECTS).dates;
  expect(datesOf(api)).toMatchObject({ format: "epoch-millis" });
  expect(datesOf(own)).toEqual(own.dates);
  expect(datesOf(own, { zone: "UTC" })).toEqual({ ...own.dates, zone: "UTC" });
});

it.each([
  ["tools: { a: { handler: false } }", "misplaced-key"],
  ["tools: { a: { envelope: ruoyi } }", "misplaced-key"],
  ["resources: { a: { text: x, input: { n: {} } } }", "misplaced-key"],
  ["prompts: { a: { template: x, timeoutMs: 5 } }", "misplaced-key"],
  ["resources: { a: { uri: 'x://{a}{b}' } }", "invalid-uri"],
  ["prompts: { a: { template: '{{#eq n 1}}x{{/eq}}', input: { n: {} } } }", "invalid-template"],
  ["prompts: { a: { template: '{{#if n 1}}x{{/if}}', input: { n: {} } } }", "invalid-template"],
  ["prompts: { a: { template: '{{../n}}', input: { n: {} } } }", "invalid-template"],
  [
    "redact: { everywhere: [id] }\nresources: { a: { file: data/here.md, mimeType: image/png } }",
    "binary-refused",
  ],
])("says so when %s would not do what it seems to", (body, code) => {
  expect(planOf(body, api).diagnostics).toMatchObject([{ code }]);
});

it("leaves no way to set a hidden argument by its own name", () => {
  const { tools } = planOf(
    `tools:
  a: { operation: getClaim, args: { asOf: { hidden: true } } }
  b: { operation: "POST /claims/{id}", args: { insured.name: { hidden: true } } }`,
    api,
  ).server;
  const [read, write] = tools.map(({ operation }) => operation!.data);
  expect(layOutRequest(read!, { id: "1", asOf: "x" }).url).toBe("/claims/1");
  expect(layOutRequest(write!, { id: "1", insured: { name: "x", kind: "k" } }).body).toMatchObject({
    text: '{"insured":{"kind":"k"}}',
  });
});

describe("`only`", () => {
  it("offers the required arguments and those that it names", () => {
    const plan = planOf(
      `rules: [{ match: /search, only: [filter, other] }]
tools:
  a: { operation: getClaim, only: [] }
  b: GET /search`,
      api,
    );
    expect(errorsOf(plan)).toEqual([]);
    const names = plan.server.tools.map(({ input }) => input.properties.map(({ name }) => name));
    expect(names).toEqual([["id"], ["filter"]]);
  });

  it("refuses a name that the operation lacks, and an entry with no operation", () => {
    const plan = planOf(
      "tools:\n  a: { operation: getClaim, only: [asof] }\n  b: { only: [] }",
      api,
    );
    expect(errorsOf(plan)).toEqual(["5:36 unknown-argument", "6:8 misplaced-key"]);
  });
});

it.each([
  ["GET /claims/{id}", "error"],
  ["getClaim", "error"],
  ["/claims/**", "warning"],
  ["GET /**", "warning"],
  ["/**", undefined],
  ["GET /search", undefined],
])("judges an exposed route beside the skip %s", (selector, severity) => {
  const tools = "tools: { a: getClaim, b: { uses: [GET /search] } }";
  const { diagnostics } = planOf(`${tools}\nskip: ["${selector}"]`, api);
  expect(diagnostics.find(({ code }) => code === "exposed-and-skipped")?.severity).toBe(severity);
});
