import { once } from "node:events";
import { connect as openSocket } from "node:net";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it } from "vitest";
import {
  ALICE,
  CLIENTS,
  callOf,
  connect,
  rpc,
  send,
  startServer,
  TOKENS,
  until,
} from "./harness.js";

describe.each(CLIENTS)("the %s client", (kind) => {
  it("lists and calls tools as the caller that its token names", async () => {
    const { url } = await startServer(TOKENS);
    const client = await connect(kind, url, { token: ALICE });
    expect(await client.toolNames()).toContain("whoami");
    expect((await client.call("whoami")).structuredContent).toMatchObject({ id: "alice" });
  });

  it("hears progress before the result", async () => {
    const client = await connect(kind, (await startServer()).url);
    const heard: number[] = [];
    const result = await client.call("count_up", { onprogress: (p) => heard.push(p.progress) });
    expect(result.structuredContent).toEqual({ counted: 2 });
    expect(heard[0]).toBe(1);
  });

  it("is asked to confirm, even when its call holds the only place", async () => {
    const { url, done } = await startServer({ MCP_MAX_CONCURRENCY: "1" });
    const answers = [false, true];
    const client = await connect(kind, url, { confirm: () => answers.shift()! });
    expect(await client.call("erase")).toMatchObject({ isError: true });
    expect(done).toEqual([]);
    expect((await client.call("erase")).structuredContent).toEqual({ erased: 1 });
  });

  it("cancels a call, which frees its place", async () => {
    const { url, held } = await startServer({ MCP_MAX_CONCURRENCY: "1" });
    const client = await connect(kind, url);
    const cancel = new AbortController();
    const call = client.call("hold", { signal: cancel.signal });
    await expect.poll(() => held.length, until).toBe(1);
    cancel.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(() => held[0]?.signal.aborted, until).toBe(true);
    await expect.poll(async () => (await client.call("whoami")).isError, until).toBeFalsy();
  });

  it("cancels a call by hanging up", async () => {
    const { url, held } = await startServer();
    const client = await connect(kind, url);
    const call = client.call("hold").catch(() => {});
    await expect.poll(() => held.length, until).toBe(1);
    await Promise.all([client.close(), call]);
    await expect.poll(() => held[0]?.signal.aborted, until).toBe(true);
  });

  it("gets its reply from a server that is stopping", async () => {
    const { url, held, close } = await startServer();
    const call = (await connect(kind, url)).call("hold");
    await expect.poll(() => held.length, until).toBe(1);
    const closed = close();
    await expect(send(new URL("/healthz", url))).rejects.toThrow(/ECONNREFUSED/);
    held[0]?.finish();
    expect((await call).structuredContent).toEqual({ held: true });
    await closed;
  });
});

describe("stopping", () => {
  it("cancels what outlasts MCP_DRAIN_SECONDS", async () => {
    const { url, held, close } = await startServer({ MCP_DRAIN_SECONDS: "0" });
    const call = (await connect("modern", url)).call("hold").catch(() => "failed");
    await expect.poll(() => held.length, until).toBe(1);
    await close();
    expect(held[0]?.signal.aborted).toBe(true);
    expect(await call).toBe("failed");
  });

  it("tells a client with a running call not to reuse its connection", async () => {
    const { url, held, close } = await startServer();
    const call = send(url, callOf("hold"), { connection: "keep-alive" });
    await expect.poll(() => held.length, until).toBe(1);
    void close();
    held[0]?.finish();
    expect((await call).headers["connection"]).toBe("close");
  });

  it("does not wait for a connection that was never used", async () => {
    const { url, logs, close } = await startServer();
    await once(openSocket(Number(new URL(url).port), "127.0.0.1"), "connect");
    await send(new URL("/healthz", url));
    await close();
    expect(JSON.stringify(logs)).not.toContain("MCP_DRAIN_SECONDS");
  });

  it("does not wait for a subscription", async () => {
    const { url, logs, close } = await startServer();
    const client = new Client(
      { name: "test", version: "1.0.0" },
      { versionNegotiation: { mode: "auto" } },
    );
    await client.connect(new StreamableHTTPClientTransport(new URL(url)));
    await client.listen({ toolsListChanged: true });
    await close();
    await client.close();
    expect(JSON.stringify(logs)).not.toContain("MCP_DRAIN_SECONDS");
  });

  it("does not wait for a user who has yet to confirm", async () => {
    const { url, done, logs, close } = await startServer();
    const confirm = () => close().then(() => true);
    const result = await (await connect("legacy", url, { confirm })).call("erase");
    await close();
    expect(result.isError).toBe(true);
    expect(done).toEqual([]);
    expect(JSON.stringify(logs)).not.toContain("MCP_DRAIN_SECONDS");
  });
});

