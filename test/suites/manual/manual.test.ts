import { cpSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { blocksOf } from "../../support/doc-blocks.js";
import { REPO, run, succeed, workspace } from "../../support/project.js";

const space = workspace();
const checkout = join(space.dir, "mcpkiln");
const prefix = join(space.dir, "global");
afterAll(() => space.remove());

beforeAll(async () => {
  const { stdout } = await succeed(
    run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: REPO }),
  );
  for (const file of stdout.split("\0").filter(Boolean))
    cpSync(join(REPO, file), join(checkout, file));
});

/** Runs a page's commands in one shell, as a reader would, with `npm install -g` kept in the workspace. */
async function follow(page: string, cwd: string): Promise<string> {
  const script = blocksOf(page)
    .map(({ isRun, title, text }) => {
      if (title?.startsWith("src/")) return `cat > ${title} <<'END'\n${text}END\n`;
      return isRun ? text : "";
    })
    .join("");
  const env = {
    PATH: `${join(prefix, "bin")}${delimiter}${process.env.PATH}`,
    npm_config_prefix: prefix,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
  };
  return (await succeed(run("bash", ["-exc", script], { cwd, env }))).stdout;
}

it("the README leads from a checkout to a running server", async () => {
  const shown = blocksOf("README.md").find(({ language }) => language === "text")?.text ?? "";
  expect(shown).toContain("borrow_book(");
  expect(await follow("README.md", checkout)).toContain(shown);
});

it("the first guide leads to a hand-written tool in a host", async () => {
  expect(await follow("docs/getting-started.md", space.dir)).toContain('"minutes": 1');
  expect(readFileSync(join(space.dir, "hello/.mcp.json"), "utf8")).toContain("server.js");
});

it("the other guides lead through two conversions and a regeneration", async () => {
  expect(await follow("docs/converting.md", space.dir)).toMatch(/borrow_book\([^]*Created claims/);
  expect(await follow("docs/regenerating.md", space.dir)).toContain(
    "maximum changed from 28 to 21",
  );
});
