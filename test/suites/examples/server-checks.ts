import { rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { exampleFolder, installExample, npm } from "../../../examples/prepare.js";
import { mcpkiln, succeed } from "../../support/project.js";

const GENERATED = ["mcpkiln.lock", "src/generated", "src/runtime", "test/generated", "vendor"];

/** What CI asks of an example that is a server, starting from what git holds. */
export function testServerExample(name: string): void {
  const root = exampleFolder(name);
  let report: { files: { owner: string }[]; diagnostics: { severity: string }[] };

  beforeAll(async () => {
    installExample(name);
    for (const path of GENERATED) rmSync(join(root, path), { recursive: true, force: true });
    report = JSON.parse((await succeed(mcpkiln(["generate", root, "--json"]))).stdout);
  });

  it("has every handler and package that it needs, and assigns every operation", () => {
    expect(report.files.filter(({ owner }) => owner === "user")).toEqual([]);
    expect(report).toMatchObject({
      unassigned: [],
      handlers: { orphaned: [] },
      dependencies: { packages: [] },
    });
  });

  it.each(["generate --check", "lint --strict"])("passes mcpkiln %s", async (command) => {
    expect(await mcpkiln([...command.split(" "), root])).toMatchObject({ status: 0 });
  });

  it.each(["typecheck", "test"])("passes npm run %s", (script) => {
    expect(() => npm(name, "run", script)).not.toThrow();
  });
}
