import { readFileSync } from "node:fs";
import { join } from "node:path";
import { format } from "oxfmt";
import { expect, it } from "vitest";
import { tableVariables } from "../../src/compiler/emit/variables.js";
import { REPO } from "../support/project.js";

const PAGE = join(REPO, "docs", "variables.md");

// After changing the table of variables, run: npx vitest run docs/variables --update
it("lists the table of variables", async () => {
  const rows = tableVariables().map(
    ({ name, meaning, default: fallback }) => `| \`${name}\` | ${fallback} | ${meaning} |\n`,
  );
  const table = `| Variable | Default | Meaning |\n| - | - | - |\n${rows.join("")}`;
  const page = readFileSync(PAGE, "utf8").replace(
    /^\| Variable .*\r?\n(?:\|.*\r?\n)+/m,
    () => table,
  );
  expect(page).toContain(table);
  await expect((await format(PAGE, page)).code).toMatchFileSnapshot(PAGE);
});
