import { expect, it } from "vitest";
import { callOf, connect, send, startServer, until } from "../../runtime/http/harness.js";
import { confirmedCall } from "./confirmed-call.js";
import { freePort } from "../../support/free-port.js";
import { REDIS_PASSWORD, redisUrl, startRedis, stop } from "./daemons.js";

const MCP_SECRET = "one secret that every replica has";

const isLimited = async (url: string) =>
  (await send(url, callOf("whoami"))).text.includes("RATE_LIMITED");

it("holds one rate limit across replicas, and apart from other servers", async () => {
  const port = await freePort();
  await startRedis(port);
  const env = { MCP_REDIS_URL: redisUrl(port), MCP_RATE_LIMIT: "2" };
  const [one, two] = [await startServer(env), await startServer(env)];
  const other = await startServer(env, { catalog: { name: "other" } });

  const limited = [];
  for (const { url } of [one, two, one, two, other]) limited.push(await isLimited(url));
  expect(limited).toEqual([false, false, true, true, false]);
});

it("lets a confirmation work once, on whichever replica is first", async () => {
  const port = await freePort();
  await startRedis(port);
  const env = { MCP_REDIS_URL: redisUrl(port), MCP_SECRET };
  const [asker, one, two] = [
    await startServer(env),
    await startServer(env),
    await startServer(env),
  ];

  const resend = await confirmedCall(asker.url, "erase");
  await Promise.all([one, two, one, two].map(({ url }) => resend(url)));
  expect([...one.done, ...two.done]).toHaveLength(1);
});

it.each(["absent", "killed", "hung"])("confirms nothing while Redis is %s", async (state) => {
  const port = await freePort();
  const redis = state === "absent" ? undefined : await startRedis(port);
  const { url, done, logs } = await startServer({ MCP_REDIS_URL: redisUrl(port), MCP_SECRET });
  const client = await connect("modern", url, { confirm: () => true });
  if (state === "killed") await stop(redis!, "SIGKILL");
  if (state === "hung") redis?.kill("SIGSTOP");

  expect((await client.call("whoami")).isError).toBeFalsy();
  const refused = await client.call("erase");
  expect(refused._meta?.["mcpkiln/error"]).toMatchObject({ code: "UPSTREAM_UNAVAILABLE" });
  expect(done).toEqual([]);

  if (state === "hung") redis?.kill("SIGCONT");
  else await startRedis(port);
  await expect
    .poll(async () => (await client.call("erase")).isError, { ...until, interval: 200 })
    .toBeFalsy();
  expect(done).toHaveLength(1);
  expect(logs.filter(({ msg }) => String(msg).startsWith("Redis is down"))).toHaveLength(1);
  expect(JSON.stringify(logs)).not.toContain(REDIS_PASSWORD);
});

it("keeps a limit on each replica while Redis is down", async () => {
  const { url } = await startServer({
    MCP_REDIS_URL: redisUrl(await freePort()),
    MCP_RATE_LIMIT: "1",
  });
  expect([await isLimited(url), await isLimited(url)]).toEqual([false, true]);
});
