import { expect, it, onTestFinished, vi } from "vitest";
import {
  ALICE,
  BOB,
  bearer,
  callOf,
  INITIALIZE,
  openSession,
  rpc,
  send,
  startServer,
  TOKENS,
  until,
} from "./harness.js";

const ping = async (url: string, headers: Record<string, string>) =>
  (await send(url, rpc("ping", {}, "ping"), headers)).status;

it("lets nobody but its caller use or end a session", async () => {
  const { url, logs } = await startServer(TOKENS);
  const alice = await openSession(url, bearer(ALICE));
  const asBob = { ...alice, ...bearer(BOB) };

  expect(await ping(url, asBob)).toBe(404);
  expect(logs.at(-1)).toMatchObject({ caller: "bob", outcome: "NOT_FOUND" });
  expect((await send(url, undefined, asBob, "DELETE")).status).toBe(404);
  expect(await ping(url, { "mcp-session-id": alice["mcp-session-id"] })).toBe(401);

  expect(await ping(url, alice)).toBe(200);
  expect((await send(url, undefined, alice, "DELETE")).status).toBe(200);
  expect(await ping(url, alice)).toBe(404);
});

it("expires a session that is idle, and no other", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { url } = await startServer({ MCP_SESSION_SECONDS: "60" });
  const [idle, used] = [await openSession(url), await openSession(url)];
  vi.setSystemTime(Date.now() + 40_000);
  await ping(url, used);
  vi.setSystemTime(Date.now() + 40_000);
  expect([await ping(url, idle), await ping(url, used)]).toEqual([404, 200]);
});

it("makes room at the cost of the caller who holds the most", async () => {
  const { url } = await startServer({ ...TOKENS, MCP_MAX_SESSIONS: "3" });
  const sessions = [await openSession(url, bearer(ALICE))];
  for (let count = 0; count < 4; count++) sessions.push(await openSession(url, bearer(BOB)));
  const statuses = await Promise.all(sessions.map((session) => ping(url, session)));
  expect(statuses).toEqual([200, 404, 404, 200, 200]);
});

it("never takes a session from a running call", async () => {
  const { url, held } = await startServer({ MCP_MAX_SESSIONS: "1" });
  const call = send(url, callOf("hold"), await openSession(url));
  await expect.poll(() => held.length, until).toBe(1);
  expect((await send(url, INITIALIZE)).status).toBe(503);
  held[0]?.finish();
  expect((await call).text).toContain('"held":true');
});

it("refuses an id that is in use, whose replies could cross", async () => {
  const { url, held } = await startServer();
  const session = await openSession(url);
  const call = send(url, callOf("hold", 1), session);
  await expect.poll(() => held.length, until).toBe(1);
  expect((await send(url, callOf("whoami", 1), session)).status).toBe(400);
  held[0]?.finish();
  expect((await call).text).toContain('"held":true');
});

it("cancels and answers a call whose session is ended", async () => {
  const { url, held } = await startServer();
  const session = await openSession(url);
  const call = send(url, callOf("hold"), session);
  await expect.poll(() => held.length, until).toBe(1);
  await send(url, undefined, session, "DELETE");
  expect((await call).text).toContain("The session ended");
  expect(held[0]?.signal.aborted).toBe(true);
});
