import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { createMemoryStore } from "../../../src/runtime/base/store.js";
import { serveLocalPages } from "../../../src/runtime/node/local-pages.js";
import { Browser, getNote, start as startSigningIn } from "../features/sign-in/harness.js";
import { send, startServer, until } from "../http/harness.js";
import { ID_NUMBER, deleteClaim, fileClaim, handled, tool } from "../support/catalog.js";
import { CLIENTS, type Setup, failureOf, start, temporaryFolder } from "../support/session.js";

const Reason = z.object({
  reason: z.string(),
  amount: z.number(),
  kind: z.enum(["fraud", "error"]),
  urgent: z.boolean(),
});
const begun = vi.fn();
const entries = [
  tool("delete_claim", deleteClaim, { confirm: true, route: "DELETE /claims/{id}" }),
  tool("file_claim", fileClaim),
  tool(
    "reject_claim",
    handled(async (_, { ask }) => {
      begun();
      return { answer: (await ask("Why?", Reason)) ?? "none" };
    }),
  ),
];
const catalog = {
  builtins: ["call_write_tool", "run_write_code"],
  sandbox: () => import("../../../src/runtime/node/sandbox/index.js"),
};
const FORM = "reason=%E9%87%8D%E5%A4%8D&amount=1.5&kind=error&decision=allow";
const ANSWER = { answer: { reason: "重复", amount: 1.5, kind: "error", urgent: false } };
const writes = ({ requests }: { requests: { method: string; url: string }[] }) =>
  requests.map(({ method, url }) => `${method} ${url}`);

