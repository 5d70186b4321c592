import { expect, it } from "vitest";
import { adviseOnDependencies } from "../../../src/compiler/write/dependencies.js";
import { put, scratch } from "./support.js";

it.each([
  ["^4.6.0", "^4.10.1", false],
  ["^4.6.0", "4.6.0", false],
  ["^4.6.0", "workspace:*", false],
  ["^4.6.0", "^4.5.9", true],
  ["^4.6.0", "4.x", true],
  ["^4.6.0", "^5.0.0", true],
  ["^0.28.2", "^0.29.0", true],
  ["0.83.0", "0.83.1", true],
])("when %s is needed and %s is declared, advises: %s", (needed, found, advises) => {
  const root = scratch();
  put(root, "package.json", JSON.stringify({ dependencies: { zod: found } }));
  const advice = adviseOnDependencies(root, { dependencies: { zod: needed }, devDependencies: {} });
  expect(advice.commands).toEqual(advises ? [`npm install "zod@${needed}"`] : []);
});

it("gives the commands of the project's package manager", () => {
  const root = scratch();
  const needed = { dependencies: { b: "^1.0.0", a: "^2.0.0" }, devDependencies: { c: "3.0.0" } };
  expect(adviseOnDependencies(root, needed, "pnpm").commands).toEqual([
    'pnpm add "a@^2.0.0" "b@^1.0.0"',
    'pnpm add -D "c@3.0.0"',
  ]);
});
