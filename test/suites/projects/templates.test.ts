import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it, onTestFinished, vi } from "vitest";
import { scaffoldProject } from "../../../src/index.js";
import { mcpkiln, REPO, runTests, succeed, typecheck, workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());

it("keeps a starter small enough to review", async () => {
  const { files } = await scaffoldProject({ dir: "small", cwd: space.dir });
  const paths = [...files.keys()];
  const { dependencies } = JSON.parse(String(files.get("package.json")?.content));
  expect(Object.keys(dependencies).length).toBeLessThanOrEqual(10);
  expect(paths.filter((path) => !path.startsWith("vendor/")).length).toBeLessThan(35);
  expect(paths.length).toBeLessThan(75);
});

it("marks all that it generates for code review, and nothing that the user writes", async () => {
  const { files } = await scaffoldProject({ dir: "marked", cwd: space.dir, template: "api" });
  const marked = String(files.get(".gitattributes")?.content).match(
    /^\S+(?= linguist-generated)/gm,
  );
  const patterns = marked!.map((glob) => new RegExp(`^${glob.replace(/\*+/g, ".*")}$`));
  for (const [path, { owner }] of files)
    expect(
      patterns.some((pattern) => pattern.test(path)),
      path,
    ).toBe(owner !== "user");
});

it.each(["api", "remote"])("passes its own checks under stricter options: %s", async (template) => {
  const project = await space.create(template, ["--template", template]);
  const config = JSON.parse(readFileSync(join(project, "tsconfig.json"), "utf8"));
  Object.assign(config.compilerOptions, {
    exactOptionalPropertyTypes: true,
    lib: ["es2023", "dom"],
  });
  space.write(`${template}/tsconfig.json`, config);
  expect(await typecheck(project)).toMatchObject({ status: 0, stdout: "" });
  await succeed(runTests(project));
  await succeed(mcpkiln(["lint", "--strict"], { cwd: project }));
});

it("regenerates and restarts under `npm run dev` when the manifest is edited", async () => {
  const project = await space.create("live");
  const read = (path: string): string => readFileSync(join(project, path), "utf8");
  const manifest = JSON.parse(read("package.json"));
  manifest.scripts.generate = `node ${JSON.stringify(join(REPO, "bin", "mcpkiln.js"))} generate`;
  space.write("live/package.json", manifest);
  const flags = ["--import", "tsx", "src/generated/dev.ts", "--port", "0"];
  const dev = spawn(process.execPath, flags, { cwd: project });
  let log = "";
  dev.stderr.on("data", (chunk) => (log += String(chunk)));
  onTestFinished(async () => {
    dev.kill();
    // The pipe closes only when the watcher and the server have both ended too.
    await once(dev, "close");
  });
  const starts = (): number => log.match(/http:\/\/127\.0\.0\.1:\d+\/mcp/g)?.length ?? 0;
  await vi.waitFor(() => expect(starts() > 0 && /Watching/.test(log), log).toBe(true), 60_000);

  const before = starts();
  space.write("live/mcp.yaml", read("mcp.yaml").replace("name: live", "name: renamed"));
  await vi.waitFor(() => expect(starts(), log).toBeGreaterThan(before), 60_000);
  expect(read("src/generated/catalog.ts")).toContain("renamed");
});
