import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { computeOutput } from "../../../src/commands/generate/output.js";
import { change, errorsOf, put, read } from "../../compiler/write/support.js";
import { release, shop, SHOP, specOf } from "./support.js";

vi.mock("../../../src/commands/generate/output.js", { spy: true });

describe("a run with nothing changed", () => {
  async function settled(): Promise<string> {
    const root = await shop();
    release(root, { "GET /tags": {} });
    await generateProject(root);
    await generateProject(root);
    vi.mocked(computeOutput).mockClear();
    return root;
  }

  it("compiles nothing, and reports what a full run would", async () => {
    const root = await settled();
    const report = await generateProject(root);
    expect(computeOutput).not.toHaveBeenCalled();
    expect(report).toMatchObject({ status: "unchanged", unassigned: [{ route: "GET /tags" }] });
    expect(report).toEqual(await generateProject(root, { force: true }));
  });

  it.each<[string, (root: string) => void]>([
    ["the spec", (root) => release(root, { "GET /orders": { query: { day: "string" } } })],
    ["the manifest", (root) => change(root, "mcp.yaml", (text) => text.replace("Ours", "Mine"))],
    ["a generated file", (root) => change(root, "src/generated/main.ts", (text) => `${text}//`)],
    ["a deleted file", (root) => rmSync(join(root, "vendor/mcpkiln-runtime/index.js"))],
  ])("does not hide a change to %s", async (_what, edit) => {
    const root = await settled();
    edit(root);
    expect(await generateProject(root, { check: true })).toMatchObject({ ok: false });
  });
});

describe("the snapshot of a project that skips most operations", () => {
  const SNAPSHOT = "openapi.snapshot.json";
  const ALL =
    "version: 1\nname: shop\napi: { source: ../spec.json }\ntools:\n  list_orders: GET /orders\n";
  const MANIFEST = `${ALL}skip: ["tag:pets"]\n`;

  it("has a line for each of them, and serves offline as the source does", async () => {
    const root = await shop(MANIFEST);
    const snapshot = JSON.parse(read(root, SNAPSHOT));
    expect(Object.keys(snapshot.paths)).toEqual(["/orders"]);
    expect(read(root, SNAPSHOT)).toContain(
      '["get","/pets",{"operationId":"listPets","tags":["pets"]}]',
    );
    expect(await generateProject(root, { offline: true })).toMatchObject({
      status: "unchanged",
      unassigned: [],
      diagnostics: [],
    });
  });

  it("leaves out the schemas that only failures lead to", async () => {
    const spec = JSON.parse(specOf(SHOP, { Fault: { type: "object" } }));
    const content = { "application/json": { schema: { $ref: "#/components/schemas/Fault" } } };
    spec.paths["/orders"].get.responses.default = { description: "Failed", content };
    expect(read(await shop(ALL, JSON.stringify(spec)), SNAPSHOT)).toContain("Fault");
    expect(read(await shop(MANIFEST, JSON.stringify(spec)), SNAPSHOT)).not.toContain("Fault");
  });

  it("still reports a new operation, offline too", async () => {
    const root = await shop(MANIFEST);
    put(root, "../spec.json", specOf({ ...SHOP, "GET /pets/x": {}, "GET /tags": {} }));
    for (const offline of [false, true])
      expect((await generateProject(root, { offline })).unassigned).toMatchObject([
        { route: "GET /tags" },
      ]);
  });

  it("refuses to expose offline what it left out, and names the remedy", async () => {
    const root = await shop(MANIFEST);
    put(root, "mcp.yaml", `${ALL}  list_pets: GET /pets\nskip: ["tag:pets"]\n`);
    expect(await errorsOf(generateProject(root, { offline: true }))).toMatchObject([
      { message: expect.stringContaining("without --offline") },
    ]);
    expect(await generateProject(root)).toMatchObject({ status: "written" });
  });

  it("takes the place of a whole one, unless that is the only source at hand", async () => {
    const root = await shop(ALL);
    const whole = read(root, SNAPSHOT);
    put(root, "mcp.yaml", MANIFEST);
    await generateProject(root, { offline: true });
    expect(read(root, SNAPSHOT)).toBe(whole);
    await generateProject(root);
    expect(read(root, SNAPSHOT)).toContain("x-mcpkiln-skipped");
  });
});
