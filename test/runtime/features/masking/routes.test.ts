import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as z from "zod";
import { ToolError, resource } from "../../../../src/runtime/index.js";
import type { Operation } from "../../../../src/contract/operation.js";
import { type Responder, json, raw } from "../../support/api.js";
import {
  ID_NUMBER as ID,
  fileClaim,
  getClaim,
  handled,
  promptOf,
  resourceOf,
  tool,
  user,
} from "../../support/catalog.js";
import { connect, failureOf, start, temporaryFolder } from "../../support/session.js";

const redact = { everywhere: ["idCard"], logs: ["phone"] };
const person = { name: "李四", insured: { idCard: ID }, note: `证件 ${ID} 已核验` };

const REPLIES: Record<string, Responder> = {
  json: json(person, 200, { location: `/people/${ID}` }),
  long: json({ rows: Array.from({ length: 900 }, () => person) }),
  nested: json({ payload: JSON.stringify(person) }),
  xml: raw("application/xml", `<person><idCard>${ID}</idCard><note>${ID}</note></person>`),
  csv: raw("text/csv; charset=utf-8", `name,idCard\n李四,${ID}\n`),
  form: raw("application/x-www-form-urlencoded", `name=Li&idCard=${ID}`),
  error: json(
    { message: `No cover for ${ID}`, errors: [{ field: "idCard", rejectedValue: ID }] },
    400,
  ),
};

test.each(Object.keys(REPLIES))(
  "an ID number in a %s reply reaches the model by no route",
  async (id) => {
    let handlerSaw = "";
    const relay = handled(
      async (input, { api, progress, log }) => {
        const reply = await api["GET /claims/{id}"]!(input);
        handlerSaw = JSON.stringify(reply);
        log.info(`Saw ${ID}`);
        await progress(1, 2, `Checking ${ID}`);
        return [`The number is ${ID}`, resource({ uri: `person://${ID}`, text: ID })];
      },
      { uses: { "GET /claims/{id}": getClaim } },
    );
    const folder = temporaryFolder();
    const { client, call, logs, requests } = await start({
      entries: [
        tool("get", getClaim),
        tool("get_note", { ...getClaim, select: ["note"] }),
        tool("relay", relay),
      ],
      catalog: {
        redact,
        resources: [resourceOf("claim", "claim://{id}", { operation: getClaim })],
        prompts: [
          promptOf("review", {
            operation: getClaim,
            operationArguments: ["id"],
            embed: ["claim://{id}"],
            messages: user("{{data.insured.idCard}} {{json data}}"),
          }),
        ],
      },
      env: { MCP_TOOLS: "search", MCP_FILES_DIR: folder, LOG_RESULTS: "1" },
      respond: REPLIES[id],
    });
    const seen: unknown[] = [];
    const failed = (error: Error) => [error.message, error];
    seen.push(
      await call("get", { id }),
      await call("get_note", { id }),
      await call("call_read_tool", {
        name: "get",
        arguments: { id },
        select: ["note", "insured.idCard"],
      }),
      await client.callTool(
        { name: "relay", arguments: { id } },
        { onprogress: (note) => seen.push(note) },
      ),
      await client.readResource({ uri: `claim://${id}` }).catch(failed),
      await client.getPrompt({ name: "review", arguments: { id } }).catch(failed),
      readdirSync(folder).map((file) => readFileSync(join(folder, file), "utf8")),
    );
    expect(requests.length).toBeGreaterThanOrEqual(6);
    expect(JSON.stringify(seen[0])).toContain("[redacted]");
    expect(JSON.stringify([seen, logs])).not.toContain("19491231");
    if (id !== "error") expect(handlerSaw).toContain(ID);
  },
);

test("an ID number among the arguments is masked where it comes back, under an alias too", async () => {
  const find: Operation = {
    method: "GET",
    path: "/people/{idCard}",
    input: () => z.strictObject({ number: z.string() }),
    parameters: [{ name: "idCard", in: "path", argument: "number" }],
  };
  const refuse = handled(({ idCard }) => {
    throw new ToolError("REJECTED", `Bad ${String(idCard)}`, { hint: `Not ${String(idCard)}` });
  });
  const { client, call, logs } = await start({
    entries: [
      tool("find", find),
      tool("hidden", find, { scopes: ["admin"] }),
      tool("refuse", refuse),
    ],
    identity: { caller: { id: "li", scopes: [], claims: {} } },
    catalog: {
      redact,
      resources: [resourceOf("person", "person://{number}", { operation: find })],
      prompts: [promptOf("ask", { messages: user("Who is {{idCard}}?") })],
    },
    respond: (response, request) =>
      json({ message: `Nothing at ${request.url}` }, 404)(response, request),
  });
  const seen = [
    await call("find", { number: ID }),
    await call("hidden", { number: ID }),
    await call("refuse", { idCard: ID }),
    await client
      .readResource({ uri: `person://${ID}` })
      .catch((error: Error) => [error.message, error]),
    await client.getPrompt({ name: "ask", arguments: { idCard: ID } }),
  ];
  expect(JSON.stringify(seen[0])).toContain("Nothing at /people/[redacted]");
  expect(JSON.stringify([seen, logs])).not.toContain("19491231");
});

