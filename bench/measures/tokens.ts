import { createRequire } from "node:module";
import { join } from "node:path";
import { withStdio } from "../clients/stdio.js";
import { PEERS } from "../setup/peers.js";
import type { Server } from "../setup/servers.js";
import type { SpecName } from "../setup/specs.js";
import type { Bench, Row } from "./measure.js";

/** The size of the tool definitions as compact JSON, in the o200k_base encoding. */
export async function measureTokens({ servers }: Bench): Promise<Row[]> {
  const requirePeer = createRequire(join(PEERS, "package.json"));
  const tokenizer = requirePeer("gpt-tokenizer/encoding/o200k_base") as {
    countTokens(text: string): number;
  };
  const count = async (server: Server): Promise<number> =>
    tokenizer.countTokens(JSON.stringify(await withStdio(server, (each) => each.open())));
  const countAll = async (spec: SpecName): Promise<Row["values"]> => ({
    ours: await count(servers.ours(spec)),
    generator: await count(servers.generator(spec)),
    proxy: await count(servers.proxy(spec)),
  });
  return [
    { label: "Tool list, Petstore", unit: "tokens", values: await countAll("petstore") },
    {
      label: "Tool list, GitHub",
      unit: "tokens",
      values: await countAll("github"),
      target: { value: 1000 },
      charted: true,
    },
  ];
}
