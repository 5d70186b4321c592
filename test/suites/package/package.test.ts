import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { lendDependencies, REPO, run, succeed, workspace } from "../../support/project.js";
import { SHOP } from "../../commands/wizard/shop.js";
import { isolatedNpm, type Npm } from "./npm.js";
import { type Registry, startRegistry } from "./registry.js";

const space = workspace();
const HOME = join(space.dir, "理赔 服务");
const CLONE = join(space.dir, "clone");
let npm: Npm;
let registry: Registry | undefined;
let tarball: string;
let packed: string[];

const git = (cwd: string, ...args: string[]): Promise<{ stdout: string }> =>
  succeed(
    run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd }),
  );

beforeAll(async () => {
  space.write("理赔 服务/shop.json", SHOP);
  npm = await isolatedNpm(HOME);
  // A repository of the working tree, so that what is not yet committed is tested too.
  const { stdout } = await git(REPO, "ls-files", "-coz", "--exclude-standard");
  for (const path of stdout.split("\0").filter((each) => each && existsSync(join(REPO, each))))
    cpSync(join(REPO, path), join(CLONE, path));
  await git(CLONE, "init", "--quiet");
  await git(CLONE, "add", "--all");
  await git(CLONE, "commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Test");

  space.write("clone/dist/stale.js", "");
  const packing = ["pack", "--json", "--pack-destination", HOME];
  const pack = await succeed(npm(packing, { cwd: lendDependencies(CLONE) }));
  const [{ filename, files }] = JSON.parse(pack.stdout.slice(pack.stdout.search(/^\[/m)));
  tarball = join(HOME, filename);
  packed = files.map(({ path }: { path: string }) => path);
});
afterAll(() => {
  registry?.stop();
  space.remove();
});

/** Runs a command line with a global prefix's commands on the PATH. */
function shellWith(prefix: string): (command: string, cwd?: string) => ReturnType<Npm> {
  const bin = join(prefix, process.platform === "win32" ? "" : "bin");
  const env = { PATH: bin + delimiter + process.env.PATH };
  return (command, cwd) => succeed(npm(["exec", "--call", command], { cwd, env }));
}

function filesUnder(folder: string): string[] {
  return readdirSync(join(CLONE, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name).slice(CLONE.length + 1))
    .map((path) => path.replaceAll(sep, "/"));
}

it("packs what it needs, and nothing else", () => {
  const declarations = filesUnder("src")
    .filter((path) => path.endsWith(".ts"))
    .map((path) => path.replace(/^src(.*)\.ts$/, "dist$1.d.ts"));
  const entries = [
    "index",
    "commands/program",
    "commands/wizard/add-generator",
    "commands/wizard/app-generator",
  ];
  const chunks = packed.filter((path) => /^dist\/[\w-]+-[A-Z\d]{8}\.js$/.test(path));
  const expected = [
    ...["bin", "docs", "generators", "templates"].flatMap(filesUnder),
    ...declarations,
    ...entries.map((name) => `dist/${name}.js`),
    ...chunks,
    ...packed.filter((path) => path.startsWith("dist/vendor/")),
    "dist/LICENSES.txt",
    "dist/project-lock.json",
    ...["LICENSE", "LICENSE-kotlin", "tree-sitter-java.wasm", "tree-sitter-kotlin.wasm"].map(
      (file) => `dist/spring/grammar/${file}`,
    ),
    ...["CHANGELOG.md", "LICENSE", "README.md", "README.zh-CN.md", "package.json"].filter((file) =>
      existsSync(join(CLONE, file)),
    ),
  ];
  expect(packed.toSorted()).toEqual(expected.toSorted());
});

it.concurrent("installs from the tarball, and makes a project that passes its own checks", async () => {
  await succeed(npm(["install", "--global", tarball]));
  const shell = shellWith(join(HOME, "global"));
  const created = await shell('mcpkiln create "宠物 店" --from shop.json --yes');
  expect(created.stdout).toContain("\n  mcpkiln list\n");
  const cwd = join(HOME, "宠物 店");
  for (const script of ["typecheck", "test", "build"]) await succeed(npm(["run", script], { cwd }));
  await shell("npm run generate -- --check", cwd);
  expect((await shell("mcpkiln list", cwd)).stdout).toContain("list_pets");

  // These load parts on demand, which must not need a dev dependency.
  space.write(
    "理赔 服务/service/src/main/java/app/Pets.java",
    'package app; @RestController class Pets { @GetMapping("/pets") String list() {} }',
  );
  expect((await shell("mcpkiln openapi service")).stdout).toContain('"/pets"');
  space.write(
    "理赔 服务/load.mjs",
    `import { createRequire } from "node:module";
     import { pathToFileURL } from "node:url";
     const { resolve } = createRequire(process.argv[2] + "/");
     for (const name of process.argv.slice(3)) await import(pathToFileURL(resolve(name)));`,
  );
  const modules = (await succeed(npm(["root", "--global"]))).stdout.trim();
  const entries = [
    ...["", "/generators/app", "/generators/add"].map((entry) => `create-mcpkiln${entry}`),
    ...packed
      // The runtime is only copied, and has the dependencies of a project.
      .filter((path) => /^dist\/(?!vendor\/).*\.js$/.test(path))
      .map((path) => join(modules, "create-mcpkiln", path)),
  ];
  await succeed(run(process.execPath, ["load.mjs", modules, ...entries], { cwd: HOME }));
});

it.concurrent("installs from a git URL", async () => {
  const prefix = join(HOME, "from git");
  const url = `git+${pathToFileURL(CLONE).href}`;
  const env = { npm_config_prefix: prefix };
  await succeed(npm(["install", "--global", "--install-links", url], { env }));
  const shell = shellWith(prefix);
  await shell("mcpkiln create pets --from shop.json --yes --no-install");
  await shell("mcpkiln generate pets --check");
});

it.concurrent("runs as `npm create mcpkiln`", async () => {
  registry = await startRegistry(HOME, npm);
  const { env } = registry;
  await succeed(npm(["publish", tarball], { env }));

  const create = ["create", "--yes", "mcpkiln", "made by npm"];
  const swallowed = await npm([...create, "--from", "shop.json"], { env });
  expect(swallowed.status).toBe(2);
  expect(swallowed.stderr).toContain("npm kept --from");

  const flags = ["--from", "shop.json", "--yes"];
  const { stdout, stderr } = await succeed(npm([...create, "--", ...flags], { env }));
  const project = join(HOME, "made by npm");
  expect(stderr).toContain("Installing with npm");
  expect(readFileSync(join(project, "mcp.yaml"), "utf8")).toContain("list_pets: GET /pets");
  expect(existsSync(join(project, "node_modules", "zod"))).toBe(true);

  // The next steps must work once npm has taken its PATH back.
  const [, install = "", list = ""] =
    /^ {2}(npm install --global .*)\n {2}(.* list)$/m.exec(stdout) ?? [];
  const prefix = join(HOME, "after create");
  expect(install).toMatch(/ \.\/\.mcpkiln\/create-mcpkiln-.*\.tgz$/);
  await succeed(npm([...install.split(" ").slice(1), "--prefix", prefix], { cwd: project }));
  const listed = await shellWith(prefix)(list, project);
  expect(listed.stdout).toContain("list_pets");
});
