import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { type HttpServer, serveOverHttp } from "../../support/http-server.js";
import { build, succeed, workspace } from "../../support/project.js";
import { type Call, credentialsOf, runCaller, tokenOf } from "./callers.js";
import { confirmedCall } from "./confirmed-call.js";
import { freePort } from "../../support/free-port.js";
import { REDIS_PASSWORD, redisUrl, startNginx, startRedis } from "./daemons.js";
import { CREDENTIAL_PREFIX, ID_CARD, startUpstream } from "./upstream.js";

const CALLS = 20_000;
const CALLERS = Array.from({ length: 50 }, (_, index) => ({
  caller: `caller${index}`,
  era: index % 2 === 0 ? ("modern" as const) : ("legacy" as const),
}));
/** Callers stop here whatever happens, so that the run cannot outlive the test. */
const GIVE_UP_MS = 8 * 60_000;
/** About 400 bytes for each call that the steady replica serves between the two readings. */
const MAX_GROWTH_BYTES = 3_000_000;

const MCP_SECRET = "signing-secret-of-both-replicas";
const SECRETS = [ID_CARD, CREDENTIAL_PREFIX, tokenOf(""), MCP_SECRET, REDIS_PASSWORD];
const UPSTREAM_FAILURES = ["TIMEOUT", "RATE_LIMITED", "UPSTREAM_UNAVAILABLE", "UPSTREAM_ERROR"];

const fixture = (name: string): URL => new URL(`fixtures/${name}`, import.meta.url);

async function deploy() {
  const space = workspace();
  onTestFinished(() => space.remove());
  const project = await space.create("payments", ["--from", fileURLToPath(fixture("mcp.yaml"))]);
  await succeed(build(project));

  const upstream = await startUpstream();
  const redisPort = await freePort();
  await startRedis(redisPort);
  const env = {
    API_BASE_URL: upstream.url,
    MCP_TOKENS: CALLERS.map(({ caller }) => `${caller}:${tokenOf(caller)}`).join(),
    MCP_SECRET,
    MCP_REDIS_URL: redisUrl(redisPort),
    MCP_RATE_LIMIT: String(CALLS),
    LOG_RESULTS: "1",
  };
  const replicas: HttpServer[] = [];
  async function startReplica(port: number): Promise<HttpServer> {
    const nodeFlags = ["--expose-gc", "--import", fixture("heap-probe.js").href];
    const replica = await serveOverHttp(project, env, { port, nodeFlags });
    onTestFinished(async () => {
      await replica.stop();
    });
    replicas.push(replica);
    return replica;
  }
  const steady = await startReplica(0);
  const restarted = await startReplica(0);
  const portOf = ({ url }: HttpServer): number => Number(new URL(url).port);

  return {
    url: await startNginx(replicas.map(portOf)),
    upstream,
    replicas,
    async restart(): Promise<number | null> {
      const status = await restarted.stop();
      await startReplica(portOf(restarted));
      return status;
    },
    async memory(): Promise<number> {
      steady.process.send("measure");
      return (await once(steady.process, "message"))[0];
    },
  };
}

function tally(values: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const value of values) counts[value] = (counts[value] ?? 0) + 1;
  return counts;
}

it("serves 50 callers for 20,000 calls through a restart and a failing upstream", async () => {
  const deployment = await deploy();
  const { url, upstream, replicas } = deployment;
  const calls: Call[] = [];
  const startedAt = Date.now();
  let issued = 0;
  let restart: Promise<number | null> | undefined;

  /** Runs every caller until `total` calls have ended, and reads the memory once all is quiet. */
  async function runUntil(total: number): Promise<number> {
    function next(): number | undefined {
      if (issued === CALLS / 2) restart ??= deployment.restart();
      return issued < total && Date.now() - startedAt < GIVE_UP_MS ? issued++ : undefined;
    }
    await Promise.all(
      CALLERS.map((each) => runCaller(url, each, next, (call) => calls.push(call))),
    );
    return deployment.memory();
  }
  const warm = await runUntil(CALLS / 4);
  await runUntil((CALLS * 3) / 4);
  // Draining may outlast the calls on a fast machine, and the new replica must get its share.
  expect(await restart, "the exit status after SIGTERM").toBe(0);
  const final = await runUntil(CALLS);
  const seconds = (Date.now() - startedAt) / 1000;

  const outcomes = tally(calls.map(({ outcome }) => outcome));
  const served = replicas.map((replica) => replica.log().split('"outcome":"ok"').length - 1);
  const megabytes = [warm, final].map((bytes) => (bytes / 1e6).toFixed(1)).join(" -> ");
  console.log({ seconds, outcomes, faults: upstream.faults, served, megabytes });

  expect(calls).toHaveLength(CALLS);
  expect(outcomes["ok"]).toBeGreaterThan(CALLS * 0.9);
  expect(Math.min(...Object.values(upstream.faults))).toBeGreaterThan(50);
  expect(Math.min(...served), "each replica took part, the new one too").toBeGreaterThan(0);

  // The kernel resets a connection that it had queued just as the replica stopped listening.
  const undelivered = outcomes["bad gateway"] ?? 0;
  expect(undelivered).toBeLessThan(CALLERS.length / 2);

  // A restart costs an older client its session, or a question that it had yet to answer.
  const isExplained = ({ outcome, era }: Call): boolean =>
    ["ok", "bad gateway", ...UPSTREAM_FAILURES].includes(outcome) ||
    (era === "legacy" &&
      ["session lost", "answer lost", "CONFIRMATION_REQUIRED"].includes(outcome));
  expect(calls.filter((call) => !isExplained(call))).toEqual([]);

  const succeeded = calls.filter(({ outcome }) => outcome === "ok");
  const crossed = succeeded.filter(
    ({ data, nonce, caller }) => data?.nonce !== nonce || data.tenant !== caller,
  );
  expect(crossed).toEqual([]);
  expect(upstream.mixedUp).toEqual([]);

  expect(
    [...upstream.writes].filter(([, times]) => times > 1),
    "repeated writes",
  ).toEqual([]);
  const lost = succeeded.filter(
    ({ tool, nonce }) => tool !== "get_payment" && !upstream.writes.has(nonce),
  );
  expect(lost, "writes reported but not made").toEqual([]);
  const unconfirmed = calls.filter(
    ({ outcome, nonce }) => outcome === "answer lost" && upstream.writes.has(nonce),
  );
  expect(unconfirmed, "writes made without a yes").toEqual([]);

  const lines = replicas.flatMap((replica) => replica.log().trimEnd().split("\n"));
  const texts = [...lines, ...calls.map(({ text }) => text)];
  expect(
    texts.filter((text) => SECRETS.some((secret) => text.includes(secret))).slice(0, 3),
  ).toEqual([]);
  const audited = lines
    .map((line) => JSON.parse(line))
    .filter((line) => line.capability && line.outcome);
  expect(audited, "one audit line for each call").toHaveLength(CALLS - undelivered);

  expect(final - warm, "memory growth").toBeLessThan(MAX_GROWTH_BYTES);

  // A yes that arrives again, at both replicas, still makes one refund.
  upstream.heal();
  const nonce = "caller0_replayed";
  const resend = await confirmedCall(url, "refund_payment", { nonce }, credentialsOf("caller0"));
  await Promise.all(replicas.map((replica) => resend(replica.url)));
  expect(upstream.writes.get(nonce)).toBe(1);
});
