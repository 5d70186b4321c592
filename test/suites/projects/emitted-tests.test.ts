import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { connect } from "../../support/clients.js";
import {
  build,
  mcpkiln,
  REPO,
  runTests,
  succeed,
  typecheck,
  workspace,
} from "../../support/project.js";
import { json, object, specOf, text } from "../../support/specs.js";

const space = workspace();
afterAll(() => space.remove());

it("emitted tests pass as they are, and fail when a path or a method is broken by hand", async () => {
  const project = await space.create("图书 library", [
    "--from",
    join(REPO, "examples/demo/library.yaml"),
  ]);
  await succeed(runTests(project));

  const file = join(project, "src/generated/tools/loans.ts");
  writeFileSync(
    file,
    readFileSync(file, "utf8").replace('"/loans/{id}"', '"/loan/{id}"').replace('"POST"', '"PUT"'),
  );
  const { status, stdout } = await runTests(project, "loans");
  expect(status).toBe(1);
  expect(stdout).toMatch(/Tests +2 failed/);
});

it("the starter type-checks, and its tool, resource and prompt pass their tests", async () => {
  const project = await space.create("starter");
  await succeed(typecheck(project));
  const { stdout } = await succeed(runTests(project, "--reporter=verbose"));
  for (const name of ["count_words", "writing_guide", "shorten_text"])
    expect(stdout).toContain(name);
  expect(stdout).not.toContain("todo");
});

it("a spec's text stays data wherever it lands", async () => {
  const odd =
    '`${x}` */ "it\'s" \\ {{#if}} \u2028 ../ </note> @ts-nocheck \u0040vitest-environment jsdom\n# key: value';
  const names = ["__proto__", "constructor", "toString", "a b", "class"];
  const fields = Object.fromEntries(names.map((name) => [name, { ...text, description: odd }]));
  const schemas = Object.fromEntries(
    ["__proto__", "Operation", "z", "aux", "AUX"].map((name) => [name, object(fields, names)]),
  );
  const refs = Object.fromEntries(
    Object.keys(schemas).map((name) => [`of${name}`, { $ref: `#/components/schemas/${name}` }]),
  );
  const spec = specOf(
    {
      "POST /notes/{constructor}": {
        operationId: "delete",
        summary: odd,
        description: odd,
        tags: [odd],
        requestBody: json(object({ ...fields, ...refs }, [...names, "ofz"])),
      },
      "GET /it's/`here`": {
        operationId: "__proto__",
        tags: ["__proto__"],
        parameters: [{ name: "toString", in: "query", schema: text }],
        responses: { 200: json(object(refs)) },
      },
      "GET /optional": {
        operationId: "constructor",
        tags: ["../../up"],
        parameters: [
          { name: "a", in: "query", schema: text },
          { name: "valueOf", in: "query", schema: text },
        ],
      },
    },
    { components: { schemas, securitySchemes: { [odd]: { type: "http", scheme: "basic" } } } },
  );
  const project = await space.create("odd", ["--from", space.write("odd.json", spec)]);
  await succeed(typecheck(project));
  expect((await succeed(runTests(project))).stdout).not.toContain("todo");
  await succeed(build(project));

  const { client } = await connect(project);
  const { tools } = await client.listTools().finally(() => client.close());
  expect(tools.map(({ description }) => description)).toContain(odd);
  expect(readFileSync(join(project, ".env.example"), "utf8")).toMatch(/^((#.*|[A-Z_]+=)?\n)+$/);
});

it("a hand-written manifest passes as emitted, and still does once a handler's capability is removed", async () => {
  const number = { name: "n", in: "query", required: true, schema: { type: "integer" } };
  space.write(
    "people.json",
    specOf({
      "GET /people/{idCard}": { responses: { 200: json(object({ name: text })) } },
      "GET /notes": { parameters: [number] },
    }),
  );
  space.write("logo.png", Uint8Array.of(0x89, 0, 1));
  const manifest = `name: people
api: { source: people.json }
redact: { everywhere: [idCard] }
resources:
  person: GET /people/{idCard}
  notes: { operation: GET /notes, uri: "notes://{n}" }
  logo: { file: logo.png, uri: "file://logo" }
  translated: { operation: GET /notes, handler: true, input: { lang: { default: zh } } }
prompts:
  branded: { template: Hello, embed: ["file://logo"] }
  review:
    operation: GET /people/{idCard}
    input: { note: { type: string }, level: { enum: [1, top] } }
    embed: ["notes://{note}"]
tools:
  noted: { operation: GET /notes, handler: true, input: { reason: { type: string } } }
  summarise: { operation: GET /notes, handler: true, output: { summary: { type: string } } }
`;
  const from = space.write(
    "people.yaml",
    `${manifest}  gone: { operation: GET /notes, handler: true }\n`,
  );
  const project = await space.create("people", ["--from", from]);
  const saved = join(project, "mcp.yaml");
  writeFileSync(saved, readFileSync(saved, "utf8").replace(/ {2}gone:.*\n/, ""));
  await succeed(mcpkiln(["generate", project]));

  await succeed(typecheck(project));
  const { stdout } = await succeed(runTests(project, "--reporter=verbose"));
  expect(stdout).toContain("No capability in mcp.yaml uses src/handlers/gone.ts");

  writeFileSync(join(project, "src/handlers/summarise.ts"), "export default 1;\n");
  expect((await typecheck(project)).stdout).toContain("summarise");
});
