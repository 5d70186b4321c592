import { spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getItemDirectly } from "../clients/direct.js";
import { HttpConnection } from "../clients/http.js";
import { CACHE, stop } from "../setup/commands.js";
import type { Server } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { interleave, mapValues, median } from "./sampling.js";

const ROUNDS = 5;
const ROUND_MS = 1500;
const CALLS_AT_ONCE = 16;
const STREAM_OPENS_MS = 500;
const HOST = "127.0.0.1";

async function freePort(): Promise<number> {
  const listener = createServer().listen(0, HOST);
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}

function isListening(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(port, HOST).on("error", () => resolve(false));
    socket.on("connect", () => socket.end(() => resolve(true)));
  });
}

async function callsPerSecond(call: () => Promise<void>): Promise<number> {
  const startedAt = performance.now();
  let calls = 0;
  const keepCalling = async (): Promise<void> => {
    for (; performance.now() - startedAt < ROUND_MS; calls++) await call();
  };
  await Promise.all(Array.from({ length: CALLS_AT_ONCE }, keepCalling));
  return (calls * 1000) / (performance.now() - startedAt);
}

/** openapi-mcp-generator is left out: its HTTP server cannot be kept to loopback. */
export async function measureHttp({ servers, mockUrl, rounds = ROUNDS }: Bench): Promise<Row[]> {
  const cleanups: (() => Promise<void>)[] = [];

  async function serve(server: Server, flags: string[], env = {}): Promise<() => Promise<void>> {
    const port = await freePort();
    const args = [...server.args, ...flags, "--host", HOST, "--port", String(port)];
    const child = spawn(process.execPath, args, { cwd: CACHE, env: { ...server.env, ...env } });
    for (const log of [child.stdout, child.stderr]) log.resume();
    const connection = new HttpConnection(`http://${HOST}:${port}`);
    cleanups.push(
      () => connection.close(),
      () => stop(child),
    );
    while (!(await isListening(port))) {
      if (child.exitCode !== null) throw new Error(`node ${args.join(" ")} did not start.`);
      await sleep(50);
    }
    await connection.initialize();
    connection.listen();
    await sleep(STREAM_OPENS_MS);
    return () => connection.getItem(server);
  }

  try {
    const calls = {
      // Raised, not turned off, so that each call is still counted.
      ours: await serve(servers.ours("petstore"), ["--http"], { MCP_RATE_LIMIT: "10000000" }),
      proxy: await serve(servers.proxy("petstore"), ["--transport", "http"]),
      floor: () => getItemDirectly(mockUrl),
    };
    const samples = await interleave(
      rounds,
      mapValues(calls, (call) => () => callsPerSecond(call)),
    );
    const label = `HTTP throughput, ${CALLS_AT_ONCE} at once`;
    return [{ label, unit: "calls/s", values: mapValues(samples, median) }];
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}
