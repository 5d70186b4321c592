import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { scaffoldProject } from "../../../src/index.js";
import { mcpkiln, run, succeed, workspace } from "../../support/project.js";
import { specOf } from "../../support/specs.js";

const space = workspace();
afterAll(() => space.remove());

const spec = space.write(
  "specs/shop.json",
  specOf({
    "GET /pets": { tags: ["pets"] },
    "POST /pets": { tags: ["pets"] },
    "GET /pets/old": { tags: ["pets"], deprecated: true },
    "TRACE /pets": { tags: ["pets"] },
    "GET /pets/admin/keys": { tags: ["pets"] },
    "GET /orders": { tags: ["orders"] },
  }),
);
const create = (...args: string[]) =>
  mcpkiln(["create", ...args, "--yes", "--no-install"], { cwd: space.dir });

it("locks every package of an npm project, each with its address, and none of another's", async () => {
  await succeed(create("locked"));
  const cwd = join(space.dir, "locked");
  // It fails if a dependency is missing from the lock, or is there at the wrong version.
  await succeed(run("npm", ["ls", "--all", "--package-lock-only", "--offline"], { cwd }));
  const { packages } = JSON.parse(readFileSync(join(cwd, "package-lock.json"), "utf8"));
  const { version } = packages["node_modules/@redis/client"];
  expect(packages["node_modules/@redis/client"].resolved).toMatch(
    `/client/-/client-${version}.tgz`,
  );
  expect(["zod", "vitest"].map((it) => packages[`node_modules/${it}`].dev)).toEqual([
    undefined,
    true,
  ]);

  const { files } = await scaffoldProject({ dir: "other", cwd: space.dir, packageManager: "pnpm" });
  expect(files.has("package-lock.json")).toBe(false);
});

describe("the programmatic API", () => {
  it("gives every operation a place, and writes nothing", async () => {
    const { files } = await scaffoldProject({
      dir: "shop",
      cwd: space.dir,
      from: spec,
      include: ["tag:pets"],
      exclude: ["/pets/admin/**"],
      resource: ["GET /pets"],
      prefix: "shop",
    });
    expect(String(files.get("mcp.yaml")?.content).split("\n").slice(3).join("\n")).toBe(`name: shop

# call_read_tool lets the model filter a result, and join all of its pages.
builtins: [call_read_tool]

api:
  source: ../specs/shop.json
  baseUrl: https://api.example.test/v1

tools:
  # pets
  shop_create_pet: POST /pets

resources:
  # pets
  shop_list_pets: GET /pets

skip:
  - /pets/admin/** # excluded
  - TRACE /pets # unsupported: TRACE echoes the request, credentials included
  - GET /pets/old # deprecated
  - tag:orders # not included
`);
    expect(existsSync(join(space.dir, "shop"))).toBe(false);
  });

  it("refuses an option that it would ignore", async () => {
    const { diagnostics } = await scaffoldProject({
      dir: "shop",
      baseUrl: "https://api.example.test",
    });
    expect(diagnostics).toMatchObject([
      { message: "--base-url would do nothing, since there is no source." },
    ]);
  });

  it("returns bad input as diagnostics", async () => {
    const { files, diagnostics } = await scaffoldProject({
      dir: "shop",
      cwd: space.dir,
      from: spec,
      include: ["tag:pest"],
    });
    expect(files.size).toBe(0);
    expect(diagnostics).toMatchObject([
      { severity: "error", fix: expect.stringContaining('"tag:pets"') },
    ]);
  });
});

describe("create", () => {
  it.each([
    ["a missing file", "nowhere.yaml", /nowhere\.yaml/],
    [
      "broken YAML",
      space.write("broken.yaml", "openapi: 3.0.0\npaths:\n  - a\n b: ["),
      /broken\.yaml:4/,
    ],
    ["a document that is not OpenAPI", space.write("other.json", { hello: 1 }), /OpenAPI/],
    [
      "a bad manifest",
      space.write("bad/mcp.yaml", "name: a\ntools:\n  a: GET /a"),
      /mcp\.yaml:3:3/,
    ],
  ])("explains %s and leaves nothing", async (_, from, message) => {
    const { status, stdout, stderr } = await create("failed/deep", "--from", from);
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(existsSync(join(space.dir, "failed"))).toBe(false);
  });

  it("refuses a folder that has content, but not one with only a repository", async () => {
    space.write("full/notes.txt", "mine");
    expect(await create("full")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("not empty"),
    });
    expect(readdirSync(join(space.dir, "full"))).toEqual(["notes.txt"]);
    mkdirSync(join(space.dir, "cloned", ".git"), { recursive: true });
    expect((await create("cloned")).status).toBe(0);
  });

  it("exits with 2 on wrong usage", async () => {
    expect((await create("x", "--form", spec)).status).toBe(2);
  });

  it("copies a manifest with its files, and rebases its source", async () => {
    const text =
      "name: a # mine\napi:\n  source: ../specs/shop.json # the spec\nresources:\n  notes: { file: data/notes.md }\nskip: [/**]\n";
    space.write("design/data/notes.md", "# Notes");
    const project = await space.create("a/b", ["--from", space.write("design/mcp.yaml", text)]);
    expect(readFileSync(join(project, "mcp.yaml"), "utf8")).toBe(text.replace("../", "../../"));
    expect(readFileSync(join(project, "data/notes.md"), "utf8")).toBe("# Notes");
    expect((await mcpkiln(["generate", project, "--check"])).status).toBe(0);
  });
});
