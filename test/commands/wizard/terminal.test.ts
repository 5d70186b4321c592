import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { mcpkiln, REPO, succeed, workspace } from "../../support/project.js";
import { SPEC, startStore } from "../verify/stored-records.js";
import { SHOP } from "./shop.js";
import { CTRL_C, DOWN, ENTER, inTerminal, SPACE } from "./terminal.js";

const space = workspace();
const cwd = space.dir;
space.write("shop api.json", SHOP);
afterAll(() => space.remove());

const manifestOf = (dir: string): string => readFileSync(join(cwd, dir, "mcp.yaml"), "utf8");

it("asks its way to a project, which the command it prints makes again", async () => {
  space.write("taken/notes.txt", "mine");
  const wizard = inTerminal(["create", "--no-install", "--header", "X-Key: s3cret"], { cwd });
  await wizard.answer("Which folder", "taken", ENTER);
  await wizard.answer("not empty", "shop", ENTER);
  await wizard.answer("What is the source?", "missing.json", ENTER);
  await wizard.answer("error:");
  await wizard.answer("What is the source?", "'shop api.json'", ENTER);
  await wizard.answer("Which scaffold", ENTER);
  await wizard.answer('Which "code" means success?', "0,00000", ENTER);
  await wizard.answer("Where does the API answer?", "localhost:8080", ENTER);
  await wizard.answer("must be a URL", "http://127.0.0.1:8080/api", ENTER);
  await wizard.answer("6 operations under 2 tags");
  await wizard.answer("宠物 (5)", SPACE, ENTER);
  await wizard.answer("A resource is read-only context");
  await wizard.answer("5 tools, 0 resources and 0 prompts, with 1 left out", DOWN, ENTER);
  await wizard.answer("Which tag?", DOWN, ENTER);
  await wizard.answer("Which operations of 宠物", DOWN, SPACE, ENTER);
  await wizard.answer("(suggested) GET /pets/categories", DOWN, SPACE, ENTER);
  await wizard.answer("feed a prompt", DOWN, SPACE, ENTER);
  await wizard.answer("2 tools, 1 resource and 1 prompt, with 2 left out", ENTER);
  await wizard.answer("What else should be set up?", SPACE, ENTER);
  await wizard.answer("--yes");
  expect(await wizard.exited).toBe(0);

  expect(parse(manifestOf("shop"))).toMatchObject({
    api: {
      baseUrl: "http://127.0.0.1:8080/api",
      envelope: { field: "code", success: [0, "00000"] },
    },
    tools: { list_pets: "GET /pets", delete_pet: "DELETE /pets/{id}" },
    resources: { list_categories: "GET /pets/categories" },
    prompts: { get_pet: "GET /pets/{id}" },
  });
  expect(existsSync(join(cwd, "shop/.git"))).toBe(true);
  expect(wizard.screen()).toMatch(/Generating the server[^]*Next:\n {2}cd shop/);
  expect(wizard.screen()).not.toMatch(/s3cret|No change to package.json/);

  const [, printed = ""] = / create shop (.*--yes)/.exec(wizard.screen()) ?? [];
  const flags = [...printed.matchAll(/(["'])(.*?)\1|\S+/g)].map((word) => word[2] ?? word[0]);
  await succeed(mcpkiln(["create", "again", "--name", "shop", ...flags], { cwd }));
  expect(manifestOf("again")).toBe(manifestOf("shop"));
});

it("leaves nothing behind after Ctrl-C at a question", async () => {
  const before = readdirSync(cwd);
  const wizard = inTerminal(["create", "left", "--from", "shop api.json"], { cwd });
  await wizard.answer("Which scaffold", CTRL_C);
  await wizard.answer("Cancelled");
  expect(await wizard.exited).toBe(130);
  expect(wizard.screen()).not.toMatch(/error/i);
  expect(readdirSync(cwd)).toEqual(before);
});

it("installs with the manager that launched it, and leaves nothing after Ctrl-C then", async () => {
  // A package manager that writes until it is stopped, and is slow to stop.
  const script = `#!/usr/bin/env node
    const fs = require("node:fs"), root = process.cwd();
    process.on("SIGINT", () => setTimeout(process.exit, 200)).on("SIGTERM", () => {});
    setInterval(() => fs.mkdirSync(root + "/node_modules/left-pad", { recursive: true }), 10);
    console.log("pnpm is busy");`;
  chmodSync(space.write("tools/pnpm", script), 0o755);
  space.write("tools/pnpm.cmd", '@node "%~dp0pnpm" %*');
  const env = {
    PATH: join(cwd, "tools") + delimiter + process.env.PATH,
    npm_config_user_agent: "pnpm/10.0.0 node/v20",
  };
  const wizard = inTerminal(["create", "deep/er/starter"], { cwd, env });
  await wizard.answer("Enter makes a starter", ENTER);
  await wizard.answer("Which starter?", ENTER);
  await wizard.answer("What else should be set up?", ENTER);
  await wizard.answer("pnpm is busy");
  expect(existsSync(join(cwd, "deep/er/starter/mcp.yaml"))).toBe(true);
  await wizard.answer("", CTRL_C);
  expect(await wizard.exited).toBe(130);
  expect(existsSync(join(cwd, "deep"))).toBe(false);
});

it("offers to verify the new server, once its credentials are there", async () => {
  const store = await startStore();
  // A package manager that lends this checkout's dependencies, and builds.
  const script = `#!/usr/bin/env node
    const fs = require("node:fs"), { execFileSync } = require("node:child_process");
    if (process.argv[2] === "install") fs.symlinkSync(${JSON.stringify(join(REPO, "node_modules"))}, "node_modules", "junction");
    else execFileSync(process.execPath, ["--import", "tsx", "src/generated/build.ts"]);`;
  chmodSync(space.write("lender/pnpm", script), 0o755);
  space.write("lender/pnpm.cmd", '@node "%~dp0pnpm" %*');
  const env = { PATH: join(cwd, "lender") + delimiter + process.env.PATH };
  const source = ["--from", space.write("clinic.json", SPEC), "--include", "GET /plans"];
  const flags = [...source, "--base-url", store.url, "--package-manager", "pnpm"];
  const wizard = inTerminal(["create", "clinic", ...flags], { cwd, env });
  await wizard.answer("mcpkiln verify", DOWN, DOWN, SPACE, ENTER);
  await wizard.answer("Press Enter when", ENTER);
  await wizard.answer("OK: 1 passed");
  await wizard.answer("prove the server against the API: mcpkiln verify");
  expect(await wizard.exited).toBe(0);
  store.close();
});

it("filters a long list as the user types", async () => {
  const get = (at: number) => ({ operationId: `get${at}`, tags: [`area${at}x`], responses: {} });
  const paths = Array.from({ length: 40 }, (_, at) => [`/r${at}`, { get: get(at) }]);
  space.write("wide.json", { ...SHOP, paths: Object.fromEntries(paths) });
  const flags = [
    "--from",
    "wide.json",
    "--base-url",
    "http://127.0.0.1:9",
    "--no-install",
    "--git",
  ];
  const wizard = inTerminal(["create", "wide", ...flags], { cwd });
  await wizard.answer("❯ Done", "area37");
  await wizard.answer("❯ [x] area37x", ENTER);
  await wizard.answer("39 of 40");
  await wizard.answer("❯ Done", ENTER);
  await wizard.answer("with 1 left out", ENTER);
  expect(await wizard.exited).toBe(0);
  const routes = Object.values(parse(manifestOf("wide")).tools);
  expect(routes).toHaveLength(39);
  expect(routes).not.toContain("GET /r37");
});

it("asks what to add", async () => {
  await space.create("grown", ["--from", "shop api.json", "--include", "listPets"]);
  const wizard = inTerminal(["add", "--dir", "grown"], { cwd });
  await wizard.answer("What do you want to add?", DOWN, ENTER);
  await wizard.answer("Its name", "allUsers", ENTER);
  await wizard.answer('Did you mean "all_users"?', "all_users", ENTER);
  await wizard.answer("Where does its answer come from?", DOWN, ENTER);
  await wizard.answer("GET /admin/users", ENTER);
  await wizard.answer("What is it for?", ENTER);
  expect(await wizard.exited).toBe(0);
  expect(parse(manifestOf("grown")).resources).toEqual({ all_users: "GET /admin/users" });
});
