import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { startStub } from "../../../src/runtime/testing/stub.js";
import { pomOn } from "../../spring/source/support.js";
import { connect } from "../../support/clients.js";
import { buildInProcess, REPO, workspace } from "../../support/project.js";
import { type Line, LINES } from "./service.js";

/** A call, and the exact request that it must make. `lacks` is an argument that must not be offered. */
const Call = z.strictObject({
  args: z.record(z.string(), z.unknown()),
  url: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  json: z.unknown().optional(),
  lacks: z.string().optional(),
});
const Case = z.strictObject({
  why: z.string(),
  tool: z.string(),
  lines: z.partialRecord(z.enum(Object.keys(LINES)), Call),
});

const FOLDER = join(REPO, "test/suites/binding/cases");
const read = (name: string, file: string): string => readFileSync(join(FOLDER, name, file), "utf8");
const cases = readdirSync(FOLDER).flatMap((name) => {
  const { why, tool, lines } = Case.parse(JSON.parse(read(name, "case.json")), {
    error: ({ code }) => `${name} has ${code}`,
  });
  return Object.entries(lines).map(([line, call]) => ({ name, why, tool, line, call }));
});

test.for(cases)("$name on $line", async ({ name, why, tool, line, call }) => {
  const space = workspace();
  onTestFinished(() => space.remove());
  const stub = await startStub();
  onTestFinished(() => stub.close());
  space.write("service/pom.xml", pomOn(LINES[line as Line].version));
  space.write("service/src/main/java/ferry/Desk.java", read(name, "Desk.java"));
  space.write(
    "service/src/main/resources/application.properties",
    read(name, "application.properties"),
  );
  const project = await buildInProcess(space, "server", "service");
  const { client } = await connect(project, { MCP_CONFIRM: "host", API_BASE_URL: stub.url });
  onTestFinished(() => client.close());

  const { tools } = await client.listTools();
  if (call.lacks) expect(JSON.stringify(tools[0]?.inputSchema), why).not.toContain(call.lacks);
  stub.reply({ json: {} });
  const result = await client.callTool({ name: tool, arguments: call.args });
  expect(result.isError, JSON.stringify(result)).toBeFalsy();
  expect(stub.requests, why).toMatchObject([
    { url: call.url ?? "/probe", headers: call.headers ?? {} },
  ]);
  if (call.json) expect(JSON.parse(String(stub.requests[0]?.body)), why).toEqual(call.json);
});
