import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { generateProject } from "../../../src/index.js";
import { buildServer } from "../../../src/runtime/node/build/bundle.js";
import { connect } from "../../support/clients.js";
import { hostFaults } from "../../support/host-rules.js";
import {
  lendDependencies,
  mcpkiln,
  runTests,
  succeed,
  typecheck,
  workspace,
} from "../../support/project.js";

const MEMORY_LIMIT_MB = 1024;
const REPORT_PEAK = "process.on('exit',()=>console.error('peak:'+process.resourceUsage().maxRSS))";

/** Takes one spec all the way to a running server. Throws at the first step that fails. */
export async function checkSpec(spec: string, operations: number): Promise<string> {
  const space = workspace();
  try {
    const env = {
      NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(REPORT_PEAK)}`,
    };
    const created = await succeed(
      mcpkiln(["create", "server", "--from", spec, "--yes", "--no-install"], {
        cwd: space.dir,
        env,
      }),
    );
    const peakMb = Math.round(Number(/peak:(\d+)/.exec(created.stderr)?.[1]) / 1024);
    if (!(peakMb <= MEMORY_LIMIT_MB)) throw new Error(`Generation took ${peakMb} MB.`);
    const project = lendDependencies(join(space.dir, "server"));

    const { exposed, skipped } = countEntries(readFileSync(join(project, "mcp.yaml"), "utf8"));
    if (exposed + skipped !== operations) {
      throw new Error(
        `${operations} operations, but ${exposed} exposed and ${skipped} skipped with a reason.`,
      );
    }
    // The snapshot leaves parts of the spec out, and must still give the same server.
    if (!(await generateProject(project, { check: true, offline: true })).ok)
      throw new Error("The snapshot gives another project than its source did.");
    await succeed(typecheck(project));
    await buildServer({}, project);
    await checkListing(project, exposed);
    const { stdout } = await succeed(runTests(project));
    if (/\d+ todo/.test(stdout))
      throw new Error(`Some tools have no test of their request:\n${stdout.slice(-400)}`);
    return `${exposed} tools, ${skipped} skipped, ${peakMb} MB`;
  } finally {
    space.remove();
  }
}

function countEntries(text: string): { exposed: number; skipped: number } {
  const { tools } = parse(text) as { tools: object | null };
  const [, skip = ""] = text.split("\nskip:\n");
  return {
    exposed: Object.keys(tools ?? {}).length,
    skipped: skip.match(/^ {2}- .+ # \S/gm)?.length ?? 0,
  };
}

async function checkListing(project: string, expected: number): Promise<void> {
  const { client } = await connect(project, {
    MCP_TOOLS: "list",
    API_BASE_URL: "http://127.0.0.1:9",
  });
  const { tools } = await client.listTools().finally(() => client.close());
  const own = tools.filter(({ name }) => name !== "call_read_tool");
  if (own.length !== expected) throw new Error(`${own.length} tools are listed, not ${expected}.`);
  const faults = tools.flatMap(hostFaults);
  if (faults.length > 0) throw new Error(`A host would refuse:\n${faults.slice(0, 20).join("\n")}`);
}
