import { connect as openSocket } from "node:net";
import { describe, expect, it } from "vitest";
import {
  ALICE,
  BOB,
  bearer,
  CLIENTS,
  callOf,
  connect,
  rpc,
  send,
  startServer,
  TOKENS,
  until,
} from "./harness.js";

describe("MCP_RATE_LIMIT", () => {
  it.each(CLIENTS)("reaches the model as a tool error through the %s client", async (kind) => {
    const { url, logs } = await startServer({ ...TOKENS, MCP_RATE_LIMIT: "2" });
    const alice = await connect(kind, url, { token: ALICE });
    expect((await alice.call("whoami")).isError).toBeFalsy();
    expect((await alice.call("whoami")).isError).toBeFalsy();

    const refused = await alice.call("whoami");
    expect(refused.isError).toBe(true);
    expect(refused._meta?.["mcpkiln/error"]).toMatchObject({
      code: "RATE_LIMITED",
      retryable: true,
      details: { retryAfterSeconds: expect.any(Number) },
    });
    expect(logs.at(-1)).toMatchObject({
      caller: "alice",
      capability: "whoami",
      outcome: "RATE_LIMITED",
    });

    expect(await alice.toolNames()).toContain("whoami");
    const bob = await connect(kind, url, { token: BOB });
    expect((await bob.call("whoami")).isError).toBeFalsy();
  });

  it("counts and logs each call of a batch, and runs none of one that is over", async () => {
    const { url, held, logs } = await startServer({ MCP_RATE_LIMIT: "2" });
    const reply = await send(
      url,
      [1, 2, 3].map((id) => callOf("hold", id)),
    );
    expect(reply.status).toBe(429);
    expect(Number(reply.headers["retry-after"])).toBeGreaterThan(0);
    expect(held).toEqual([]);
    expect(logs.filter((line) => line["outcome"] === "RATE_LIMITED")).toHaveLength(3);
  });

  it("counts resources and prompts", async () => {
    const { url } = await startServer({ MCP_RATE_LIMIT: "1" });
    await send(url, rpc("prompts/get", { name: "any" }));
    const reply = await send(url, rpc("resources/read", { uri: "any://thing" }, 7));
    expect(reply.status).toBe(429);
    expect(reply.json()).toMatchObject({ id: 7, error: { data: { code: "RATE_LIMITED" } } });
  });

  it("logs a refusal under the host's trace", async () => {
    const { url, logs } = await startServer({ MCP_RATE_LIMIT: "1" });
    const traceId = "4bf92f3577b34da6a3ce929d0e0e4736";
    const headers = { traceparent: `00-${traceId}-00f067aa0ba902b7-01` };
    await send(url, callOf("whoami"), headers);
    await send(url, callOf("whoami"), headers);
    expect(logs.slice(-2)).toMatchObject([
      { outcome: "ok", traceId },
      { outcome: "RATE_LIMITED", traceId },
    ]);
  });

  it("is off at 0", async () => {
    const { url } = await startServer({ MCP_RATE_LIMIT: "0" });
    expect((await send(url, callOf("whoami"))).json().result.isError).toBeFalsy();
  });
});

describe("MCP_MAX_CONCURRENCY", () => {
  it("gives one caller half the places, and refuses at once when all are taken", async () => {
    const { url, held } = await startServer({ ...TOKENS, MCP_MAX_CONCURRENCY: "2" });
    const ping = async (token: string) => (await send(url, rpc("ping"), bearer(token))).status;

    const calls = [send(url, callOf("hold"), bearer(ALICE))];
    await expect.poll(() => held.length, until).toBe(1);
    expect([await ping(ALICE), await ping(BOB)]).toEqual([429, 200]);

    calls.push(send(url, callOf("hold"), bearer(BOB)));
    await expect.poll(() => held.length, until).toBe(2);
    expect(await ping(BOB)).toBe(503);

    for (const call of held) call.finish();
    await Promise.all(calls);
    expect(await ping(ALICE)).toBe(200);
  });

  it("gets back every place of a client that pipelines and hangs up", async () => {
    const { url, held } = await startServer({ MCP_MAX_CONCURRENCY: "2" });
    const body = JSON.stringify(callOf("hold"));
    const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json";
    const socket = openSocket(Number(new URL(url).port), "127.0.0.1");
    socket.write(`${head}\r\nContent-Length: ${body.length}\r\n\r\n${body}`.repeat(2));
    await expect.poll(() => held.length, until).toBeGreaterThan(0);
    socket.destroy();

    const twoPings = async () => (await send(url, [rpc("ping", {}, 1), rpc("ping", {}, 2)])).status;
    await expect.poll(twoPings, until).toBe(200);
  });
});

describe("MCP_MAX_BODY_BYTES", () => {
  it("is 4 MB, and a client that is still sending hears why", async () => {
    const { url } = await startServer();
    const headers = { "content-type": "application/json" };
    const reply = await fetch(url, { method: "POST", headers, body: " ".repeat(12_000_000) });
    expect([reply.status, await reply.text()]).toEqual([413, expect.stringContaining("4194304")]);
  });

  const large = rpc("ping", { padding: "x".repeat(300_000) });

  it.each([
    ["declared", large],
    ["chunked", JSON.stringify(large)],
  ])("refuses a %s body that is too large, and logs the caller", async (_, body) => {
    const { url, logs } = await startServer({ ...TOKENS, MCP_MAX_BODY_BYTES: "1000" });
    const reply = await send(url, body, { ...bearer(BOB), connection: "keep-alive" });
    expect(reply.status).toBe(413);
    expect(reply.text).toContain("MCP_MAX_BODY_BYTES");
    expect(logs.at(-1)).toMatchObject({ caller: "bob", outcome: "TOO_LARGE" });
  });
});
