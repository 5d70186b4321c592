import { expect, it } from "vitest";
import { generateProject } from "../../../src/commands/generate/generate.js";
import { put } from "../../compiler/write/support.js";
import { MANIFEST, shop } from "./support.js";

it("names each case whose tool was renamed or removed", async () => {
  const root = await shop();
  const cases = [
    "{ ask: One pet, calls: [{ tool: get_pet }] }",
    "{ ask: All pets, calls: [{ tool: list_pets }] }",
    "{ ask: No orders, never: [list_orders] }",
  ];
  put(root, "evals.yaml", `cases:\n${cases.map((each) => `  - ${each}\n`).join("")}`);
  const renamed = MANIFEST.replace("list_pets", "find_pets");
  put(root, "mcp.yaml", renamed.replace("  list_orders: GET /orders\n", ""));
  const { diagnostics } = await generateProject(root);
  expect(diagnostics.filter(({ code }) => code === "stale-eval")).toMatchObject([
    { fix: "Write find_pets here.", location: { file: "evals.yaml", line: 3 } },
    { message: "This case names list_orders, which is gone.", location: { line: 4 } },
  ]);
});
