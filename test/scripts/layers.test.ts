import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";

const SCRIPT = fileURLToPath(new URL("../../scripts/layers.js", import.meta.url));

const SOUND = {
  "src/contract/errors.ts": "",
  "src/compiler/plan/plan.ts": 'import "./naming/names.js"; import "../../contract/errors.js";',
  "src/compiler/plan/naming/names.ts":
    '// import "../plan.js";\nexport const code = `import "../plan.js"`;',
  "src/commands/main.ts": 'await import("../compiler/plan/plan.js");',
  "src/runtime/base/scope.ts": 'import "node:async_hooks"; import "../../contract/errors.js";',
  "src/runtime/shape/cut.ts": 'import "../base/scope.js";',
  "src/runtime/node/files.ts": 'import "node:fs"; import "../shape/cut.js";',
};

function check(files: Record<string, string>) {
  const root = mkdtempSync(join(tmpdir(), "layers-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [path, text] of Object.entries({ ...SOUND, ...files })) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  const { status, stderr } = spawnSync(process.execPath, [SCRIPT, root], { encoding: "utf8" });
  return { status, lines: stderr.split("\n").filter(Boolean) };
}

test("passes a tree whose imports go one way", () => {
  expect(check({})).toEqual({ status: 0, lines: [] });
});

test("fails imports that go up, sideways, or between the generator and the runtime", () => {
  expect(
    check({
      "src/extra/a.ts": "",
      "src/commands/a.ts": 'export * from "../runtime/shape/cut.js";',
      "src/compiler/plan/a.ts": 'import type { Main } from "../../commands/main.js";',
      "src/runtime/core/a.ts": 'import "../../version.js";',
      "src/runtime/upstream/a.ts": 'export const load = () => import("../shape/cut.js");',
      "src/version.ts": "",
    }),
  ).toEqual({
    status: 1,
    lines: [
      "src/extra has no layer. Move it, or add it to scripts/layers.js.",
      "src/commands/a.ts imports src/runtime/shape/cut.ts, but only a generated server may import the runtime.",
      "src/compiler/plan/a.ts imports src/commands/main.ts, but commands is not below compiler.",
      "src/runtime/core/a.ts imports src/version.ts, but version.ts is not below runtime.",
      "src/runtime/upstream/a.ts imports src/runtime/shape/cut.ts, but shape is not below upstream.",
    ],
  });
});

test("fails a value in the contract, and a feature that imports another", () => {
  expect(
    check({
      "src/contract/errors.ts": "export const CODES = [];",
      "src/runtime/features/features.ts": 'import "./jobs/feature.js";',
      "src/runtime/features/jobs/feature.ts": 'import "../rows/feature.js";',
      "src/runtime/features/rows/feature.ts": "",
    }).lines,
  ).toEqual([
    "src/runtime/features/jobs/feature.ts imports src/runtime/features/rows/feature.ts, but rows is not below jobs.",
    "src/contract/errors.ts declares a value, but the contract holds only types.",
  ]);
});

test("fails a cycle among a folder's children, though no file is in one", () => {
  expect(
    check({
      "src/compiler/plan/naming/words.ts": 'type Effect = import("../effects/verbs.js").Effect;',
      "src/compiler/plan/effects/verbs.ts": "",
      "src/compiler/plan/effects/effects.ts": 'export type { Plan } from "../plan.js";',
    }),
  ).toEqual({
    status: 1,
    lines: [
      "src/compiler/plan has a cycle:",
      "  src/compiler/plan/effects/effects.ts imports src/compiler/plan/plan.ts",
      "  src/compiler/plan/naming/words.ts imports src/compiler/plan/effects/verbs.ts",
      "  src/compiler/plan/plan.ts imports src/compiler/plan/naming/names.ts",
    ],
  });
});

test("fails a runtime core that needs Node, itself or through a library", () => {
  expect(
    check({
      "src/runtime/core/a.ts": 'import "node:crypto"; import "library";',
      "node_modules/library/index.js": 'require("fs");',
    }),
  ).toEqual({
    status: 1,
    lines: [
      'node_modules/library does not bundle without Node: Could not resolve "fs"',
      'src/runtime/core/a.ts does not bundle without Node: Could not resolve "node:crypto"',
    ],
  });
});
