import { readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { expect, it } from "vitest";
import { scaffoldProject } from "../../../src/index.js";
import { REPO } from "../../support/project.js";

const GOLDEN = join(REPO, "test", "golden", "library");

// Copies of what is reviewed elsewhere.
const LEFT_OUT =
  /^(vendor\/|package-lock\.json$|openapi\.snapshot\.json$|src\/generated\/mcp\.schema\.json$)/;

// After a change of output that is meant, run: npx vitest run golden --update
it("emits the golden project", async () => {
  const { files, diagnostics } = await scaffoldProject({
    dir: GOLDEN,
    cwd: REPO,
    from: "examples/demo/library.yaml",
  });
  expect(diagnostics).toEqual([]);
  const paths = [...files.keys()].filter((path) => !LEFT_OUT.test(path));
  for (const path of paths) {
    await expect.soft(String(files.get(path)?.content)).toMatchFileSnapshot(join(GOLDEN, path));
  }

  const kept = readdirSync(GOLDEN, { recursive: true, encoding: "utf8" }).filter((path) =>
    statSync(join(GOLDEN, path)).isFile(),
  );
  expect(
    kept.map((path) => path.replaceAll(sep, "/")).filter((path) => !paths.includes(path)),
  ).toEqual([]);
});
