import { rmSync } from "node:fs";
import { join } from "node:path";
import { CACHE, npm, run } from "../setup/commands.js";
import { ourCommand } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { median, millisecondsFor } from "./sampling.js";

const ROUNDS = 1;
const STEPS = [["install"], ["run", "typecheck"], ["run", "build"], ["test"]];

/** What a user waits for in a new project. Each step must succeed. */
export async function measureProject({ specs, mockUrl, rounds = ROUNDS }: Bench): Promise<Row[]> {
  const folder = join(CACHE, "project");
  const steps = STEPS.map((args) => ({ args, seconds: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    rmSync(folder, { recursive: true, force: true });
    run(process.execPath, ourCommand(specs.github, folder, mockUrl));
    for (const { args, seconds } of steps) {
      seconds.push((await millisecondsFor(() => npm(args, folder))) / 1000);
    }
  }
  return steps.map(({ args, seconds }) => ({
    label: `GitHub project: npm ${args.join(" ")}`,
    unit: "s",
    values: { ours: median(seconds) },
  }));
}