test("redact.logs and secret names leave results whole and errors readable", async () => {
  const reply = { phone: "13800138000", nextPageToken: "page-two-token" };
  const { call, logs } = await start({
    entries: [tool("file", fileClaim)],
    catalog: { redact },
    respond: json(reply),
  });
  const result = await call("file", {
    password: "open sesame",
    note: "Call 13800138000, say open sesame",
  });
  expect(result.structuredContent).toEqual(reply);
  expect(logs[0]?.args).toEqual({
    password: "[redacted]",
    note: "Call [redacted], say [redacted]",
  });
  expect(failureOf(await call("file", { password: "short" })).error).toMatch(/^password: .*8/);
});

test.each([200, 400])("credentials that the upstream echoes in a %i are masked", async (status) => {
  const { app, call, logs } = await start({
    entries: [tool("get", getClaim)],
    catalog: { api: { auth: { type: "basic" } } },
    identity: { caller: { id: "li", claims: {} }, token: "the-mcp-token" },
    env: { API_AUTH: "svc:hunter2hunter2", LOG_RESULTS: "1" },
    respond: (response, request) =>
      json(
        {
          message: `Got ${request.headers.authorization} hunter2hunter2 the-mcp-token added-later`,
        },
        status,
      )(response, request),
  });
  app.addSecret("added-later");
  const seen = JSON.stringify([await call("get", { id: "1" }), logs]);
  expect(seen).toContain("Got Basic [redacted] [redacted] [redacted] [redacted]");
  expect(seen).not.toMatch(/hunter2|c3Zj|mcp-token|added-later/);
});

test("binaries are refused unless allowed, and are never logged", async () => {
  const setup = {
    entries: [tool("get", getClaim)],
    respond: raw("image/png", Buffer.from("iVBORw==", "base64")),
  };
  const resources = [resourceOf("scan", "scan://{id}", { operation: getClaim })];
  const strict = await start({ ...setup, catalog: { redact, resources } });
  expect(failureOf(await strict.call("get", { id: "1" })).hint).toContain("allowBinary");
  await expect(strict.client.readResource({ uri: "scan://1" })).rejects.toThrow("withheld");

  const open = await start({
    ...setup,
    catalog: { redact: { ...redact, allowBinary: true } },
    env: { LOG_RESULTS: "1" },
  });
  expect((await open.call("get", { id: "1" })).content).toEqual([
    { type: "image", data: "iVBORw==", mimeType: "image/png" },
  ]);
  expect(JSON.stringify(open.logs)).not.toContain("iVBORw");
});

test("what one caller sends as a credential is masked in their calls, and in no one else's", async () => {
  const presenting = (id: string, credential: string) => ({
    caller: { id, claims: {} },
    header: (name: string) => (name === "x-upstream-authorization" ? credential : undefined),
  });
  const { app, call } = await start({
    entries: [tool("get", getClaim)],
    catalog: { api: { auth: { type: "caller" } } },
    identity: presenting("bob", "Bearer approved"),
    respond: json({ decision: "approved" }),
  });
  expect((await call("get", { id: "1" })).structuredContent).toEqual({ decision: "[redacted]" });
  const ann = await connect(app, { identity: presenting("ann", "Bearer of-ann") });
  const result = await ann.callTool({ name: "get", arguments: { id: "1" } });
  expect(result.structuredContent).toEqual({ decision: "approved" });
});

test("a prompt's documents are masked with all that the prompt has read", async () => {
  const { client } = await start({
    catalog: {
      redact,
      resources: [resourceOf("scan", "scan://1", { text: `Scanned: ${ID}` })],
      prompts: [
        promptOf("review", {
          operation: getClaim,
          operationArguments: ["id"],
          embed: ["scan://1"],
          messages: user("{{data.name}}"),
        }),
      ],
    },
    respond: json(person),
  });
  const { messages } = await client.getPrompt({ name: "review", arguments: { id: "1" } });
  expect(messages[0]).toMatchObject({ content: { resource: { text: "Scanned: [redacted]" } } });
});
