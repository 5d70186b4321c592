import { afterAll, afterEach, expect, it, vi } from "vitest";
import { type LintFlags, run } from "../../src/commands/lint/lint.js";
import { createProject } from "../../src/index.js";
import { workspace } from "../support/project.js";
import { specOf } from "../support/specs.js";

const space = workspace();
afterAll(() => space.remove());
afterEach(() => void vi.restoreAllMocks());

async function lint(dir: string, flags: LintFlags) {
  let stdout = "";
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((stdout += String(text))));
  vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const status = await run(dir, flags);
  return { status, stdout };
}

it("passes the starter project with --strict", async () => {
  const { root } = await createProject({ dir: "starter", cwd: space.dir });
  const { status, stdout } = await lint(root, { strict: true });
  expect(status).toBe(0);
  expect(stdout).toMatch(/\d+ {2}count_words/);
});

it("fails on a warning only with --strict", async () => {
  space.write("spec.json", specOf({ "GET /pets": {} }));
  space.write("mcp.yaml", "name: pets\napi: { source: spec.json }\ntools:\n  list_pets: GET /pets");
  const plain = await lint(space.dir, {});
  expect(plain.status).toBe(0);
  expect(plain.stdout).toContain("mcp.yaml:4:3: warning: list_pets has no description.");

  const { status, stdout } = await lint(space.dir, { strict: true, json: true });
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    tokens: { tools: [{ name: "list_pets", listed: true }] },
    findings: [{ code: "missing-description", capability: "list_pets", location: { line: 4 } }],
  });
});

it("refuses a broken or missing manifest", async () => {
  space.write("broken/mcp.yaml", "name: pets\ntools:\n  list_pets: { descripton: x }");
  await expect(lint(`${space.dir}/broken`, {})).rejects.toThrow(/descripton/);
  await expect(lint(`${space.dir}/absent`, {})).rejects.toThrow(/no mcp\.yaml/);
});
