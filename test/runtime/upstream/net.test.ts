import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { connect as dial } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { selfSignedCertificate } from "./certificate.js";
import { connect, failure, listen, serve, startService } from "./harness.js";

const RETRYING = { env: { API_RETRIES: "2" } };
const POST = { method: "POST" };
const redirect = (location: string, status = 302) => ({ status, headers: { location } });

describe("the deadline", () => {
  it("covers the body", async () => {
    const { call } = await serve((_request, _count, response) => void response.write("{"), {
      env: { API_TIMEOUT_MS: "50" },
    });
    expect(await failure(call())).toMatchObject({
      code: "TIMEOUT",
      retryable: true,
      message: expect.stringContaining("50 ms"),
    });
  });

  it("says that the outcome of a write is unknown", async () => {
    const { call, requests } = await serve(
      (_request, count) => (count === 1 ? { json: {} } : undefined),
      RETRYING,
    );
    await call();
    const error = await failure(call({ ...POST, timeoutMs: 200 }));
    expect(error).toMatchObject({
      code: "TIMEOUT",
      retryable: false,
      message: expect.stringContaining("outcome is unknown"),
    });
    await vi.waitFor(() => expect(requests).toHaveLength(2));
  });

  it("closes the connection on cancellation, and sends nothing once cancelled", async () => {
    const controller = new AbortController();
    let closed: Promise<unknown> | undefined;
    const { call, requests } = await serve((_request, _count, response) => {
      closed = once(response, "close");
      controller.abort();
    }, RETRYING);
    expect((await failure(call({}, {}, { signal: controller.signal }))).message).toContain(
      "cancelled",
    );
    await closed;
    await failure(call({}, {}, { signal: controller.signal }));
    expect(requests).toHaveLength(1);
  });
});

describe("retries", () => {
  it("repeat a read through a reset and a 503", async () => {
    const { call, requests } = await serve((_request, count, response) => {
      if (count === 1) return void response.destroy();
      return count === 2 ? { status: 503 } : { json: "fine" };
    }, RETRYING);
    expect(await call()).toMatchObject({ value: "fine" });
    expect(requests).toHaveLength(3);
  });

  it("wait as long as Retry-After asks, unless that passes the deadline", async () => {
    const { call, requests, logged } = await serve(
      (_request, count) => ({
        status: 429,
        headers: { "retry-after": count === 1 ? "0.2" : "120" },
      }),
      RETRYING,
    );
    expect(await failure(call())).toMatchObject({
      code: "RATE_LIMITED",
      retryable: true,
      details: { retryAfterSeconds: 120 },
    });
    expect(requests).toHaveLength(2);
    expect(JSON.parse(logged[0] ?? "").delayMs).toBeGreaterThanOrEqual(200);
  });

  it.each([
    ["a reset", undefined],
    ["a 408", { status: 408 }],
    ["a 502", { status: 502 }],
    ["a planned 503", { status: 503, headers: { "retry-after": "0" } }],
    ["a 504", { status: 504 }],
    ["a CDN's 524", { status: 524 }],
    ["a 500 that says when to come back", { status: 500, headers: { "retry-after": "0" } }],
    ["a redirect to itself", redirect("?done")],
  ])("never repeat a write after %s, whatever its method", async (_name, answer) => {
    const { call, requests } = await serve(
      (_request, _count, response) => answer ?? void response.destroy(),
      RETRYING,
    );
    for (const method of ["POST", "PUT", "DELETE", "GET"]) {
      expect(await failure(call({ method, effect: "write" }))).toMatchObject({
        retryable: false,
        details: { outcome: "unknown" },
      });
    }
    expect(requests).toHaveLength(4);
  });

  it("never repeat a write on a kept connection that the API drops", async () => {
    const { call, requests } = await serve(
      (_request, count, response) => (count === 1 ? { json: 1 } : void response.destroy()),
      RETRYING,
    );
    await call();
    expect((await failure(call({ method: "GET", effect: "write" }))).retryable).toBe(false);
    expect(requests).toHaveLength(2);
  });

  it("repeat a write that was refused with 429, and count the attempts", async () => {
    const { call } = await serve(
      (_request, count) => ({ status: count < 3 ? 429 : 204 }),
      RETRYING,
    );
    const onAttempt = vi.fn();
    expect(await call(POST, {}, { onAttempt })).toMatchObject({ status: 204 });
    expect(onAttempt).toHaveBeenCalledTimes(3);
  });

  it("repeat a write only while it carries its idempotency key", async () => {
    const { call, requests } = await serve({ status: 504 }, RETRYING);
    const parameters = [{ name: "Idempotency-Key", in: "header" as const, argument: "key" }];
    const keyed = { ...POST, parameters, idempotencyKey: "key" };
    expect((await failure(call(keyed))).retryable).toBe(false);
    expect((await failure(call(keyed, { key: "k1" }))).retryable).toBe(true);
    const keys = requests.map(({ headers }) => headers["idempotency-key"]);
    expect(keys).toEqual([undefined, "k1", "k1", "k1"]);
  });

  it.each([
    ["to a page that is busy", "/receipt", 302, ["/pay", "/receipt"]],
    ["to itself", "/pay?again=1", 302, ["/pay"]],
    ["to itself with 307", "/pay", 307, ["/pay"]],
  ])("never repeat a write that redirects %s", async (_name, location, status, urls) => {
    const { call, requests } = await serve(
      ({ url }) => (url.startsWith("/pay") ? redirect(location, status) : { status: 429 }),
      RETRYING,
    );
    expect((await failure(call({ path: "/pay", effect: "write" }))).retryable).toBe(false);
    expect(requests.map(({ url }) => url)).toEqual(urls);
  });

  it("repeat a write that never left", async () => {
    const { call, server, logged } = await serve(undefined, RETRYING);
    await once(server.close(), "close");
    expect(await failure(call(POST))).toMatchObject({
      code: "UPSTREAM_UNAVAILABLE",
      retryable: true,
      message: expect.stringContaining("ECONNREFUSED"),
    });
    expect(logged).toHaveLength(2);
  });

  it("warn that a repeated delete may have worked the first time", async () => {
    const { call } = await serve(
      (_request, count, response) => (count === 1 ? void response.destroy() : { status: 404 }),
      RETRYING,
    );
    expect((await failure(call({ method: "DELETE", effect: "idempotent" }))).hint).toContain(
      "first attempt may have",
    );
  });
});

