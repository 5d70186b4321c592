import { expect, it } from "vitest";
import { release, shop } from "./generate/support.js";
import { mcpkiln } from "../support/project.js";
import { change } from "../compiler/write/support.js";

it("puts the report on stdout, diagnostics on stderr, and the verdict in its status", async () => {
  const cwd = await shop();
  release(cwd, { "GET /pets": { id: "listPets" } });
  const gated = await mcpkiln(["generate", "--fail-on", "breaking"], { cwd });
  expect(gated).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("breaking  argument kind was removed"),
    stderr: expect.stringContaining("There are breaking changes to list_pets."),
  });

  change(cwd, "src/generated/catalog.ts", (text) => `${text}// mine\n`);
  const refused = await mcpkiln(["generate", cwd, "--json"]);
  expect(refused.status).toBe(1);
  expect(JSON.parse(refused.stdout)).toMatchObject({
    status: "failed",
    diagnostics: [{ code: "edited-file" }],
  });

  const forced = await mcpkiln(["generate", cwd, "--json", "--force"]);
  expect(forced.status).toBe(0);
  expect(JSON.parse(forced.stdout)).toMatchObject({
    status: "written",
    backup: expect.stringContaining(".mcpkiln/backups/"),
  });
});
