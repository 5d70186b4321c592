import { cpSync } from "node:fs";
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
    .flatMap(({ isRun, text }) => (isRun ? [text] : []))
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
  expect(await follow("README.md", checkout)).toContain("borrow_book(");
});

it("getting started leads through a new server, a regeneration and a Spring conversion", async () => {
  const printed = await follow("docs/getting-started.md", space.dir);
  for (const expected of [
    '"words": 3',
    "Say the main thing first",
    "at most 3 words",
    "maximum changed from 28 to 21",
    "Created claims",
  ]) {
    expect(printed).toContain(expected);
  }
});
