import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { mcpkilnProgram } from "../../src/commands/program.js";
import { mcpkiln, REPO, run, workspace } from "../support/project.js";

const space = workspace();
afterAll(() => space.remove());

it.concurrent.each([
  [["create"], "folder is missing"],
  [["add", "tool"], "name is missing"],
  [["add", "gadget", "x"], "Allowed choices"],
  [["list", "--header", "a: b"], "there is no --url"],
  [["connect", "curser"], 'Did you mean "cursor"?'],
])("exits with 2, and asks nothing, for %j", async (args, message) => {
  const { status, stdout, stderr } = await mcpkiln(args, { cwd: space.dir });
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
});

it("says when npm has kept the flags", async () => {
  const { status, stderr } = await run(
    process.execPath,
    [join(REPO, "bin", "create-mcpkiln.js"), "pets"],
    { cwd: space.dir, env: { npm_command: "init", npm_config_from: "pets.json" } },
  );
  expect(status).toBe(2);
  expect(stderr).toMatch(/npm kept --from[^]*Put -- before the flags/);
  expect(readdirSync(space.dir)).toEqual([]);
});

it("has every command and flag in the reference", () => {
  const sections = readFileSync(join(REPO, "docs", "commands.md"), "utf8").split(/^## /m);
  for (const command of mcpkilnProgram().commands) {
    const section = sections.find((each) => each.split("\n")[0]?.includes(command.name()));
    const missing = command.options
      .map(({ long }) => long)
      .filter((flag) => !`${sections[0]}${section}`.includes(`\`${flag}`));
    expect(missing, command.name()).toEqual([]);
  }
});
