import { installFastMcp } from "../setup/peers.js";
import { timeCalls } from "./calls.js";
import type { Bench, Row } from "./measure.js";
import { interleave, mapValues, medians } from "./sampling.js";
import { sampleStart } from "./start.js";

const ROUNDS = 5;

/** Python's FastMCP takes seconds to start, so it has rounds of its own, and only Petstore. */
export async function measureFastMcp(bench: Bench): Promise<Row[]> {
  const { servers, rounds = ROUNDS } = bench;
  const pair = { ours: servers.ours("petstore"), fastmcp: servers.fastMcp(installFastMcp()) };
  const starts = await interleave(
    rounds,
    mapValues(pair, (server) => () => sampleStart(server)),
  );
  const calls = await timeCalls(pair, { ...bench, rounds });
  return [
    { label: "Start to first list, beside FastMCP", unit: "ms", values: medians(starts, "listMs") },
    { label: "Call over stdio, beside FastMCP", unit: "ms", values: calls },
  ];
}
