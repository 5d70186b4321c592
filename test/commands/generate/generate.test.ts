import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { addEntry } from "../../../src/compiler/manifest/edit/add.js";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { formatReport } from "../../../src/compiler/write/report.js";
import { change, errorsOf, put, read, stamps, tree } from "../../compiler/write/support.js";
import { MANIFEST, release, SHOP, shop, specOf } from "./support.js";

const HANDLER = "src/handlers/get_pet.ts";
const TEST = "test/get_pet.test.ts";

describe("stability", () => {
  it("writes nothing for a spec that is the same, or only reordered", async () => {
    const schemas = {
      A: { type: "string" },
      B: { type: "object", properties: { a: { $ref: "#/components/schemas/A" } } },
    };
    const operations = { ...SHOP, "GET /orders": { reply: { $ref: "#/components/schemas/B" } } };
    const reversed = <T extends object>(record: T): T =>
      Object.fromEntries(Object.entries(record).reverse()) as T;
    const root = await shop(MANIFEST, specOf(operations, schemas));
    const before = stamps(root);
    put(root, "../spec.json", specOf(reversed(operations), reversed(schemas)));
    expect(await generateProject(root)).toMatchObject({
      ok: true,
      status: "unchanged",
      changes: [],
    });
    expect(stamps(root)).toEqual(before);
  });

  it("changes only the files of the operation that changed", async () => {
    const root = await shop();
    release(root, { "GET /orders": { id: "findAll_1", query: { page: "integer" } } });
    const { files, changes } = await generateProject(root);
    const others = files.map(({ path }) => path).filter((path) => !path.includes("orders"));
    expect(others).toEqual(["openapi.snapshot.json", "src/generated/README.md", "mcpkiln.lock"]);
    expect(changes).toMatchObject([{ name: "list_orders", breaking: false }]);
  });
});

describe("the user's files", () => {
  it("brings back a handler, but not a test that was deleted", async () => {
    const root = await shop();
    for (const path of [HANDLER, TEST]) fs.rmSync(join(root, path));
    expect((await generateProject(root)).files).toMatchObject([{ path: HANDLER }]);
    fs.rmSync(join(root, "mcpkiln.lock"));
    expect((await generateProject(root)).files).toMatchObject([{ path: "mcpkiln.lock" }]);
  });

  it("keeps the handler of a removed capability, and goes on reporting it", async () => {
    const root = await shop();
    change(root, HANDLER, (text) => `${text}// mine\n`);
    put(root, "src/handlers/helper.ts", "export default 1;\n");
    change(root, "mcp.yaml", (text) => text.slice(0, text.indexOf("  get_pet")));
    const report = await generateProject(root);
    expect(report.changes).toMatchObject([{ name: "get_pet", change: "removed", breaking: true }]);
    expect(read(root, HANDLER)).toContain("// mine");
    expect((await generateProject(root)).handlers.orphaned).toEqual([HANDLER]);
  });
});

describe("the report", () => {
  it("tells each change, and the handlers that it affects", async () => {
    const root = await shop();
    release(root, {
      "GET /pets": { id: "listPets", query: { kind: "integer", page: "integer" } },
      "GET /pets/{id}": {
        id: "getPet",
        reply: { type: "object", properties: { nick: { type: "string" } } },
      },
      "POST /pets": { id: "addPet" },
    });
    const text = formatReport(await generateProject(root));
    expect(text).toContain(`  ~ tool list_pets (GET /pets) changed: breaking
      breaking  argument kind changed from string to integer
      safe      argument page is new and optional

Handlers affected:
  ${HANDLER}

Operations not exposed (--adopt adds them; listing them under skip silences this):
  POST /pets
`);
    expect(text).toContain("breaking  reply field name was removed");
    expect(text).toMatch(/Run: npm install .*"zod@/);
    expect(read(root, "mcpkiln.lock")).not.toContain("POST /pets");
  });

  it("comes with a diff in a dry run, and fails a check or a gate, none of which writes", async () => {
    const root = await shop();
    release(root, { "GET /pets": { id: "listPets" } });
    const before = stamps(root);
    const preview = await generateProject(root, { dryRun: true });
    expect(preview).toMatchObject({ ok: true, status: "stale", breaking: true });
    expect(preview.diff).toMatch(/^--- a\/src\/generated\/[^]*^-.*kind/m);
    expect(await generateProject(root, { check: true })).toMatchObject({
      ok: false,
      status: "stale",
    });
    expect(await generateProject(root, { failOn: "breaking" })).toMatchObject({
      ok: false,
      status: "stale",
    });
    expect(stamps(root)).toEqual(before);
  });

  it("passes a check when operations are merely unassigned", async () => {
    const root = await shop();
    release(root, { "POST /pets": { id: "addPet" } });
    const report = await generateProject(root, { check: true });
    expect(report).toMatchObject({ ok: true, unassigned: [{ route: "POST /pets" }] });
  });

  it("does not pass the gate for want of a lock", async () => {
    const root = await shop();
    fs.rmSync(join(root, "mcpkiln.lock"));
    expect((await generateProject(root, { failOn: "breaking" })).diagnostics.at(-1)?.code).toBe(
      "no-baseline",
    );
  });
});

describe("the source", () => {
  it("is replaced by the snapshot offline, unless that was edited", async () => {
    const root = await shop();
    fs.rmSync(join(root, "../spec.json"));
    expect((await generateProject(root, { offline: true })).status).toBe("unchanged");
    await expect(generateProject(root)).rejects.toMatchObject({
      diagnostics: expect.arrayContaining([expect.objectContaining({ code: "offline-hint" })]),
    });
    change(root, "openapi.snapshot.json", (text) => text.replace('"kind"', '"sort"'));
    expect(await errorsOf(generateProject(root, { offline: true }))).toMatchObject([
      { code: "edited-file" },
    ]);
  });

  it("can be overridden for one run, which by itself makes nothing stale", async () => {
    const root = await shop();
    put(root, "copy.json", specOf(SHOP));
    const source = join(root, "copy.json");
    expect((await generateProject(root, { source })).status).toBe("unchanged");
    put(root, "copy.json", specOf({ ...SHOP, "GET /orders": { query: { page: "integer" } } }));
    expect((await generateProject(root, { source })).changes).toMatchObject([
      { name: "list_orders" },
    ]);
    expect(read(root, "mcp.yaml")).toBe(MANIFEST);
  });
});

describe("bad input", () => {
  it("changes nothing", async () => {
    const root = await shop(
      `${MANIFEST}  find_pets:\n    operation: GET /pets\n    args:\n      kind: { description: Ours. }\n`,
    );
    const before = stamps(root);
    put(root, "../spec.json", "{");
    expect(await errorsOf(generateProject(root))).toHaveLength(1);
    release(root, { "GET /pets": {}, "POST /pets": {} });
    expect(await errorsOf(generateProject(root, { adopt: true, force: true }))).toMatchObject([
      { message: expect.stringContaining("kind"), location: { line: 19 } },
    ]);
    expect(stamps(root)).toEqual(before);
  });

  it("includes an edit to the manifest, which is saved only with its code", async () => {
    const root = await shop();
    const before = tree(root);
    const adding = (operation: string) => ({
      editManifest: (text: string) =>
        addEntry(text, "tools", "audit", { operation, handler: true }),
    });
    await errorsOf(generateProject(root, adding("GET /nowhere")));
    expect(tree(root)).toEqual(before);
    await generateProject(root, adding("GET /orders"));
    expect(read(root, "mcp.yaml")).toContain("audit:");
    expect(read(root, "test/audit.test.ts")).toContain("audit");
  });
});