describe("starting", () => {
  it("listens on loopback and logs its URL", async () => {
    const { url, logs } = await startServer();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect(logs).toMatchObject([{ level: "info", url, auth: "none" }]);
  });

  it("refuses another address without authentication", async () => {
    const start = startServer({}, { address: { host: "0.0.0.0" } });
    await expect(start).rejects.toThrow(/MCP_TOKENS.*MCP_ALLOW_UNAUTHENTICATED/);
  });

  it("says that a port is taken", async () => {
    const port = Number(new URL((await startServer()).url).port);
    await expect(startServer({}, { address: { port } })).rejects.toThrow(/in use.*--port/);
  });

  it("warns about an open server behind a public name", async () => {
    const { logs } = await startServer({ MCP_PUBLIC_URL: "https://mcp.example.com" });
    expect(logs[0]).toMatchObject({ level: "warn", msg: expect.stringContaining("anyone") });
  });

  it.each([
    [{ type: "bearer" }, TOKENS, true],
    [{ type: "bearer" }, { MCP_TOKENS: `alice:${ALICE}` }, false],
    [{ type: "caller" }, TOKENS, false],
  ] as const)("warns of a shared service account (%j, %j: %s)", async (auth, tokens, warns) => {
    const env = { ...tokens, API_AUTH: "service-account" };
    const { logs } = await startServer(env, { catalog: { api: { auth } } });
    expect(JSON.stringify(logs).includes("shares one")).toBe(warns);
  });
});

describe("plain requests", () => {
  it("answers /healthz without a token, under any host name", async () => {
    const { url } = await startServer(TOKENS);
    const reply = await send(new URL("/healthz", url), undefined, { host: "pod.example" });
    expect([reply.status, reply.json()]).toEqual([200, { ok: true }]);
  });

  it("serves a call without a session, but cannot confirm one", async () => {
    const { url, done } = await startServer();
    expect((await send(url, callOf("whoami"))).json().result.structuredContent.id).toBe(
      "anonymous",
    );
    expect((await send(url, callOf("erase"))).text).toContain("CONFIRMATION_REQUIRED");
    expect(done).toEqual([]);
  });

  it("answers every request of a batch", async () => {
    const reply = await send((await startServer()).url, [rpc("ping", {}, 1), callOf("whoami", 2)]);
    const ids = [...reply.text.matchAll(/^data: (.*)$/gm)].map(([, data]) => JSON.parse(data!).id);
    expect(new Set(ids)).toEqual(new Set([1, 2]));
  });

  it.each([
    ["broken JSON", "{", {}, 400],
    ["bytes that are not UTF-8", Buffer.from([0x22, 0xb1, 0xb1, 0x22]), {}, 400],
    ["JSON that is no message", { hello: 1 }, {}, 400],
    ["null", null, {}, 400],
    ["an empty batch", [], {}, 400],
    ["a batch with a stray value", [rpc("ping"), null], {}, 400],
    ["a repeated id", [rpc("ping"), rpc("ping")], {}, 400],
    ["a bare initialize", rpc("initialize"), {}, 400],
    ["a form", "a=1", { "content-type": "text/plain" }, 415],
    ["an unknown version", rpc("ping"), { "mcp-protocol-version": "1999-01-01" }, 400],
  ])("refuses %s", async (_, body, headers, status) => {
    const reply = await send((await startServer()).url, body, headers);
    expect(reply.status).toBe(status);
    expect(reply.json().error.message).toEqual(expect.any(String));
  });

  it("offers no stream on GET, and points other paths to /mcp", async () => {
    const { url } = await startServer();
    expect((await send(url)).status).toBe(405);
    expect(await send(new URL("/sse", url))).toMatchObject({
      status: 404,
      text: expect.stringContaining("/mcp"),
    });
  });
});
