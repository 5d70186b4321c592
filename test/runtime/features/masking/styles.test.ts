import { expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../../src/contract/operation.js";
import type { Redaction } from "../../../../src/contract/catalog.js";
import { json, raw } from "../../support/api.js";
import {
  ID_NUMBER as ID,
  fileClaim,
  getClaim,
  promptOf,
  resourceOf,
  tool,
  user,
} from "../../support/catalog.js";
import { type Setup, connect, failureOf, start, textOf } from "../../support/session.js";

const redact: Redaction = {
  everywhere: [
    { field: "idCard", detect: "cn-resident-id", style: "token" },
    { field: "account", style: "token" },
    { field: "phone", style: "partial" },
    "address",
  ],
};
const find: Operation = {
  method: "GET",
  path: "/people/{idCard}",
  input: () => z.strictObject({ idCard: z.string().length(18), q: z.string().optional() }),
  parameters: [
    { name: "idCard", in: "path" },
    { name: "q", in: "query" },
  ],
};
const person = {
  idCard: ID,
  account: "A20240001",
  phone: "13812345678",
  address: "建国路88号",
  note: `见${ID}`,
};

async function serve(setup: Setup = {}) {
  const session = await start({
    entries: [
      tool("get", getClaim),
      tool("find", find),
      tool("save", fileClaim),
      { ...tool("save_text", fileClaim), allowMasks: true },
    ],
    catalog: {
      redact,
      resources: [resourceOf("person", "person://{idCard}", { operation: find })],
      prompts: [
        promptOf("greet", {
          operation: find,
          operationArguments: ["idCard"],
          messages: user("{{idCard}} {{data.echo}}"),
        }),
      ],
    },
    respond: (response, { url }) =>
      json(url.startsWith("/people") ? { echo: url } : person)(response, undefined as never),
    ...setup,
  });
  const shown = JSON.parse(textOf(await session.call("get", { id: "1" })));
  return { ...session, shown };
}

test("a token stands for its value in later calls, which never show the value", async () => {
  const { shown, call, client, requests, logs } = await serve({ env: { LOG_RESULTS: "1" } });
  const { idCard } = shown;
  expect(idCard).toMatch(/^mtk_/);
  expect(shown).toMatchObject({ phone: "138****5678", address: "[redacted]", note: `见${idCard}` });

  const replies = [
    await call("find", { idCard }),
    await client.readResource({ uri: `person://${idCard}` }),
    await client.getPrompt({ name: "greet", arguments: { idCard } }),
  ];
  expect(requests.slice(1).map(({ url }) => url)).toEqual(Array(3).fill(`/people/${ID}`));
  for (const reply of replies) expect(JSON.stringify(reply)).toContain(`/people/${idCard}`);
  expect(JSON.stringify([replies, logs])).not.toContain(ID);
  expect(JSON.stringify(logs)).not.toContain("5678");
});

test("a token opens only unaltered, under its own rule and for its own caller", async () => {
  const { app, shown, call, requests } = await serve();
  const other = await connect(app, { identity: { caller: { id: "other", claims: {} } } });
  const refused = async (args) => failureOf(await call("find", args)).error;
  const altered = shown.idCard.replace(/(?<=^.{10})./, (each) => (each === "A" ? "B" : "A"));
  expect(await refused({ idCard: altered })).toMatch(/not valid.*last for one process/);
  expect(await refused({ idCard: shown.idCard.slice(0, -4) })).toContain("not valid");
  expect(await refused({ idCard: shown.account })).toContain("another field");
  expect(await refused({ idCard: ID, q: shown.idCard })).toContain("another field");
  const stolen = await other.callTool({ name: "find", arguments: { idCard: shown.idCard } });
  expect(failureOf(stolen).error).toContain("not valid");
  expect(requests).toHaveLength(1);
});

test("tokens hold across processes only with MCP_SECRET", async () => {
  const env = { MCP_SECRET: "s".repeat(32) };
  const [first, second, third, fourth] = [
    await serve({ env }),
    await serve({ env }),
    await serve(),
    await serve(),
  ];
  expect((await second.call("find", { idCard: first.shown.idCard })).isError).toBeFalsy();
  expect((await fourth.call("find", { idCard: third.shown.idCard })).isError).toBe(true);
});

test("a write that holds a mask is refused before any request, unless its entry allows it", async () => {
  const { shown, call, requests } = await serve();
  const masked = [
    { address: shown.address },
    { rows: [{ text: `电话${shown.phone}` }] },
    { byId: { "[redacted] 1": 1 } },
  ];
  for (const args of masked) {
    expect(failureOf(await call("save", args))).toMatchObject({
      code: "INVALID_ARGUMENTS",
      hint: expect.stringContaining("allowMasks"),
    });
  }
  expect(requests).toHaveLength(1);
  await call("save", { idCard: shown.idCard, note: "**bold** 3*4" });
  await call("save_text", { note: "[redacted]" });
  expect(requests.slice(1).map(({ body }) => JSON.parse(String(body)))).toEqual([
    { idCard: ID, note: "**bold** 3*4" },
    { note: "[redacted]" },
  ]);
});

test("one entry can let binaries through", async () => {
  const { call } = await start({
    entries: [tool("scan", getClaim), { ...tool("logo", getClaim), allowBinary: true }],
    catalog: { redact },
    respond: raw("image/png", Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10)),
  });
  expect(failureOf(await call("scan", { id: "1" })).code).toBe("FORBIDDEN");
  expect((await call("logo", { id: "1" })).content).toContainEqual(
    expect.objectContaining({ type: "image" }),
  );
});

test("a server with no rules keeps a password in any format out of its log", async () => {
  const { call, logs } = await start({ entries: [tool("save", fileClaim)] });
  await call("save", { xml: "<user><password>hunter22</password></user>" });
  expect(JSON.stringify(logs)).toContain("<password>[redacted]</password>");
});
