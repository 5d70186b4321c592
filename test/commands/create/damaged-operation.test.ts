import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { parse } from "yaml";
import { formatDiagnostics, scaffoldProject } from "../../../src/index.js";
import { workspace } from "../../support/project.js";
import { json, object, specOf, text } from "../../support/specs.js";

const space = workspace();
afterAll(() => space.remove());

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const file = { type: "string", format: "binary" };

// prettier-ignore
const WORDS = [
  "", " ", "id", "body", "body.id", "query_id", "a.b", "[]", "名称", "__proto__", "constructor", "$ref", "0", "null", "a\nb", "*/ `${x}` {{y}}",
  "x".repeat(300), "\ud800", "../x", "/a/{", "/a/{id}/{id}", "/a/*", "/a #b: c", "/a?b={c}", "path", "header", "cookie", "formData", "querystring",
  "array", "object", "file", "allOf", "not", "enum", "items", "required", "readOnly", "default", "pattern", "minItems", "multipleOf", "get", "trace",
  "text/plain", "multipart/form-data", "*/*", "deepObject", "matrix", "Authorization", "servers", "x-path",
];
// prettier-ignore
const JUNK = [
  null, true, false, 0, -1, 1.5, 1e308, [], {}, [null], [[]], ["id", "id"], [{}], file, { not: {} }, { enum: [] }, { oneOf: [] },
  ref("Gone"), ref("Loop"), ref("Seed"), { $ref: "#" }, { $ref: 7 }, { $ref: "#/paths" }, { allOf: [text, ref("Seed")] },
  { type: "string", minLength: 1e9 }, { type: "array", minItems: 1e9 }, { type: "integer", minimum: 2, maximum: 1 },
];

/** The part that gets damaged. */
const victim = {
  "/seeds/{id}": {
    parameters: [{ name: "id", in: "path", required: true, schema: text }],
    post: {
      operationId: "sowSeed",
      summary: "Sow a seed",
      tags: ["seeds"],
      servers: [{ url: "https://{zone}.example.test", variables: { zone: { default: "eu" } } }],
      security: [{ key: [] }],
      parameters: [
        { name: "id", in: "query", style: "form", schema: { type: "array", items: text } },
        { name: "X-Bed", in: "header", required: true, example: 1, schema: { type: "integer" } },
        { name: "filter", in: "query", content: { "application/json": { schema: ref("Seed") } } },
      ],
      requestBody: json({
        allOf: [
          ref("Seed"),
          object({ id: { type: "string", pattern: "^a", default: "a" } }, ["id"]),
        ],
      }),
      responses: { 200: json({ type: "array", items: object({ kind: { enum: ["a"] } }) }) },
    },
    put: {
      requestBody: {
        content: {
          "multipart/form-data": {
            schema: object({ photo: file, site: { oneOf: [text, ref("Seed")] } }, ["site"]),
            encoding: { site: { contentType: "application/json" } },
          },
        },
      },
    },
  },
};

const components = {
  schemas: { Seed: object({ name: text, parent: ref("Seed") }, ["name"]), Loop: ref("Loop") },
  securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } },
};

type Holder = Record<string, unknown>;

function placesIn(holder: Holder): [Holder, string][] {
  return Object.entries(holder).flatMap(([key, value]): [Holder, string][] => [
    [holder, key],
    ...(typeof value === "object" && value !== null ? placesIn(value as Holder) : []),
  ]);
}

const damage = fc.record({
  at: fc.noBias(fc.nat()),
  how: fc.constantFrom("remove", "replace", "replace", "rename", "add"),
  key: fc.noBias(fc.constantFrom(...WORDS)),
  value: fc.noBias(fc.constantFrom<unknown>(...WORDS, ...JUNK)),
});

it("serves the other operations, however one path is damaged", async () => {
  const property = fc.asyncProperty(fc.array(damage, { minLength: 1 }), async (damages) => {
    const paths = JSON.parse(JSON.stringify(victim)) as Holder;
    for (const { at, how, key, value } of damages) {
      const places = placesIn(paths);
      const [holder, own] = places[at % places.length] ?? [paths, ""];
      const set = (name: string, to: unknown) =>
        Object.defineProperty(holder, name, {
          value: structuredClone(to),
          enumerable: true,
          configurable: true,
        });
      if (how === "rename") set(key, holder[own]);
      if (how === "replace" || how === "add") set(how === "add" ? key : own, value);
      else delete holder[own];
    }
    // A $ref to a file or a host that cannot be read stops the run on purpose.
    fc.pre(!/"\$ref":"(https|xx)/.test(JSON.stringify(paths)));
    const spec = specOf({ "GET /health": { operationId: "checkHealth" } }, { components });
    const from = space.write("spec.json", { ...spec, paths: { ...paths, ...spec.paths } });
    const { files, diagnostics } = await scaffoldProject({ dir: "server", cwd: space.dir, from });

    const manifest = files.get("mcp.yaml")?.content;
    expect(manifest, formatDiagnostics(diagnostics)).toBeDefined();
    expect(parse(String(manifest)).tools).toHaveProperty("check_health");
    // Every operation has a place, and every line under skip names one.
    const codes = diagnostics.map(({ code }) => code);
    expect(codes).not.toContain("unassigned-operations");
    expect(codes).not.toContain("unused-skip");
  });
  await fc.assert(property, { seed: 5, numRuns: 50 });
});