describe("the circuit breaker", () => {
  it("does not count a stalled call when others succeeded meanwhile", async () => {
    let fail = (): void => {};
    const { call, requests } = await serve(
      (_request, count, response) =>
        count === 1 ? void (fail = () => response.destroy()) : { status: 204 },
      { env: { API_BREAKER_THRESHOLD: "1" } },
    );
    const stalled = failure(call());
    await vi.waitFor(() => expect(requests).toHaveLength(1), 10_000);
    await call();
    fail();
    await stalled;
    expect(await call()).toMatchObject({ status: 204 });
  });

  it("fails fast, then lets one call through and recovers", async () => {
    const { call, requests } = await serve(
      (_request, count) => ({ status: count <= 2 ? 503 : 204 }),
      { env: { API_BREAKER_THRESHOLD: "2", API_BREAKER_COOLDOWN_MS: "60000" } },
    );
    await failure(call());
    await failure(call());
    expect(await failure(call(POST))).toMatchObject({
      code: "UPSTREAM_UNAVAILABLE",
      retryable: true,
      message: expect.stringContaining("not sent"),
    });
    expect(requests).toHaveLength(2);

    const clock = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 60_000);
    onTestFinished(() => clock.mockRestore());
    const probes = await Promise.allSettled([call(), call()]);
    expect(probes.map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
    await Promise.all([call(), call()]);
    expect(requests).toHaveLength(5);
  });

  it.each([
    ["0", 503],
    ["1", 500],
    ["1", 429],
  ])("stays closed at threshold %s on a %d", async (API_BREAKER_THRESHOLD, status) => {
    const { call, requests } = await serve({ status }, { env: { API_BREAKER_THRESHOLD } });
    for (let count = 0; count < 7; count++) await failure(call());
    expect(requests).toHaveLength(7);
  });
});

