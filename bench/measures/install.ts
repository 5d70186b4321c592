import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, npm, ROOT } from "../setup/commands.js";
import type { Bench, Row } from "./measure.js";
import { median, millisecondsFor } from "./sampling.js";

const ROUNDS = 3;

/** What `npm create` installs before it can ask its first question, from npm's warm cache. */
export async function measureInstall({ rounds = ROUNDS }: Bench): Promise<Row[]> {
  const packing = ["pack", "--silent", "--ignore-scripts", "--pack-destination", CACHE];
  const tarball = join(CACHE, npm(packing, ROOT).trim());
  const folder = join(CACHE, "install");
  const seconds: number[] = [];
  // The first round fills the cache, and does not count.
  for (let round = 0; round <= rounds; round++) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const install = (): string => npm(["install", "--prefix", folder, tarball], folder);
    seconds.push((await millisecondsFor(install)) / 1000);
  }
  return [{ label: "Installing mcpkiln", unit: "s", values: { ours: median(seconds.slice(1)) } }];
}
