import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import type { NewCapability } from "../../src/commands/add/entry.js";
import { addCapability } from "../../src/commands/add/add.js";
import { mcpkiln, succeed, typecheck, workspace } from "../support/project.js";
import { SHOP } from "./wizard/shop.js";

const space = workspace();
let project: string;
const read = (path: string): string => readFileSync(join(project, path), "utf8");

beforeAll(async () => {
  const from = space.write("shop.json", SHOP);
  project = await space.create("shop", ["--from", from, "--include", "listPets"]);
  space.write("shop/mcp.yaml", read("mcp.yaml").replace("GET /pets\n", "GET /pets # 保留\n"));
  space.write("shop/data/rules.md", "# Rules\n");
});
afterAll(() => space.remove());

it("adds each kind, keeps every line, and leaves code that type-checks", async () => {
  const before = read("mcp.yaml").split("\n");
  const { stdout } = await succeed(mcpkiln(["add", "tool", "check_pet"], { cwd: project }));
  expect(stdout).toMatch(/Yours to fill in:[^]*src\/handlers\/check_pet.ts/);
  expect(existsSync(join(project, "test/check_pet.test.ts"))).toBe(true);
  const file = ["add", "resource", "rules", "--dir", "shop", "--file", "shop/data/rules.md"];
  await succeed(mcpkiln(file, { cwd: space.dir }));
  const more: NewCapability[] = [
    { kind: "tool", name: "fetch_pet", operation: "getPet" },
    { kind: "tool", name: "rate", uses: ["listPets"], input: ["ids:integer[]", "note?"] },
    { kind: "prompt", name: "explain", template: "Explain {{topic}}: # now" },
  ];
  for (const capability of more) await addCapability(project, capability);

  expect(parse(read("mcp.yaml"))).toMatchObject({
    tools: {
      check_pet: { description: "Check pet." },
      fetch_pet: "GET /pets/{id}",
      rate: {
        uses: ["GET /pets"],
        input: { ids: { type: "array", items: { type: "integer" } }, note: { optional: true } },
      },
    },
    resources: { rules: { file: "data/rules.md" } },
    prompts: { explain: { input: { topic: {} }, template: "Explain {{topic}}: # now" } },
  });
  expect(read("mcp.yaml").split("\n")).toEqual(expect.arrayContaining(before));
  await succeed(typecheck(project));
});

it.each<[NewCapability, string]>([
  [{ kind: "tool", name: "list_pets" }, "already a tool"],
  [{ kind: "tool", name: "../x" }, "cannot be a name"],
  [{ kind: "tool", name: "x", uri: "a://b" }, "belongs to a resource"],
  [{ kind: "tool", name: "x", operation: "getPets" }, "no operation"],
  [{ kind: "tool", name: "x", input: ["a:text"] }, "not a name and a type"],
  [{ kind: "resource", name: "x", operation: "POST /pets" }, "POST /pets"],
  [{ kind: "resource", name: "x", file: "none.md" }, "does not exist"],
  [{ kind: "prompt", name: "x", template: "{{#if" }, "template"],
])("changes nothing for %j", async (capability, message) => {
  const before = [read("mcp.yaml"), read("mcpkiln.lock")];
  const adding = addCapability(project, capability);
  await expect(adding).rejects.toThrow(message);
  // No line of the saved manifest is at fault.
  await expect(adding).rejects.not.toHaveProperty("diagnostics.0.location.line");
  expect([read("mcp.yaml"), read("mcpkiln.lock")]).toEqual(before);
});
