import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Client } from "@modelcontextprotocol/client";
import { fail, UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { apisOf } from "../../wire/apis.js";
import { isStale } from "../../conventions/stamp.js";
import { type Target, withSession } from "../client/session.js";
import { readManifest } from "../project/read-manifest.js";
import { printJson, saveJson, tell } from "../terminal.js";
import { type Case, type Cases, checkTools, EVALS, readCases, judge } from "./cases.js";
import type { ModelOptions } from "./attempt.js";
import { type Attempt, type CaseResult, formatEval, readRates, reportOf } from "./report.js";

interface EvalFlags extends ModelOptions {
  searchOnly?: boolean;
  repeat?: string;
  realApi?: boolean;
  allowWrites?: boolean;
  file?: string;
  save?: string;
  compare?: string;
  json?: boolean;
}

type Results = Pick<CaseResult, "ask" | "attempts">[];

const SEARCH_DEPTH = 5;
const QUIET = { LOG_LEVEL: "error" };

async function runCases(root: string, given: Cases, options: EvalFlags): Promise<Results> {
  const { manifest } = readManifest(root);
  if (isStale(root)) {
    const message =
      "mcp.yaml has changed since the code was generated, so the run would not measure it.";
    fail({ code: "stale-output", message, fix: 'Run "mcpkiln generate" first.' });
  }
  const model = options.searchOnly ? undefined : (await import("./attempt.js")).modelOf(options);
  const { repeat = 1, realApi, allowWrites } = options;
  const listing = { dir: root, env: { ...QUIET, MCP_TOOLS: "list" } };
  const { tools } = await withSession(listing, {}, (client) => client.listTools());
  const names = tools.map(({ name }) => name);
  checkTools(given, names);

  const each = async (
    times: number,
    attempt: (one: Case) => Promise<Attempt>,
  ): Promise<Results> => {
    const results: Results = [];
    for (const [index, one] of given.cases.entries()) {
      const attempts: Attempt[] = [];
      while (attempts.length < times) {
        attempts.push(await attempt(one));
        const place = `Case ${index + 1} of ${given.cases.length}, attempt ${attempts.length} of ${times}`;
        tell(`${place}: ${attempts.at(-1)?.outcome}`);
      }
      results.push({ ask: one.ask, attempts });
    }
    return results;
  };
  if (!model) {
    const searching = { dir: root, env: { ...QUIET, MCP_TOOLS: "search" } };
    return withSession(searching, {}, (client) => each(1, (one) => search(client, one)));
  }

  const isMocked =
    !realApi && apisOf(manifest).length > 0 && existsSync(join(root, "test/generated/samples"));
  const writes = new Set(
    tools.filter(({ annotations }) => !annotations?.readOnlyHint).map(({ name }) => name),
  );
  // The mock stands in for the API alone, and hand-written code may change anything else.
  const goesToMock = (tool: string): boolean =>
    isMocked &&
    Object.hasOwn(manifest.tools, tool) &&
    manifest.tools[tool]?.operation !== undefined &&
    !manifest.tools[tool].handler;
  const mayRun = (tool: string): boolean =>
    allowWrites === true || !writes.has(tool) || goesToMock(tool);
  const env = { ...QUIET, ...(allowWrites && { MCP_CONFIRM: "host" }) };
  const mock = ["--import", "tsx", "test/generated/mock.ts", "--stdio"];
  const target: Target = { dir: root, env, nodeArgs: isMocked ? mock : undefined };
  const { converse } = await import("./attempt.js");
  return withSession(target, {}, (client) =>
    each(Number(repeat), async (one) => {
      const conversation = await converse({ client, model, mayRun }, one.ask);
      return { ...judge(one, conversation.calls), ...conversation };
    }),
  );
}

async function search(client: Client, { ask, calls = [] }: Case): Promise<Attempt> {
  const result = await client.callTool({
    name: "search_tools",
    arguments: { query: ask, limit: SEARCH_DEPTH },
  });
  const { results } = result.structuredContent as { results: { name: string }[] };
  const found = results.map(({ name }) => name);
  const missing = calls.find(({ tool }) => !found.includes(tool));
  return { outcome: missing ? "not-found" : "passed", expected: missing?.tool, found };
}

export async function run(dir = ".", flags: EvalFlags = {}): Promise<number> {
  const { repeat = "1", save, compare } = flags;
  if (!/^[1-9]\d*$/.test(repeat)) throw new UsageError("--repeat takes a whole number above 0.");
  const cases = readCases(flags.file ?? join(dir, EVALS));
  const before = compare === undefined ? undefined : readRates(compare);
  const report = reportOf(await runCases(resolve(dir), cases, flags), before);
  if (flags.json) printJson(report);
  else process.stdout.write(formatEval(report));
  if (save !== undefined) saveJson(save, report, "--save");
  return report.ok ? 0 : 1;
}
