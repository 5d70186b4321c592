import { spawn } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from "vitest";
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
function follow(page: string, cwd: string): Promise<string> {
  const script = blocksOf(page)
    .map(({ isRun, title, text }) => {
      if (title?.startsWith("src/")) return `cat > ${title} <<'END'\n${text}END\n`;
      return isRun ? text : "";
    })
    .join("");
  return shell(script, cwd);
}

async function shell(script: string, cwd: string): Promise<string> {
  const env = {
    PATH: `${join(prefix, "bin")}${delimiter}${process.env.PATH}`,
    npm_config_prefix: prefix,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
  };
  return (await succeed(run("bash", ["-exc", script], { cwd, env }))).stdout;
}

it("the README leads from a checkout to a verified server in a host", async () => {
  const [create, verify] = blocksOf("README.md").filter(({ isRun }) => isRun);
  expect(await shell(create.text, checkout)).toContain("5 tools");
  const project = join(space.dir, "books");
  // The reader's second terminal. It has its own process group, since npm passes on no signal.
  const mock = spawn("npm", ["run", "mock"], { cwd: project, detached: true });
  onTestFinished(() => void process.kill(-mock.pid!));
  let printed = "";
  mock.stdout.on("data", (text) => (printed += text));
  await vi.waitFor(() => expect(printed).toContain("API_BASE_URL="), 60_000);

  const manifest = readFileSync(join(project, "mcp.yaml"), "utf8");
  expect(await shell(verify.text, project)).toContain("3 passed");
  expect(readFileSync(join(project, "mcp.yaml"), "utf8")).toBe(manifest);
  expect(readFileSync(join(project, "report.html"), "utf8")).toContain("cancel_loan");
  expect(readFileSync(join(project, ".mcp.json"), "utf8")).toContain("server.js");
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
