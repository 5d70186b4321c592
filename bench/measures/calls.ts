import { getItemDirectly } from "../clients/direct.js";
import { SdkConnection } from "../clients/sdk.js";
import { StdioConnection } from "../clients/stdio.js";
import type { Server } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { interleave, mapValues, median, millisecondsFor } from "./sampling.js";

const ROUNDS = 20;
const CALLS_PER_ROUND = 100;

/** The median time of a call, made one at a time, to each server and straight to the mock. */
export async function timeCalls<Key extends string>(
  servers: Record<Key, Server>,
  { mockUrl, rounds = ROUNDS }: Bench,
  Connection: typeof StdioConnection | typeof SdkConnection = StdioConnection,
): Promise<Record<Key | "floor", number>> {
  const connections: (StdioConnection | SdkConnection)[] = [];
  const calls = mapValues(servers, (server) => {
    const connection = new Connection(server);
    connections.push(connection);
    return () => connection.getItem(server);
  });
  try {
    await Promise.all(connections.map((connection) => connection.open()));
    const samplers = mapValues<Key | "floor", () => Promise<void>, () => Promise<number[]>>(
      { ...calls, floor: () => getItemDirectly(mockUrl) },
      (call) => () => timeRound(call),
    );
    return mapValues(await interleave(rounds, samplers), (times) => median(times.flat()));
  } finally {
    await Promise.all(connections.map((connection) => connection.close()));
  }
}

async function timeRound(call: () => Promise<void>): Promise<number[]> {
  const times = [];
  while (times.length < CALLS_PER_ROUND) times.push(await millisecondsFor(call));
  return times;
}

export async function measureCalls(bench: Bench): Promise<Row[]> {
  const servers = bench.servers.all("petstore");
  return [
    {
      label: "Call over stdio, Petstore",
      unit: "ms",
      values: await timeCalls(servers, bench),
      target: { ratio: 0.75 },
      charted: true,
    },
    {
      label: "The same through the SDK's 1.x client",
      unit: "ms",
      values: await timeCalls(servers, bench, SdkConnection),
      target: { ratio: 0.7 },
    },
  ];
}

/** The same operation, among the 20 of its tag and among all of GitHub's. */
export async function measureToolCount(bench: Bench): Promise<Row[]> {
  const { servers } = bench;
  const few = servers.ours("github", "gists");
  const { few: ours, ...values } = await timeCalls({ ...servers.all("github"), few }, bench);
  return [
    { label: "Call over stdio, all of GitHub", unit: "ms", values, target: { ratio: 0.75 } },
    { label: "Call over stdio, 20 of its tools", unit: "ms", values: { ours } },
  ];
}
