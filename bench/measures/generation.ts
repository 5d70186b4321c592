import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BARE_ENV, CACHE, PROCESSES, ROOT, run } from "../setup/commands.js";
import { generatorCommand, ourCommand } from "../setup/servers.js";
import type { Bench, Row } from "./measure.js";
import { interleave, medians, millisecondsFor } from "./sampling.js";

const ROUNDS = 9;
const SCALING_ROUNDS = 3;
const SCALE = 10;

const OUTPUT = join(CACHE, "generated");
const MEMORY_RECORD = join(CACHE, "memory.txt");

type Sample = Record<"seconds" | "megabytes", number>;

/** Wall time, and the sum of the peaks of the process and any that it starts. */
async function timeCommand(args: string[], cwd?: string): Promise<Sample> {
  writeFileSync(MEMORY_RECORD, "");
  const NODE_OPTIONS = `--require ${JSON.stringify(join(PROCESSES, "record-memory.cjs"))}`;
  const env = { ...BARE_ENV, NODE_OPTIONS, MEMORY_RECORD };
  const seconds = (await millisecondsFor(() => run(process.execPath, args, { env, cwd }))) / 1000;
  const peaks = readFileSync(MEMORY_RECORD, "utf8").trim().split("\n").map(Number);
  return { seconds, megabytes: peaks.reduce((sum, peak) => sum + peak) / 1024 };
}

function sampleGeneration(args: string[]): Promise<Sample> {
  rmSync(OUTPUT, { recursive: true, force: true });
  return timeCommand(args);
}

function megabytesIn(folder: string): number {
  const sizes = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => statSync(join(parentPath, name)).size);
  return sizes.reduce((sum, size) => sum + size) / 2 ** 20;
}

export async function measureGeneration(bench: Bench): Promise<Row[]> {
  const { specs, mockUrl, rounds = ROUNDS } = bench;
  const settled = join(CACHE, "settled");
  const generate = [join(ROOT, "bin", "mcpkiln.js"), "generate"];
  rmSync(settled, { recursive: true, force: true });
  run(process.execPath, ourCommand(specs.github, settled, mockUrl));
  // A run that finds nothing to write is what lets later ones skip their work.
  run(process.execPath, generate, { cwd: settled, env: BARE_ENV });
  const { unchanged, ...samples } = await interleave(rounds, {
    unchanged: () => timeCommand(generate, settled),
    ours: () => sampleGeneration(ourCommand(specs.github, OUTPUT, mockUrl)),
    generator: () => sampleGeneration(generatorCommand(specs.github, OUTPUT, mockUrl)),
  });
  return [
    {
      label: "Generation, GitHub",
      unit: "s",
      values: medians(samples, "seconds"),
      target: { ratio: 2 },
      charted: true,
    },
    {
      label: "`generate` with nothing changed",
      unit: "s",
      values: medians({ ...samples, ours: unchanged }, "seconds"),
      target: { ratio: 0.6 },
    },
    {
      label: "Generation's peak memory",
      unit: "MB",
      values: medians(samples, "megabytes"),
      target: { value: 400 },
    },
    {
      label: "GitHub's project on disk",
      unit: "MB",
      values: { ours: megabytesIn(settled) },
      target: { value: 9 },
    },
  ];
}

export async function measureScaling(bench: Bench): Promise<Row[]> {
  const { specs, mockUrl, rounds = SCALING_ROUNDS } = bench;
  const large = join(CACHE, "github-multiplied.json");
  run(process.execPath, [join(PROCESSES, "multiply-spec.js"), specs.github, large, String(SCALE)]);
  const samples = await interleave(rounds, {
    large: () => sampleGeneration(ourCommand(large, OUTPUT, mockUrl)),
    github: () => sampleGeneration(ourCommand(specs.github, OUTPUT, mockUrl)),
  });
  const growth = (what: string, { large, github }: Record<keyof typeof samples, number>): Row => ({
    label: `Generation at ${SCALE} times the operations: ${what}`,
    unit: "times",
    values: { ours: large / github },
    target: { value: 12 },
  });
  return [
    growth("time", medians(samples, "seconds")),
    growth("memory", medians(samples, "megabytes")),
  ];
}
