import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { compileUriTemplate } from "../../../../src/base/uri-template.js";
import { image } from "../../../../src/runtime/index.js";
import { json, raw } from "../../support/api.js";
import { getClaim, handled, promptOf, resourceOf, user } from "../../support/catalog.js";
import { CLIENTS, start, temporaryFolder } from "../../support/session.js";

const claim = resourceOf(
  "claim",
  "claim://{id}{?pageSize}",
  { operation: getClaim },
  {
    arguments: [
      { name: "id", required: true, values: ["北京", "北海", "上海"] },
      { name: "pageSize", type: "number" },
    ],
  },
);
const rules = resourceOf(
  "rules",
  "claim://rules",
  { text: "# Rules" },
  { mimeType: "text/markdown" },
);

test.each([
  ["a://{id}", "a://x%2Fy%20%E4%B8%AD", { id: "x/y 中" }],
  ["a://{id}", "a://1,2", { id: "1,2" }],
  ["a://{id}", "a://%2525", { id: "%25" }],
  ["a://{id}", "a://1/2", undefined],
  ["a://{id}", "a://1?q=1", undefined],
  ["a://{id}", "a://%E4", undefined],
  ["a://{+path}/raw", "a://x/y/raw", { path: "x/y" }],
  ["a://{id}{?a,b}", "a://1", { id: "1" }],
  ["a://{id}{?a,b}", "a://1?b=x%3D=&a=+08", { id: "1", a: "+08", b: "x==" }],
  ["a://{id}{?a}", "a://1?a=1&a=2&id=9", { id: "1", a: ["1", "2"] }],
  ["a://s?kind=book&q={term}", "a://s?q=tea&kind=book", { term: "tea" }],
  ["a://s?kind=book", "a://s?kind=film", undefined],
  ["a://药品/{id}.json", "a://%E8%8D%AF%E5%93%81/1.json", { id: "1" }],
  ["a://x.y", "a://xzy", undefined],
])("%s against %s", (template, uri, values) => {
  expect(compileUriTemplate(template).match(uri)).toEqual(values);
});

describe.each(CLIENTS)("with the %s client", (kind) => {
  test("resources are listed, read and completed", async () => {
    const { client, requests, logs } = await start({
      client: kind,
      catalog: { resources: [claim, rules] },
    });
    expect((await client.listResources()).resources).toEqual([
      { name: "rules", uri: "claim://rules", mimeType: "text/markdown" },
    ]);
    expect((await client.listResourceTemplates()).resourceTemplates).toEqual([
      { name: "claim", uriTemplate: claim.uri },
    ]);
    expect((await client.readResource({ uri: "claim://rules" })).contents).toEqual([
      { uri: "claim://rules", mimeType: "text/markdown", text: "# Rules" },
    ]);
    const uri = "claim://a%20b?pageSize=5";
    expect((await client.readResource({ uri })).contents).toEqual([
      { uri, mimeType: "application/json", text: '{"id":"1"}' },
    ]);
    expect(requests[0]?.url).toBe("/claims/a%20b?pageSize=5");
    expect(logs[1]).toMatchObject({
      capability: "claim",
      kind: "resource",
      args: { id: "a b", pageSize: 5 },
    });
    const { completion } = await client.complete({
      ref: { type: "ref/resource", uri: claim.uri },
      argument: { name: "id", value: "北" },
    });
    expect(completion.values).toEqual(["北京", "北海"]);
  });

  test("a missing resource is the protocol's not-found error", async () => {
    const none = resourceOf(
      "none",
      "none://it",
      handled(() => undefined),
    );
    const { client } = await start({
      client: kind,
      catalog: { resources: [claim, none] },
      respond: json({}, 404),
    });
    for (const uri of ["other://1", "claim://1", "none://it"]) {
      await expect(client.readResource({ uri })).rejects.toMatchObject({
        code: -32602,
        data: { uri },
      });
    }
    await expect(client.readResource({ uri: "claim://1?pageSize=x" })).rejects.toThrow(
      /INVALID_ARGUMENTS: pageSize/,
    );
  });

  test("a prompt renders its arguments, data and embedded resources", async () => {
    const review = promptOf(
      "review",
      {
        input: () =>
          z.strictObject({
            id: z.string(),
            tone: z.enum(["brief", "full"]).default("brief"),
            log: z.string().optional(),
            limit: z.number().optional(),
            urgent: z.boolean().optional(),
            codes: z.array(z.string()).optional(),
          }),
        operation: getClaim,
        operationArguments: ["id"],
        embed: ["claim://rules", "claim://{id}", "claim://{log}"],
        messages: [
          ...user(
            "{{id}} {{tone}} [{{log}}{{json log}}] {{json limit}} {{#if urgent}}now{{else}}later{{/if}} {{json data}}",
          ),
          {
            role: "assistant",
            template: '{{#each codes}}<{{this}}>{{/each}}{{#if (eq tone "brief")}}!{{/if}}',
          },
        ],
      },
      {
        arguments: [
          { name: "id", required: true },
          { name: "log" },
          { name: "limit", type: "number" },
          { name: "urgent", type: "boolean" },
          { name: "codes", list: true },
        ],
      },
    );
    const { client, audit } = await start({
      client: kind,
      catalog: { resources: [claim, rules], prompts: [review] },
    });
    expect((await client.listPrompts()).prompts[0]?.arguments?.[0]).toEqual({
      name: "id",
      required: true,
    });
    const given = { id: "<a&b>{{tone}}", log: "", limit: "5", urgent: "false", codes: '["x","y"]' };
    expect((await client.getPrompt({ name: "review", arguments: given })).messages).toMatchObject([
      { content: { type: "resource", resource: { text: "# Rules" } } },
      { content: { resource: { uri: "claim://%3Ca%26b%3E%7B%7Btone%7D%7D" } } },
      { role: "user", content: { text: '<a&b>{{tone}} brief [] 5 later {\n  "id": "1"\n}' } },
      { role: "assistant", content: { text: "<x><y>!" } },
    ]);
    expect(audit()).toHaveLength(1);
    await expect(
      client.getPrompt({ name: "review", arguments: { id: "1", limit: "many" } }),
    ).rejects.toMatchObject({ code: -32602 });
    await expect(client.getPrompt({ name: "reveiw" })).rejects.toThrow("Did you mean review?");
  });
});

