import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { mcpkiln, REPO, run, succeed, workspace } from "../../support/project.js";

const space = workspace();
const SPEC = readFileSync(join(REPO, "examples/demo/library.yaml"), "utf8");
const bin = join(space.dir, "bin");
const env = {
  ...Object.fromEntries(
    Object.keys(process.env).flatMap((name) =>
      /^npm_(?!config_(registry|userconfig|proxy|https_proxy|noproxy|cafile))/.test(name)
        ? [[name, undefined]]
        : [],
    ),
  ),
  // Nothing of this checkout is on it, and no other mcpkiln comes before the project's own.
  PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter),
  CI: "true",
  COREPACK_HOME: join(REPO, ".cache", "corepack"),
};
const shell = (command: string, cwd: string, more = {}) =>
  run("bash", ["-ec", command], { cwd, env: { ...env, ...more } });

beforeAll(async () => {
  // `corepack enable` writes beside the corepack that it finds, which must not be the machine's.
  mkdirSync(bin);
  symlinkSync(join(dirname(process.execPath), "corepack"), join(bin, "corepack"));
  await succeed(shell("corepack enable", space.dir));
  writeFileSync(join(bin, "mcpkiln"), "#!/bin/sh\nexit 99\n", { mode: 0o755 });
});
afterAll(() => space.remove());

/** The check job as one script, with the variables that it needs. */
const JOBS = {
  github(clone: string) {
    const file = join(clone, ".github/workflows/mcp-server.yml");
    const { defaults, jobs } = parse(readFileSync(file, "utf8"));
    const steps = jobs.check.steps.flatMap((step: { run?: string }) => step.run ?? []);
    return { cwd: join(clone, defaults?.run["working-directory"] ?? ""), steps, variables: {} };
  },
  gitlab(clone: string) {
    const jobs = parse(readFileSync(join(clone, ".gitlab-ci.yml"), "utf8"));
    const job = jobs[Object.keys(jobs)[0]!];
    return { cwd: clone, steps: [...job.before_script, ...job.script], variables: job.variables };
  },
};

const PNPM = { packageManager: "pnpm@12.31.0" };

it.each([
  {
    place: "a pnpm workspace",
    ci: "github",
    dir: "packages/图书 desk",
    files: { "package.json": PNPM, "pnpm-workspace.yaml": "packages:\n  - packages/*\n" },
  },
  {
    place: "a pnpm workspace that leaves it out",
    ci: "gitlab",
    dir: "mcp",
    files: { "package.json": PNPM, "pnpm-workspace.yaml": "packages:\n  - packages/*\n" },
  },
  {
    place: "an npm workspace",
    ci: "gitlab",
    dir: "packages/desk",
    files: { "package.json": { workspaces: ["packages/*"] } },
  },
] as const)("a project in $place passes its CI from a fresh clone", async (each) => {
  const { place, ci, dir, files } = each;
  const origin = join(space.dir, place);
  for (const [path, content] of Object.entries({
    ...files,
    ".gitignore": "node_modules\n*.tgz\nvendor/\n",
    "library.yaml": SPEC,
    "packages/other/package.json": { name: "other", version: "1.0.0" },
  }))
    space.write(join(place, path), content);
  await succeed(shell("git init --quiet", origin));
  const flags = ["--from", "library.yaml", "--ci", ci, "--yes"];
  const { stdout } = await succeed(mcpkiln(["create", dir, ...flags], { cwd: origin, env }));
  const commit = "git -c user.name=test -c user.email=test@example.com commit --quiet -m Test";
  await succeed(shell(`git add --all; ${commit}; git clone --quiet . "$PWD clone"`, origin));

  const clone = `${origin} clone`;
  const { cwd, steps, variables } = JOBS[ci](clone);
  const job = () => shell(steps.join("\n"), cwd, variables);
  expect((await succeed(job())).stdout).toMatch(/Up to date.*Tests +\d+ passed/s);
  expect((await succeed(shell("git status --porcelain", clone))).stdout).toBe("");
  const [list = ""] = /^ {2}.* list$/m.exec(stdout) ?? [];
  expect((await succeed(shell(list, join(clone, dir)))).stdout).toContain("borrow_book");
  await succeed(shell(list.replace(/list$/, "pack npm"), join(clone, dir)));

  const manifest = join(clone, dir, "mcp.yaml");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace("borrow_book", "lend_book"));
  const stale = await job();
  expect(stale.status).toBe(1);
  expect(stale.stderr).toContain("out of date");
});
