import { setTimeout as sleep } from "node:timers/promises";
import { withStdio } from "../clients/stdio.js";
import { BARE_NODE, type Server } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { interleave, mapValues, medians, millisecondsFor } from "./sampling.js";

const ROUNDS = 15;
/** Work that a server puts off until it has listed should count towards its memory. */
const SETTLE_MS = 500;

type Start = Record<"listMs" | "megabytes" | "firstCallMs", number>;

export function sampleStart(server: Server | typeof BARE_NODE): Promise<Start> {
  const startedAt = performance.now();
  return withStdio(server, async (connection) => {
    await connection.open();
    const listMs = performance.now() - startedAt;
    await sleep(SETTLE_MS);
    const megabytes = connection.residentMegabytes();
    const firstCallMs =
      "getItem" in server ? await millisecondsFor(() => connection.getItem(server)) : NaN;
    return { listMs, megabytes, firstCallMs };
  });
}

export async function measureStart({ servers, rounds = ROUNDS }: Bench): Promise<Row[]> {
  const sample = <Key extends string>(subjects: Record<Key, Server | typeof BARE_NODE>) =>
    interleave(
      rounds,
      mapValues(subjects, (server) => () => sampleStart(server)),
    );
  const searching = servers.ours("github");
  const petstore = await sample({ ...servers.all("petstore"), floor: BARE_NODE });
  const { listing, ...github } = await sample({
    ...servers.all("github"),
    floor: BARE_NODE,
    listing: { ...searching, env: { ...searching.env, MCP_TOOLS: "list" } },
  });
  const firstCall = (name: string, { ours, generator, proxy }: typeof github): Row => ({
    label: `First call, ${name}`,
    unit: "ms",
    values: medians({ ours, generator, proxy }, "firstCallMs"),
    target: { ratio: 1 },
  });
  return [
    {
      label: "Start to first list, Petstore",
      unit: "ms",
      values: medians(petstore, "listMs"),
      target: { ratio: 0.42 },
      charted: true,
    },
    {
      label: "Start to first list, GitHub",
      unit: "ms",
      values: medians(github, "listMs"),
      target: { ratio: 0.35 },
      charted: true,
    },
    {
      label: "The same with `MCP_TOOLS=list`",
      unit: "ms",
      values: medians({ ...github, ours: listing }, "listMs"),
    },
    {
      label: "Memory after listing, GitHub",
      unit: "MB",
      values: medians(github, "megabytes"),
      target: { ratio: 0.72 },
      charted: true,
    },
    firstCall("Petstore", petstore),
    firstCall("GitHub", github),
  ];
}

export async function measureSearch({ servers, rounds = ROUNDS }: Bench): Promise<Row[]> {
  const server = servers.ours("github");
  const samples = await interleave(rounds, {
    ours: () =>
      withStdio(server, async (connection) => {
        await connection.open();
        await sleep(SETTLE_MS);
        const search = (query: string, found: string) =>
          millisecondsFor(() =>
            connection.callTool({ name: "search_tools", arguments: { query } }, found),
          );
        return {
          first: await search("star a gist", "gists_star"),
          second: await search("merge a pull request", "pulls_merge"),
        };
      }),
  });
  return [
    { label: "First search, GitHub", unit: "ms", values: medians(samples, "first") },
    { label: "Second search, GitHub", unit: "ms", values: medians(samples, "second") },
  ];
}
