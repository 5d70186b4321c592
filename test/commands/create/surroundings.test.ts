import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { parse } from "yaml";
import { createProject } from "../../../src/commands/create/create.js";
import { scaffoldProject } from "../../../src/commands/create/scaffold.js";
import { workspaceAround } from "../../../src/commands/project/workspace.js";
import { workspace } from "../../support/project.js";

// The shipping suite installs the real one.
vi.mock("../../../src/commands/create/tarball.js", () => ({ ownTarball: () => new Uint8Array() }));

function repository(files: Record<string, unknown>) {
  const space = workspace();
  onTestFinished(() => space.remove());
  for (const [path, content] of Object.entries({ ".git/HEAD": "", ...files }))
    space.write(path, content);
  const read = (path: string) => readFileSync(join(space.dir, path), "utf8");
  return { cwd: space.dir, dir: "apps/desk", read };
}

it.each([
  [{ "pnpm-workspace.yaml": "\uFEFFpackages:\r\n  - ./apps/*/\r\n" }, "pnpm", true],
  [{ "pnpm-workspace.yaml": "packages: ['**', '!apps/desk']" }, "pnpm", false],
  [{ "pnpm-workspace.yaml": "" }, "pnpm", false],
  [{ "package.json": { workspaces: ["apps/*"] } }, "npm", true],
  [{ "package.json": { workspaces: { packages: ["apps/**"] } }, "yarn.lock": "" }, "yarn", true],
  [{ "package.json": { workspaces: ["libs/*"], packageManager: "bun@1.5.0" } }, "bun", false],
  [{ "package.json": "{ broken", "yarn.lock": "" }, undefined, undefined],
])("under %j finds %s, and is a member: %s", (files, manager, isMember) => {
  const { cwd, dir } = repository(files);
  const found = workspaceAround(join(cwd, dir));
  expect([found?.manager, found?.isMember]).toEqual([manager, isMember]);
});

it.each([
  ["# ours\r\npackages:\r\n- apps/*\r\n", "allowBuilds:\r\n  esbuild: false\r\n"],
  ["packages:\n  - 'apps/*'\nallowBuilds:\n  sharp: true # images\n", "  esbuild: false\n"],
  ["packages:\n  - apps/*\nallowBuilds:\n  esbuild: true\n", ""],
  ["packages:\n  - apps/*\nonlyBuiltDependencies: [sharp]\n", ""],
])("to %j adds only %j", async (text, added) => {
  const { cwd, dir } = repository({ "pnpm-workspace.yaml": text });
  const { files, outside } = await scaffoldProject({ cwd, dir });
  expect(outside?.get(join(cwd, "pnpm-workspace.yaml")) ?? text).toBe(text + added);
  expect(files.has("pnpm-workspace.yaml")).toBe(false);
});

it("puts a workflow at the repository's root, beside those that are there", async () => {
  const theirs = [".github/workflows/mcp-server.yml", ".github/workflows/desk.yml"];
  const { cwd, dir, read } = repository(Object.fromEntries(theirs.map((path) => [path, "theirs"])));
  await createProject({ cwd, dir, ci: "github" });
  expect(theirs.map(read)).toEqual(["theirs", "theirs"]);
  expect(parse(read(".github/workflows/desk-2.yml")).defaults.run["working-directory"]).toBe(dir);
  expect(existsSync(join(cwd, dir, ".github"))).toBe(false);
});

it("says how to include its job in a GitLab pipeline that exists", async () => {
  const { cwd, dir, read } = repository({ ".gitlab-ci.yml": "theirs" });
  const { diagnostics } = await createProject({ cwd, dir, ci: "gitlab" });
  expect(diagnostics).toMatchObject([
    { code: "ci-not-included", fix: expect.stringContaining('"apps/desk/.gitlab-ci.yml"') },
  ]);
  expect(read(".gitlab-ci.yml")).toBe("theirs");
  expect(parse(read("apps/desk/.gitlab-ci.yml"))).toHaveProperty("mcp-server-desk");
});

it("takes everything back when the workflow cannot be written", async () => {
  const text = "packages: [apps/*]\n";
  const { cwd, dir, read } = repository({ ".github": "a file", "pnpm-workspace.yaml": text });
  await expect(createProject({ cwd, dir, ci: "github" })).rejects.toThrow("not a folder");
  expect(existsSync(join(cwd, "apps"))).toBe(false);
  expect(read("pnpm-workspace.yaml")).toBe(text);
});
