import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { merge } from "node-diff3";
import { afterAll, expect, it } from "vitest";
import { createProject, generateProject } from "../../../src/index.js";
import { hashContent } from "../../../src/compiler/write/disk.js";
import { workspace } from "../../support/project.js";

const space = workspace();
afterAll(() => space.remove());

const controller = ({ path = "/claims/{id}", permission = "claim:read", gap = "" } = {}) => `
package com.example;
import org.springframework.web.bind.annotation.*;
import org.springframework.security.access.annotation.Secured;
record Claim(String idCard, String state) {}
@RestController class ClaimController {${gap}
  @Secured("${permission}") @GetMapping("${path}")
  Claim fetch(@PathVariable String id) { return null; }
  @GetMapping("/claims") Claim[] list() { return null; }
}`;

async function project(name: string) {
  const write = (source: string) =>
    space.write(`${name}-service/src/main/java/ClaimController.java`, source);
  write(controller());
  const from = space.write(
    `${name}.yaml`,
    `name: ${name}
api: { source: ${name}-service }
redact: { everywhere: [idCard] }
tools:
  get_claim:
    operation: GET /claims/{id}
    title: One
  list_claims:
    operation: GET /claims
    title: All
`,
  );
  const { root } = await createProject({ dir: name, cwd: space.dir, from });
  const read = (path: string) => readFileSync(join(root, path), "utf8");
  return {
    root,
    write,
    read,
    save: (path: string, text: string) => writeFileSync(join(root, path), text),
  };
}

it("shows a reviewer what a tool calls, and follows its method and its permission", async () => {
  const { root, write, read } = await project("review");
  expect(read("src/generated/README.md")).toContain(`- Route: \`GET /claims/{id}\`
- Source: \`ClaimController.fetch\` in \`src/main/java/ClaimController.java:8\`
- Permission: \`claim:read\`
- Arguments: \`id\` (required)
- Masked: \`idCard\``);

  write(controller({ gap: "\n\n" }));
  expect((await generateProject(root, { check: true })).ok).toBe(true);

  write(controller({ path: "/peian/xiangqing/{id}", permission: "claim:audit" }));
  const { changes, manifestEdits } = await generateProject(root, { adopt: true });
  expect(manifestEdits).toMatchObject([{ action: "moved", name: "get_claim" }]);
  expect(changes[0]?.details).toContainEqual(
    expect.objectContaining({
      breaking: true,
      message: "permission changed from claim:read to claim:audit",
    }),
  );
  expect(JSON.stringify(changes)).not.toContain("description changed");
});

it("merges changes to two tools of one tag without a conflict", async () => {
  const { root, read, save } = await project("merge");
  const manifest = read("mcp.yaml");
  const branch = async (text: string) => {
    save("mcp.yaml", text);
    const { files } = await generateProject(root);
    return new Map(files.map(({ path }) => [path, read(path)]));
  };
  const ours = await branch(manifest.replace("title: One", "description: Ours\n    timeoutMs: 1"));
  await branch(manifest);
  const theirs = await branch(
    manifest.replace("title: All", "description: Theirs\n    timeoutMs: 2"),
  );
  await branch(manifest);

  expect([...ours.keys()]).toEqual([...theirs.keys()]);
  for (const [path, text] of ours) {
    const sides = [text, read(path), theirs.get(path)!].map((each) => each.split("\n"));
    const { conflict, result } = merge(sides[0]!, sides[1]!, sides[2]!);
    expect(conflict, path).toBe(false);
    save(path, result.join("\n"));
  }
  save(
    "mcp.yaml",
    manifest
      .replace("title: One", "description: Ours\n    timeoutMs: 1")
      .replace("title: All", "description: Theirs\n    timeoutMs: 2"),
  );
  expect((await generateProject(root, { check: true })).status).toBe("unchanged");
});

it("reads a lock of version 1, and still tells an edit", async () => {
  const { root, read, save } = await project("older");
  const lock = JSON.parse(read("mcpkiln.lock"));
  for (const path of Object.keys(lock.files)) lock.files[path] = hashContent(read(path));
  delete lock.tools.get_claim.operation.permissions;
  const older = JSON.stringify({ ...lock, lockVersion: 1 });

  save("mcpkiln.lock", older);
  save("mcp.yaml", read("mcp.yaml").replace("title: All", "title: Every"));
  const { changes, diagnostics } = await generateProject(root);
  expect(changes.map(({ name }) => name)).toEqual(["list_claims"]);
  expect(diagnostics.filter(({ code }) => code.endsWith("-lock"))).toEqual([]);
  expect(read("mcpkiln.lock")).toContain('"lockVersion": 3');

  save("src/generated/catalog.ts", read("src/generated/catalog.ts").replace("older", "newer"));
  await expect(generateProject(root)).rejects.toThrow(/was edited/);
});
