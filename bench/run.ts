import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseArgs } from "node:util";
import { measureCalls, measureToolCount } from "./measures/calls.js";
import { measureFastMcp } from "./measures/fastmcp.js";
import { measureFirstTool } from "./measures/first-tool.js";
import { measureGeneration, measureScaling } from "./measures/generation.js";
import { measureHttp } from "./measures/http.js";
import { measureInstall } from "./measures/install.js";
import type { Measure, Row } from "./measures/measure.js";
import { measureProject } from "./measures/project.js";
import { measureSearch, measureStart } from "./measures/start.js";
import { measureTokens } from "./measures/tokens.js";
import { drawChart } from "./report/chart.js";
import { describeMachine, formatTable } from "./report/table.js";
import { CACHE, ROOT, npm, progress } from "./setup/commands.js";
import { startMock } from "./setup/mock.js";
import { installPeers } from "./setup/peers.js";
import { Servers } from "./setup/servers.js";
import { findSpecs } from "./setup/specs.js";

// Tokens come last: the tokenizer makes this process large, and so slow to start others from.
const MEASURES: Record<string, Measure> = {
  start: measureStart,
  calls: measureCalls,
  tools: measureToolCount,
  search: measureSearch,
  fastmcp: measureFastMcp,
  http: measureHttp,
  generate: measureGeneration,
  scaling: measureScaling,
  first: measureFirstTool,
  project: measureProject,
  install: measureInstall,
  tokens: measureTokens,
};

const USAGE = `Usage: npm run bench -- [--only NAMES] [--rounds N] [--github FILE]

  --only NAMES   Some of ${Object.keys(MEASURES).join(",")}
  --rounds N     Samples behind each median, in place of each measure's own number
  --github FILE  A copy of GitHub's spec, to save the download
`;

function refuse(problem: string): never {
  process.stderr.write(`${problem}\n\n${USAGE}`);
  process.exit(2);
}

function readFlags(): { measures: [string, Measure][]; rounds?: number; github?: string } {
  const text = { type: "string" } as const;
  let flags;
  try {
    flags = parseArgs({ options: { only: text, rounds: text, github: text } }).values;
  } catch (error) {
    refuse((error as Error).message);
  }
  const names = flags.only?.split(",") ?? Object.keys(MEASURES);
  const unknown = names.find((name) => !Object.hasOwn(MEASURES, name));
  if (unknown !== undefined) refuse(`There is no measure named "${unknown}".`);
  if (!/^[1-9]\d*$/.test(flags.rounds ?? "1")) refuse("--rounds takes a whole number above 0.");
  return {
    measures: Object.entries(MEASURES).filter(([name]) => names.includes(name)),
    rounds: flags.rounds === undefined ? undefined : Number(flags.rounds),
    github: flags.github,
  };
}

const { measures, rounds, github } = readFlags();
const machine = describeMachine();
progress("Building mcpkiln");
npm(["run", "build"], ROOT);
installPeers();
const specs = findSpecs(github);

const rows: Row[] = [];
const mock = await startMock();
try {
  const bench = { specs, mockUrl: mock.url, servers: new Servers(specs, mock.url), rounds };
  for (const [name, measure] of measures) {
    progress(`Measuring: ${name}`);
    rows.push(...(await measure(bench)));
    // After each measure, so that a later failure loses nothing.
    writeFileSync(join(CACHE, "results.json"), JSON.stringify({ machine, rows }, null, 2));
  }
} finally {
  await mock.stop();
}

console.log(`\n${machine}\n\n${formatTable(rows)}`);
if (measures.length === Object.keys(MEASURES).length) {
  const chart = join(ROOT, "docs", "performance.svg");
  writeFileSync(chart, drawChart(rows));
  progress(`Wrote ${relative(ROOT, chart)}`);
}
