import { readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ERROR_CODES } from "../../../src/base/errors.js";
import { VARIABLES } from "../../../src/conventions/variables.js";
import { lendDependencies, succeed, typecheck, workspace } from "../../support/project.js";
import { readJson, readText } from "./files.js";
import { RETIRED_KEYS } from "./intended.js";
import { CLINIC } from "./recipes.js";
import { type Generator, reexportFrom, releases, today } from "./release.js";
import { fieldsOf, keysOfSchema } from "./shapes.js";

const space = workspace();
afterAll(() => space.remove());

type Finder = (generator: Generator) => string[] | Promise<string[]>;

/** Everything that `find` gives for a release, it must give for today's code, unless it is `intended` to be gone. */
async function expectKept(find: Finder, among = releases, intended?: RegExp): Promise<void> {
  const [current, ...released] = await Promise.all(
    [today, ...among].map(async (each) => find(each)),
  );
  for (const items of released) expect(items).not.toEqual([]);
  const gone = released.flat().filter((item) => !current!.includes(item));
  expect(gone.filter((item) => !intended?.test(item))).toEqual([]);
  if (intended) expect(gone).not.toEqual([]);
}

describe("the command line", () => {
  const help = async (generator: Generator, ...command: string[]): Promise<string> =>
    (await succeed(generator.run([...command, "--help"]))).stdout;

  it("keeps each command, with its flags and whether they take a value", async () => {
    const commandsOf = async (release: Generator): Promise<string[]> =>
      (await help(release)).split("Commands:")[1]!.match(/(?<=^ {2})(?!help)\w+/gm)!;
    const listed = await Promise.all(releases.map(commandsOf));
    for (const names of listed) expect(names).toContain("generate");
    for (const command of [[], ...[...new Set(listed.flat())].map((name) => [name])]) {
      const among = releases.filter((_, index) =>
        command.every((name) => listed[index]!.includes(name)),
      );
      await expectKept(async (generator) => {
        const flags = (await help(generator, ...command)).matchAll(
          /^ {2}(?:(-\w), )?(--[\w-]+)( [<[])?/gm,
        );
        return [...flags].flatMap(([, short, long, value]) =>
          [short ?? long, long].map((flag) => [...command, flag, value && "VALUE"].join(" ")),
        );
      }, among);
    }
  });
});

describe("the package", () => {
  it("keeps its commands and entry points", () =>
    expectKept(({ root }) => {
      const { bin, exports } = readJson(root, "package.json");
      return Object.keys({ ...bin, ...exports });
    }));

  it("keeps the values that it exports", () =>
    expectKept(async ({ root }) => {
      const index = await import(pathToFileURL(join(root, "dist", "index.js")).href);
      return Object.entries(index).map(([name, value]) => `${name}: ${typeof value}`);
    }));

  it("keeps the types that it exports", async () => {
    const index = join(today.root, "dist", "index.js").replaceAll("\\", "/");
    for (const { name, root } of releases)
      space.write(`types/${name}.mts`, reexportFrom(readText(root, "src/index.ts"), index));
    space.write("types/tsconfig.json", {
      compilerOptions: { module: "nodenext", noEmit: true, skipLibCheck: true, types: ["node"] },
    });
    await succeed(typecheck(lendDependencies(join(space.dir, "types"))));
  });
});

describe.each(releases)("what the manual of $name lists", ({ root }) => {
  const folder = join(root, "docs");
  const rows = readdirSync(folder)
    .flatMap((page) => readText(folder, page).split("\n"))
    .filter((line) => line.startsWith("| `"))
    .map((line) => line.split("|").map((cell) => cell.trim()));

  it("is still a variable or an error code", () => {
    const names = rows.flatMap(([, first]) => first!.match(/(?<=`)[A-Z][A-Z_]{5,}(?=`)/g) ?? []);
    expect(names).toEqual(expect.arrayContaining(["MCP_TOKENS", "NO_PROXY", "TOO_LARGE"]));
    const known: string[] = [...Object.keys(VARIABLES), ...ERROR_CODES];
    expect(names.filter((name) => !known.includes(name))).toEqual([]);
  });

  it("has the same default", () => {
    const defaults = rows.flatMap(([, name, ...cells]) => {
      const value = cells.slice(0, 2).find((cell) => /^\d+$/.test(cell));
      return value && /^`(MCP|API)_\w+`$/.test(name!)
        ? [[name!.slice(1, -1), { default: Number(value) }]]
        : [];
    });
    expect(defaults).not.toEqual([]);
    expect(VARIABLES).toMatchObject(Object.fromEntries(defaults));
  });
});

describe("a project", () => {
  const projectOf = (generator: Generator): string => join(space.dir, generator.name);

  // Each generator makes its own, and then meets the same change of the spec and the manifest.
  beforeAll(async () => {
    for (const generator of [...releases, today]) {
      const project = projectOf(generator);
      const flags = CLINIC.flags(space, generator);
      await succeed(generator.run(["create", project, "--yes", "--no-install", ...flags]));
      symlinkSync(join(generator.root, "node_modules"), join(project, "node_modules"), "junction");
      await CLINIC.edit!(project, generator);
      const change = (file: string, old: string, text: string): void => {
        const path = join(generator.name, file);
        expect(readText(space.dir, path)).toContain(old);
        space.write(path, readText(space.dir, path).replace(old, text));
      };
      change("clinic.yaml", "paths:\n", "paths:\n  /wards: { get: { responses: {} } }\n");
      change("clinic.yaml", "active:", "enrolled:");
      change("mcp.yaml", "  send_note: POST /notes\n", "");
      change("mcp.yaml", "maximum: 25", "maximum: 20");
    }
  });

  it("takes every key of the released manifest", () =>
    expectKept(
      (generator) => keysOfSchema(readJson(projectOf(generator), "src/generated/mcp.schema.json")),
      releases,
      RETIRED_KEYS,
    ));

  it.for(
    [
      ["generate", "--dry-run"],
      ["generate", "--dry-run", "--adopt"],
      ["generate", "--check"],
      ["generate", "--fail-on", "breaking"],
      ["lint"],
      ["list"],
      ["call", "compute_fee", "--args", '{"minutes":1}'],
      ["call", "compute_fee"],
      ["call", "no_such_tool"],
      ["read", "clinic://rules"],
      ["prompt", "greet", "--args", '{"name":"王芳"}'],
    ].map((command) => ({ command, label: command.join(" ") })),
  )("keeps the fields and the exit status of $label --json", ({ command }) =>
    expectKept(async (generator) => {
      const { status, stdout } = await generator.run([...command, "--json"], projectOf(generator));
      return [`exit status ${status}`, ...fieldsOf(JSON.parse(stdout))];
    }),
  );
});
