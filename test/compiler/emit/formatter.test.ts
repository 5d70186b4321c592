import { format } from "oxfmt";
import { expect, it } from "vitest";
import { Formatter } from "../../../src/compiler/emit/output.js";

function formatAll(modules: [string, string][]) {
  const formatter = new Formatter();
  for (const [path, text] of modules) formatter.add(path, text);
  return formatter.finish();
}

it("formats each module as if it were alone, over several batches", async () => {
  const modules = Array.from({ length: 150 }, (_, index): [string, string] => [
    `m${index}.ts`,
    `// Head\n\nimport {z} from 'zod'\n\nexport const same={n:${index},text:'${"x".repeat(1000)}'}\n`,
  ]);
  const alone = [];
  for (const [path, text] of modules) alone.push([path, (await format(path, text)).code]);
  expect(await formatAll(modules)).toEqual(alone);
});

it("keeps a module whole when it holds the line that parts modules", async () => {
  const text = "const a = `\n// mcpkiln: next module\n`;\n";
  expect(
    await formatAll([
      ["a.ts", text],
      ["b.ts", "let b"],
    ]),
  ).toEqual([
    ["a.ts", text],
    ["b.ts", "let b;\n"],
  ]);
});

it("names the module that is not valid", async () => {
  await expect(
    formatAll([
      ["a.ts", "let a"],
      ["b.ts", "let = ("],
    ]),
  ).rejects.toThrow("made for b.ts is not valid");
});
