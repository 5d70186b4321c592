import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { withStdio } from "../clients/stdio.js";
import { BARE_ENV, CACHE, npm, run } from "../setup/commands.js";
import { generatorCommand, ourCommand } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { interleave, mapValues, median, millisecondsFor } from "./sampling.js";

const ROUNDS = 3;
const FOLDER = join(CACHE, "first-tool");

const SPECS = [
  ["petstore", "Petstore", 0.8],
  ["github", "GitHub", 0.4],
] as const;

/** All that a newcomer waits for. The round that `interleave` drops fills npm's cache. */
export async function measureFirstTool({ specs, mockUrl, rounds = ROUNDS }: Bench): Promise<Row[]> {
  const rows: Row[] = [];
  for (const [spec, name, ratio] of SPECS) {
    const samples = await interleave(rounds, {
      ours: () => secondsToList(ourCommand(specs[spec], FOLDER, mockUrl), "dist/server.js"),
      generator: () =>
        secondsToList(generatorCommand(specs[spec], FOLDER, mockUrl), "build/index.js"),
    });
    const label = `From a spec to a listed tool, ${name}`;
    rows.push({ label, unit: "s", values: mapValues(samples, median), target: { ratio } });
  }
  return rows;
}

async function secondsToList(generate: string[], entry: string): Promise<number> {
  rmSync(FOLDER, { recursive: true, force: true });
  const milliseconds = await millisecondsFor(async () => {
    run(process.execPath, generate, { env: BARE_ENV });
    npm(["install"], FOLDER);
    // The peer's GitHub server has a type error, but is built. The list shows that a build worked.
    spawnSync("npm", ["run", "build"], { cwd: FOLDER, stdio: "ignore" });
    const server = { args: [join(FOLDER, entry)], env: BARE_ENV };
    const tools = await withStdio(server, (connection) => connection.open());
    if (tools.length === 0) throw new Error(`${entry} listed no tools.`);
  });
  return milliseconds / 1000;
}