describe("redirects", () => {
  const withCredentials = {
    api: {
      schemes: {
        key: { type: "apiKey" as const, variable: "KEY", in: "query" as const, name: "key" },
      },
      security: [["key"]],
    },
    env: { KEY: "secret 1", API_HEADERS: '{"authorization": "secret-2", "x-custom": "secret-3"}' },
  };

  it("keep credentials within the origin", async () => {
    const { call, requests } = await serve(
      (_request, count) => (count === 1 ? redirect("/moved", 307) : { json: 1 }),
      withCredentials,
    );
    await call({ ...POST, body: { mediaType: "application/json" } }, { a: 1 });
    expect(requests[1]).toMatchObject({
      method: "POST",
      url: "/moved?key=secret%201",
      text: '{"a":1}',
      headers: { authorization: "secret-2" },
    });
  });

  it("take no credential to another origin, or back from it", async () => {
    const other = await startService(() => redirect(`${api.url}/back`));
    const api = await serve(
      (_request, count) =>
        count === 1 ? redirect(`${other.url}/file?sig=a%2Fb&key=secret+1`) : { json: 1 },
      withCredentials,
    );
    expect(await api.call()).toMatchObject({ value: 1 });
    expect(other.requests[0]?.url).toBe("/file?sig=a%2Fb");
    expect(JSON.stringify([other.requests, api.requests[1]])).not.toContain("secret");
  });

  it("never send a write elsewhere, or turn it into a read", async () => {
    const other = await startService();
    const { call, requests } = await serve((_request, count) =>
      count === 1 ? redirect(other.url, 308) : redirect("/things/", 301),
    );
    for (let count = 0; count < 2; count++)
      expect(await failure(call(POST))).toMatchObject({ code: "UPSTREAM_ERROR", retryable: false });
    expect([requests.length, other.requests.length]).toEqual([2, 0]);
  });

  it("report a 303 as a write's success, and follow it for a search", async () => {
    const { call } = await serve(({ method }) =>
      method === "POST" ? redirect("/things/7", 303) : { json: 7 },
    );
    expect(await call(POST)).toEqual({
      kind: "empty",
      status: 303,
      headers: { location: "/things/7" },
    });
    expect(await call({ ...POST, effect: "read" })).toMatchObject({ value: 7 });
  });

  it.each([
    "/login",
    "/ctx/login;jsessionid=AB12",
    "/oauth2/authorization/sso",
    "/cas/login?service=x",
  ])("call one to %s unauthenticated", async (location) => {
    const { call, requests } = await serve(redirect(location));
    expect(await failure(call())).toMatchObject({
      code: "UNAUTHENTICATED",
      hint: expect.stringContaining("API_AUTH"),
    });
    expect(requests).toHaveLength(1);
  });

  it.each(["/things", "file:///a"])("stop at a loop or a foreign scheme: %s", async (location) => {
    const { call } = await serve(redirect(location));
    expect((await failure(call())).code).toBe("UPSTREAM_ERROR");
  });
});

describe("connections", () => {
  async function startSecureService() {
    const certificate = selfSignedCertificate();
    const folder = mkdtempSync(join(tmpdir(), "authority-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const authority = join(folder, "ca.pem");
    writeFileSync(authority, certificate.cert);
    const port = await listen(
      createServer(certificate, (_request, response) => response.end("[1]")),
    );
    return { port, authority, API_BASE_URL: `https://127.0.0.1:${port}` };
  }

  it("are kept alive", async () => {
    const { call, server } = await serve();
    const opened = vi.fn();
    server.on("connection", opened);
    for (let count = 0; count < 20; count++) await call();
    expect(opened.mock.calls.length).toBeLessThanOrEqual(2);
  });

  it("trust a private authority only when told to", async () => {
    const { API_BASE_URL, authority } = await startSecureService();
    expect(await failure(connect({ env: { API_BASE_URL } }).call())).toMatchObject({
      retryable: false,
      hint: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
    });
    expect(
      await connect({ env: { API_BASE_URL, NODE_EXTRA_CA_CERTS: authority } }).call(),
    ).toMatchObject({ value: [1] });
  });

  it("go through HTTP_PROXY, unless NO_PROXY names the host", async () => {
    const proxy = await startService({ json: "proxy" });
    const HTTP_PROXY = `http://me:p%40ss@127.0.0.1:${proxy.port}`;
    const { call, url, secrets } = await serve({ json: "direct" }, { env: { HTTP_PROXY } });
    expect(await call()).toMatchObject({ value: "proxy" });
    expect(proxy.requests).toMatchObject([
      { url: `${url}/things`, headers: { "proxy-authorization": `Basic ${btoa("me:p@ss")}` } },
    ]);
    expect(secrets).toContain("p@ss");
    expect(
      await connect({ env: { API_BASE_URL: url, HTTP_PROXY, no_proxy: "127.0.0.1" } }).call(),
    ).toMatchObject({ value: "direct" });
  });

  it.each([
    ["example.test, 127.0.0.0/8", "direct", false],
    ["10.0.0.0/8,fd00::/8", "proxy", false],
    ["127.0.0.0/33", "proxy", true],
  ])("with NO_PROXY=%s go %s", async (NO_PROXY, value, warns) => {
    const proxy = await startService({ json: "proxy" });
    const env = { HTTP_PROXY: proxy.url, NO_PROXY };
    const { call, logged } = await serve({ json: "direct" }, { env });
    expect(await call()).toMatchObject({ value });
    expect(logged.join("").includes("not a range")).toBe(warns);
  });

  it("tunnel through HTTPS_PROXY to a private authority's service", async () => {
    const { API_BASE_URL, authority, port } = await startSecureService();
    const proxy = await startService();
    const tunnels: unknown[] = [];
    proxy.server.on("connect", (request, client) => {
      tunnels.push(request.url);
      const service = dial(port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const socket of [client, service]) socket.on("error", () => socket.destroy());
      client.pipe(service).pipe(client);
    });
    const { call } = connect({
      env: { API_BASE_URL, HTTPS_PROXY: proxy.url, NODE_EXTRA_CA_CERTS: authority },
    });
    expect(await call()).toMatchObject({ value: [1] });
    expect(tunnels).toEqual([`127.0.0.1:${port}`]);
  });
});
