import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { type HttpServer, serveOverHttp } from "../../support/http-server.js";
import { build, run, succeed, workspace } from "../../support/project.js";
import { CONFORMANCE, installNodeTools } from "./tools.js";

const FIXTURES = fileURLToPath(new URL("fixtures/conformance", import.meta.url));

const space = workspace();
let server: HttpServer;

beforeAll(async () => {
  const project = await space.create("conformance", ["--from", join(FIXTURES, "mcp.yaml")]);
  cpSync(join(FIXTURES, "handlers"), join(project, "src", "handlers"), { recursive: true });
  await succeed(build(project));
  server = await serveOverHttp(project);
});

afterAll(async () => {
  await server?.stop();
  space.remove();
});

it.each(["2025-11-25", "2026-07-28"])("conforms to revision %s", async (revision) => {
  const baseline = join(FIXTURES, `expected-failures-${revision}.yaml`);
  const flags = ["--url", server.url, "--requirements", revision, "--expected-failures", baseline];
  const node = await installNodeTools();
  const { status, stdout, stderr } = await run(node, [CONFORMANCE, "server", ...flags], {
    cwd: space.dir,
  });
  const summary = stdout.slice(stdout.indexOf("=== SUMMARY"));
  console.log(revision, /^Total: .*/m.exec(summary)?.[0]);

  // It exits with 1 for a failure that is not listed, and for a listed one that has come to pass.
  expect(status, summary + stderr).toBe(0);

  // That leaves out the scenarios that it runs without scoring them, so hold those to the list too.
  const listed: string[] = parse(readFileSync(baseline, "utf8")).server;
  const excused = new Set(listed.map((entry) => entry.split(":")[0]));
  const failed = [...summary.matchAll(/^✗ ([\w-]+):/gm)].map(([, scenario]) => scenario);
  expect(failed.filter((scenario) => !excused.has(scenario))).toEqual([]);
});
