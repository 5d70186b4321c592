import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { mcpkiln, REPO, workspace } from "../../support/project.js";
import { pathsIn } from "../write/support.js";

const CASES = join(REPO, "test", "golden", "cases");
/** What depends on a case's input. The library project shows the rest. */
const SHOWN =
  /^(?:src\/handlers\/|src\/generated\/(?:catalog|handlers|resources|prompts|tools)|test\/generated\/.*\.test\.ts$)/;

const space = workspace();
afterAll(() => space.remove());

// Each case has `input/`, and what `generate` makes of it: `stderr.txt` and `output/`.
// After a change of output that is meant, run: npx vitest run golden --update
it.each(readdirSync(CASES))("%s", async (name) => {
  const [root, output] = [join(space.dir, name), join(CASES, name, "output")];
  expect(["input", "output", "stderr.txt"]).toEqual(
    expect.arrayContaining(readdirSync(join(CASES, name))),
  );
  cpSync(join(CASES, name, "input"), root, { recursive: true });
  const { status, stderr } = await mcpkiln(["generate"], { cwd: root });
  await expect
    .soft(`${stderr}[exit ${status}]\n`)
    .toMatchFileSnapshot(join(CASES, name, "stderr.txt"));

  const paths = pathsIn(root).filter((path) => SHOWN.test(path));
  for (const path of paths)
    await expect
      .soft(readFileSync(join(root, path), "utf8"))
      .toMatchFileSnapshot(join(output, path));
  const kept = existsSync(output) ? pathsIn(output) : [];
  expect(kept.filter((path) => !paths.includes(path))).toEqual([]);
});
