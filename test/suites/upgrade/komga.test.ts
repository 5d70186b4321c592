import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { expandShared } from "../../../src/base/shared-json.js";
import { parse } from "yaml";
import type { GenerateReport } from "../../../src/commands/generate/generate.js";
import { mcpkiln, runTests, SHARED, succeed, typecheck, workspace } from "../../support/project.js";
import { change, pathsIn, put, read } from "../../compiler/write/support.js";

const space = workspace();
afterAll(() => space.remove());

const HANDLER = `import type { Handler } from "../generated/handlers/find_book.js";

// Ours.
const handler: Handler = async (input, { upstream }) => {
  const book = await upstream(input);
  return { id: input.bookId, name: book.name };
};

export default handler;
`;
const ENTRY = `  # Support asked for this one.
  find_book:
    operation: GET /api/v1/books/{bookId}
    handler: true
    args:
      bookId: { description: Printed on the spine. }
`;

function release(version: string): void {
  copyFileSync(
    join(SHARED, "specs", `springdoc-komga-${version}.json`),
    join(space.dir, "komga.json"),
  );
}

async function generate(project: string, ...flags: string[]): Promise<GenerateReport> {
  return JSON.parse(
    (await succeed(mcpkiln(["generate", project, "--json", ...flags]))).stdout,
  ) as GenerateReport;
}

/** Each tool as the server lists it. */
function listings(project: string): { route: string; definition: { name: string } }[] {
  const folder = join(project, "src/generated/listings");
  return pathsIn(folder).flatMap((file) => expandShared(JSON.parse(read(folder, file)) as []));
}

const routes = (project: string): Record<string, string> =>
  Object.fromEntries(listings(project).map(({ definition, route }) => [definition.name, route]));

it("takes a project from one release of Komga to the next", async () => {
  release("3.0");
  const project = await space.create("komga", ["--from", "komga.json"]);
  change(project, "mcp.yaml", (text) =>
    text.replace(/^ {2}\w+: GET \/api\/v1\/books\/\{bookId\}\n/m, ENTRY),
  );
  await generate(project);
  put(project, "src/handlers/find_book.ts", HANDLER);
  const [manifest, before] = [read(project, "mcp.yaml"), routes(project)];
  expect(Object.keys(before).length).toBeGreaterThan(150);

  release("3.1");
  expect((await mcpkiln(["generate", project, "--check"])).status).toBe(1);
  const report = await generate(project);
  expect(routes(project)).toEqual(before);
  expect(report.changes.filter((each) => each.change !== "changed")).toEqual([]);
  expect(report.unassigned).toHaveLength(10);
  expect(read(project, "mcp.yaml")).toBe(manifest);
  await generate(project, "--check");

  const adopted = await generate(project, "--adopt");
  expect(adopted.manifestEdits).toHaveLength(10);
  expect(routes(project)).toMatchObject(before);
  expect(Object.values(routes(project))).toEqual(
    expect.arrayContaining(report.unassigned.map(({ route }) => route)),
  );
  expect(parse(read(project, "mcp.yaml"))).toMatchObject(parse(manifest));
  expect(read(project, "mcp.yaml")).toContain(ENTRY);
  expect(read(project, "src/handlers/find_book.ts")).toBe(HANDLER);
  expect(JSON.stringify(listings(project))).toContain("Printed on the spine.");
  await generate(project, "--check", "--offline");
  await succeed(typecheck(project));
  await succeed(runTests(project));

  // A release that takes away what the handler reads.
  const spec = JSON.parse(read(space.dir, "komga.json"));
  delete spec.components.schemas.BookDto.properties.name;
  spec.components.schemas.BookDto.required = [];
  space.write("komga.json", spec);
  expect((await generate(project)).handlers.affected).toEqual(["src/handlers/find_book.ts"]);
  expect((await typecheck(project)).stdout).toContain("src/handlers/find_book.ts");
});