describe("over stdio", () => {
  async function open(setup: Setup = {}) {
    const file = join(temporaryFolder(), "opened");
    writeFileSync(file, "");
    const env = { MCP_CONFIRM: "page", LOG_LEVEL: "trace", BROWSER: `echo %s >> "${file}"` };
    const session = await start({ entries, catalog, ...setup, env: { ...env, ...setup.env } });
    const left = new AbortController();
    onTestFinished(() => left.abort());
    session.app.usePages({ open: await serveLocalPages(session.app, left.signal) });
    const opened = () => readFileSync(file, "utf8").match(/\S+/g) ?? [];
    const page = (index = 0) => vi.waitUntil(() => opened()[index], until);
    return { ...session, opened, page };
  }
  const post = (url: string, body = "decision=allow", headers = {}) =>
    send(url, body, { origin: new URL(url).origin, ...headers });

  test.each(["1.x", "2.x modern"] as const)(
    "one page covers each item of a %s call",
    async (client) => {
      const session = await open({ client });
      const each = [{ id: "a1" }, { id: "b2" }];
      const calling = session.call("call_write_tool", { name: "delete_claim", each });
      const url = await session.page();
      expect((await send(url)).text).toMatch(/a1[^]*b2/);
      await post(url);
      expect((await calling).isError).toBeFalsy();
      expect(writes(session)).toEqual(["DELETE /claims/a1", "DELETE /claims/b2"]);
      expect(session.opened()).toHaveLength(1);
    },
  );

  test.each(CLIENTS)("the %s client's call waits for the page, and runs once", async (client) => {
    const session = await open({ client });
    const calling = session.call("delete_claim", { id: `<b>${ID_NUMBER}` });
    const url = await session.page();
    const { text } = await send(url);
    expect(text).toMatch(/claims[^]*delete_claim[^]*DELETE \/claims/);
    expect(text).not.toMatch(new RegExp(`<b>|${ID_NUMBER}`));
    expect(session.requests).toEqual([]);

    const replies = await Promise.all([post(url), post(url)]);
    expect(replies.map(({ status }) => status)).toEqual(expect.arrayContaining([200, 404]));
    const result = await calling;
    expect(result.isError).toBeFalsy();
    expect(session.requests).toHaveLength(1);
    expect(session.audit()).toMatchObject([{ outcome: "ok", confirmedBy: "user" }]);
    expect(JSON.stringify([result, session.logs])).not.toContain(url.slice(-32));

    const again = session.call("call_write_tool", { name: "delete_claim", arguments: { id: "1" } });
    await post(await session.page(1), "decision=deny");
    expect(failureOf(await again).code).toBe("DECLINED");
    expect(session.requests).toHaveLength(1);
  });

  test("a page takes no answer from another host, origin or address, or after a cancellation", async () => {
    const session = await open();
    const controller = new AbortController();
    const call = { name: "delete_claim", arguments: { id: "1" } };
    const calling = session.client.callTool(call, { signal: controller.signal });
    const url = await session.page();
    expect((await send(url, undefined, { host: "other.example" })).status).toBe(403);
    expect((await post(url, undefined, { origin: "http://other.example" })).status).toBe(403);
    expect((await post(url, "decision=")).status).toBe(403);
    expect((await post(url.slice(0, -32) + "0".repeat(32))).status).toBe(404);

    controller.abort();
    await expect(calling).rejects.toThrow();
    await vi.waitUntil(() => session.audit().length > 0, until);
    expect((await post(url)).status).toBe(404);
    expect(session.requests).toEqual([]);
  });

  test("a call ends before hosts give up, and a later approval serves only its repeat", async () => {
    const session = await open();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
    const calling = session.call("delete_claim", { id: "1" });
    const url = await session.page();
    vi.advanceTimersByTime(45_000);
    const waited = await calling;
    expect(failureOf(waited).code).toBe("CONFIRMATION_REQUIRED");
    expect(JSON.stringify(waited)).not.toContain("127.0.0.1");

    expect((await post(url)).text).toContain("has not run yet");
    expect(session.requests).toEqual([]);
    expect((await session.call("delete_claim", { id: "1" })).isError).toBeFalsy();
    expect(writes(session)).toEqual(["DELETE /claims/1"]);
    expect(session.opened()).toHaveLength(1);
  });

  const code = 'await Promise.all(["1", "2"].map((id) => tools.delete_claim({ id })))';
  test.each([
    ["delete_claim", { id: "1" }, /允许 claims 运行 delete_claim 吗？[^]*参数：/],
    ["call_write_tool", { name: "delete_claim", each: [{ id: "1" }, { id: "2" }] }, /2 次吗？/],
    ["run_write_code", { code }, /这 2 项更改/],
  ])("asks about %s in the browser's language", async (name, args, question) => {
    const session = await open();
    const calling = session.call(name, args);
    const url = await session.page();
    const text = await (await fetch(url, { headers: { "accept-language": "zh-CN" } })).text();
    expect(text).toMatch(question);
    expect(text).not.toMatch(/Allow|This|Arguments/);
    await post(url, "decision=deny");
    await calling;
  });

  test("a repeat takes over from a call that the host silently gave up", async () => {
    const session = await open();
    const first = session.call("delete_claim", { id: "1" });
    const url = await session.page();
    const second = session.call("delete_claim", { id: "1" });
    expect(failureOf(await first).code).toBe("CONFIRMATION_REQUIRED");
    await post(url);
    expect((await second).isError).toBeFalsy();
    expect(writes(session)).toEqual(["DELETE /claims/1"]);
  });

  test("a handler's form is filled in on the page", async () => {
    const session = await open();
    const calling = session.call("reject_claim");
    const url = await session.page();
    expect((await send(url)).text).toMatch(/Why\?[^]*type="number"[^]*<select[^]*"checkbox"/);
    await post(url, FORM);
    expect((await calling).structuredContent).toEqual(ANSWER);
  });

  test("a browser that cannot be opened fails the call at once", async () => {
    const { call, requests } = await open({ env: { BROWSER: "no-such-browser" } });
    for (const name of ["delete_claim", "reject_claim"])
      expect(failureOf(await call(name, { id: "1" })).hint).toContain("BROWSER");
    expect(requests).toEqual([]);
  });

  test("a host that can ask still does", async () => {
    const session = await open({ ask: () => ({ action: "accept", content: { confirm: true } }) });
    expect((await session.call("delete_claim", { id: "1" })).isError).toBeFalsy();
    expect(session.opened()).toEqual([]);
  });
});