test("a file is the project's live one, else the build's copy, with its own type", async () => {
  const root = temporaryFolder();
  mkdirSync(join(root, "dist/files"), { recursive: true });
  writeFileSync(join(root, "dist/files/drugs.md"), "\ufeffcopy");
  writeFileSync(join(root, "logo.png"), Uint8Array.of(1, 2, 3));
  writeFileSync(
    join(root, "gbk.csv"),
    Uint8Array.of(0xd2, 0xa9, 0xc6, 0xb7, 0xc4, 0xbf, 0xc2, 0xbc, 0xb1, 0xed),
  );
  const resources = ["drugs.md", "logo.png", "gbk.csv", "gone.md"].map((file) =>
    resourceOf(file, `data://${file}`, { file }),
  );
  const { client } = await start({ root, catalog: { resources } });
  const read = async (file: string) =>
    (await client.readResource({ uri: `data://${file}` })).contents[0];

  expect(await read("drugs.md")).toMatchObject({ mimeType: "text/markdown", text: "copy" });
  writeFileSync(join(root, "drugs.md"), "live");
  expect(await read("drugs.md")).toMatchObject({ text: "live" });
  expect(await read("logo.png")).toMatchObject({ mimeType: "image/png", blob: "AQID" });
  await expect(read("gbk.csv")).rejects.toThrow("gbk.csv is not valid UTF-8");
  await expect(read("gone.md")).rejects.toThrow("neither the project nor its build");
});

test("a reply keeps its media type, unless that says nothing", async () => {
  const pdf = { ...claim, mimeType: "application/pdf" };
  const { client } = await start({
    catalog: { resources: [pdf] },
    respond: (response, request) =>
      raw(
        request.url.endsWith("png") ? "image/tiff" : "application/octet-stream",
        Uint8Array.of(0, 255),
      )(response, request),
  });
  expect((await client.readResource({ uri: "claim://png" })).contents[0]).toMatchObject({
    mimeType: "image/tiff",
    blob: "AP8=",
  });
  expect((await client.readResource({ uri: "claim://1" })).contents[0]?.mimeType).toBe(
    "application/pdf",
  );
});

test("handlers serve resources and prompts", async () => {
  const { client } = await start({
    catalog: {
      resources: [
        resourceOf(
          "note",
          "note://{id}",
          handled(({ id }) => `Note ${String(id)}`),
          { mimeType: "text/markdown" },
        ),
      ],
      prompts: [
        promptOf(
          "look",
          handled(() => ["Look", image("AQID"), { role: "assistant", content: "I see" }]),
        ),
      ],
    },
  });
  expect((await client.readResource({ uri: "note://7" })).contents).toEqual([
    { uri: "note://7", mimeType: "text/markdown", text: "Note 7" },
  ]);
  expect((await client.getPrompt({ name: "look" })).messages).toEqual([
    { role: "user", content: { type: "text", text: "Look" } },
    { role: "user", content: { type: "image", data: "AQID", mimeType: "image/png" } },
    { role: "assistant", content: { type: "text", text: "I see" } },
  ]);
});
