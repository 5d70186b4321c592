import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { mcpkilnProgram } from "../../src/commands/program.js";
import { scaffoldProject } from "../../src/index.js";
import { blocksOf } from "../support/doc-blocks.js";
import { REPO, run, succeed, workspace } from "../support/project.js";

const PAGES = [
  "README.md",
  "README.zh-CN.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...readdirSync(join(REPO, "docs")).flatMap((file) =>
    file.endsWith(".md") ? [`docs/${file}`] : [],
  ),
  ...["claims", "starter", "host", "mounting"].map((example) => `examples/${example}/README.md`),
];

const space = workspace();
afterAll(() => space.remove());

const read = (path: string) => readFileSync(join(REPO, path), "utf8");

function anchorsOf(page: string): string[] {
  const headings = [...read(page).matchAll(/^#+ (.+)$/gm)].map(([, heading = ""]) => heading);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

describe.each(PAGES)("%s", (page) => {
  it("links only to what exists", () => {
    const links = [
      ...read(page)
        .replace(/```[^]*?```|`[^`\n]*`/g, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g),
    ];
    const broken = links.filter(([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(REPO, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  it("uses only commands and flags that exist", () => {
    const { commands } = mcpkilnProgram();
    const uses = [
      ...read(page).matchAll(/(?:^|`)mcpkiln ([a-z]+)((?: [^`\n#]*)?)(?:$|`|#)/gm),
    ].filter(([use]) => /^`|--/.test(use));
    const unknown = uses.filter(([, name, rest = ""]) => {
      const flags = commands
        .find((command) => command.name() === name)
        ?.options.map(({ long }) => long);
      return (
        !flags ||
        (rest.match(/--[a-z-]+/g) ?? []).some(
          (flag) => ![...flags, "--help", "--debug"].includes(flag),
        )
      );
    });
    expect(unknown.map(([use]) => use)).toEqual([]);
  });
});

it("the README's manifest yields the code that it shows", async () => {
  const blocks = blocksOf("README.md");
  space.write("library.yaml", read("examples/demo/library.yaml"));
  const from = space.write("mcp.yaml", blocks.find(({ title }) => title === "mcp.yaml")?.text);
  const { files } = await scaffoldProject({ dir: "readme", cwd: space.dir, from });
  expect(files.get("src/generated/tools/loans.ts")?.content).toContain(
    blocks.find(({ language }) => language === "ts")?.text,
  );
});

it("the Chinese README has the same code as the English one", () => {
  expect(blocksOf("README.zh-CN.md")).toEqual(blocksOf("README.md"));
});

it("the example of the programmatic API runs", async () => {
  const script =
    blocksOf("docs/architecture.md").find(({ title }) => title === "scaffold.mjs")?.text ?? "";
  const { stdout } = await succeed(
    run(process.execPath, ["--input-type=module", "--eval", script], { cwd: REPO }),
  );
  expect(stdout).toContain("user mcp.yaml");
});