describe("by a link, on two replicas", () => {
  const ORIGIN = "http://127.0.0.1:1";
  async function replicas() {
    const store = createMemoryStore();
    const open = async (id: string) => {
      const identity = { caller: { id, claims: {} } };
      const session = await start({ entries, catalog, identity, env: { MCP_SECRET: "shared" } });
      session.app.useStore(store);
      session.app.usePages({ linkTo: (token) => `${ORIGIN}/${token}` });
      return session;
    };
    const [one, two, bob] = await Promise.all([open("ann"), open("ann"), open("bob")]);
    const allow = async (url: string, body = "decision=allow") => {
      const request = new Request(url, { method: "POST", body });
      return (await (await two.app.approvals()).respond(request, url.slice(-64), ORIGIN)).status;
    };
    return { one, two, bob, allow };
  }
  const linkOf = (result: Parameters<typeof failureOf>[0]) =>
    String(failureOf(result).details?.url);

  test("an approval serves that caller's exact call, once", async () => {
    const { one, two, bob, allow } = await replicas();
    const link = linkOf(await one.call("delete_claim", { id: "1" }));
    expect(linkOf(await two.call("delete_claim", { id: "1" }))).toBe(link);
    expect(await allow(link)).toBe(200);
    expect(linkOf(await one.call("delete_claim", { id: "2" }))).not.toBe(link);
    expect(linkOf(await bob.call("delete_claim", { id: "1" }))).not.toBe(link);

    await Promise.all([one, two, one, two].map(({ call }) => call("delete_claim", { id: "1" })));
    expect([one, two, bob].flatMap(writes)).toEqual(["DELETE /claims/1"]);
    expect(await allow(link)).toBe(404);
    expect(linkOf(await one.call("delete_claim", { id: "1" }))).not.toBe(link);
  });

  test("one page covers all the items of a call", async () => {
    const { one, two, allow } = await replicas();
    const args = { name: "delete_claim", each: [{ id: "1" }, { id: "2" }] };
    const link = linkOf(await one.call("call_write_tool", args));
    expect(linkOf(await two.call("call_write_tool", args))).toBe(link);
    await allow(link);
    for (const { call } of [two, one]) await call("call_write_tool", args);
    expect([one, two].flatMap(writes)).toEqual(["DELETE /claims/1", "DELETE /claims/2"]);
  });

  test("a script goes on from its question", async () => {
    const { one, two, allow } = await replicas();
    const code = `await tools.file_claim({}); await tools.delete_claim({ id: "1" }); return 1;`;
    const link = linkOf(await one.call("run_write_code", { code }));
    expect(linkOf(await two.call("run_write_code", { code }))).toBe(link);
    await allow(link);
    expect((await two.call("run_write_code", { code })).isError).toBeFalsy();
    expect([one, two].flatMap(writes)).toEqual(["POST /claims", "DELETE /claims/1"]);
  });

  test("an approval expires, and a script that waited for it does not start afresh", async () => {
    const { one, allow } = await replicas();
    const code = `await tools.file_claim({}); await tools.delete_claim({ id: "1" });`;
    const link = linkOf(await one.call("run_write_code", { code }));
    await allow(linkOf(await one.call("delete_claim", { id: "1" })));
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 601_000 });
    onTestFinished(() => void vi.useRealTimers());
    expect(await allow(link)).toBe(404);
    await expect(one.call("run_write_code", { code })).rejects.toThrow("check them");
    await one.call("delete_claim", { id: "1" });
    expect(writes(one)).toEqual(["POST /claims"]);
  });

  test("a handler goes on from its form, and no other replica starts it again", async () => {
    const { one, two, allow } = await replicas();
    begun.mockClear();
    await allow(linkOf(await one.call("reject_claim")), FORM);
    expect((await one.call("reject_claim")).structuredContent).toEqual(ANSWER);
    linkOf(await one.call("reject_claim"));
    await expect(two.call("reject_claim")).rejects.toThrow("another replica holds it");
    expect(begun).toHaveBeenCalledTimes(2);
  });
});

test("over HTTP, pages need built-in sign-in", async () => {
  await expect(startServer({ MCP_CONFIRM: "page" })).rejects.toThrow("perUser");
});

test("over HTTP, a link works only in a browser that is signed in as the caller", async () => {
  const tools = [tool("delete_note", { ...getNote, method: "DELETE" }, { confirm: true })];
  const server = await startSigningIn({ tools, env: { MCP_CONFIRM: "page" } });
  const alice = await server.signIn({ key: "key-of-alice" });
  const bob = await server.signIn({ key: "key-of-bob" });
  const remove = async (token: string) =>
    JSON.parse(await server.call(token, "delete_note")).result;
  const link = String(failureOf(await remove(alice.token)).details?.url);
  const allow = (browser: Browser, headers = {}) =>
    browser.open(link, { method: "POST", body: "decision=allow", headers });

  const stranger = new Browser(server.send);
  for (const browser of [bob.browser, stranger]) {
    await allow(browser, { authorization: `Bearer ${alice.token}` });
    await browser.open(link);
    expect(browser.page).not.toContain("delete_note");
  }
  expect((await allow(alice.browser, { origin: "http://127.0.0.1:1" })).status).toBe(403);
  expect((await remove(alice.token)).isError).toBe(true);

  // On another device, she proves her account and comes back to the question.
  await stranger.submit({ key: "key-of-alice" });
  expect(stranger.page).toContain("delete_note");
  expect((await allow(alice.browser)).status).toBe(200);
  expect((await remove(bob.token)).isError).toBe(true);
  expect((await remove(alice.token)).structuredContent).toMatchObject({ owner: "alice" });
  expect((await remove(alice.token)).isError).toBe(true);
  expect(server.service.requests.filter(({ method }) => method === "DELETE")).toHaveLength(1);
  expect(server.log()).not.toContain(link.slice(-32));
});
