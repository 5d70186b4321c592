import { resolve } from "node:path";
import { expect, it } from "vitest";
import type { Source } from "../../../src/compiler/openapi/source.js";
import {
  isSameDocument,
  readSnapshot,
  printSnapshot,
  snapshotFile,
} from "../../../src/compiler/write/snapshot.js";
import { valueAtPointer } from "../../../src/base/json.js";

function source(document: object, rest: Partial<Source> = {}): Source {
  const whole = { openapi: "3.1.0", info: {}, paths: {}, ...document };
  return { kind: "file", document: whole, files: [], diagnostics: [], locate: () => ({}), ...rest };
}

const restored = (document: object): object =>
  JSON.parse(printSnapshot(source(document))) as object;

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const taking = (name: string) => ({
  "/a": { post: { requestBody: { content: { "application/json": { schema: ref(name) } } } } },
});

it("is taken only when some of the source is outside the project", () => {
  const taken = (rest: Partial<Source>): boolean =>
    snapshotFile("/p", source({}, rest)) !== undefined;
  expect(taken({ files: [resolve("/p/..spec.yaml")] })).toBe(false);
  expect(taken({ files: [resolve("/p/a.yaml"), resolve("/p2/b.yaml")] })).toBe(true);
  expect(taken({ kind: "url" })).toBe(true);
});

it("is the same however paths, components and keywords are ordered", () => {
  const one = {
    paths: { "/b": { get: {}, put: {} }, ...taking("A") },
    components: { schemas: { A: { items: ref("default"), title: "A" }, default: {} } },
  };
  const two = {
    components: { schemas: { default: {}, A: { title: "A", items: ref("default") } } },
    paths: { ...taking("A"), "/b": { put: {}, get: {} } },
  };
  expect(printSnapshot(source(one))).toBe(printSnapshot(source(two)));
});

it("keeps the order of properties and of data, and any name", () => {
  const schema = '{"default":{"z":1,"a":2},"properties":{"z":{},"__proto__":{},"example":{}}}';
  const document = restored({
    paths: taking("A"),
    components: { schemas: { A: JSON.parse(schema) } },
  });
  expect(JSON.stringify(valueAtPointer(document, "/components/schemas/A"))).toBe(schema);
});

it("drops the examples of replies, but not those of schemas and requests", () => {
  const content = (name: string) => ({
    content: {
      "application/json": {
        schema: { examples: [1] },
        examples: { a: { $ref: `#/components/examples/${name}` } },
      },
    },
  });
  const document = restored({
    paths: {
      "/a": { post: { requestBody: content("in"), responses: { default: content("out") } } },
    },
    components: { examples: { in: { value: 1 }, out: { value: 2 } } },
  });
  expect(valueAtPointer(document, "/components/examples")).toEqual({ in: { value: 1 } });
  expect(
    valueAtPointer(document, "/paths/~1a/post/responses/default/content/application~1json"),
  ).toEqual({
    schema: { examples: [1] },
  });
});

it("drops webhooks and unused schemas, but no subtype of a used one", () => {
  const schemas = {
    Pet: { discriminator: { propertyName: "kind", mapping: { a: "Bird", b: ref("Fish").$ref } } },
    Bird: {},
    Fish: {},
    Dog: { allOf: [ref("Pet"), { properties: { toy: ref("a~1b") } }] },
    Puppy: { allOf: [ref("Dog")] },
    "a/b": {},
    Event: { properties: { pet: ref("Pet") } },
  };
  const document = restored({
    paths: taking("Pet"),
    webhooks: taking("Event"),
    components: { schemas },
  });
  const { Event: _, ...used } = schemas;
  expect(valueAtPointer(document, "/components/schemas")).toEqual(used);
  expect(document).not.toHaveProperty("webhooks");
});

it("keeps unused schemas whose names decide what another is renamed to", () => {
  const schemas = { "R«User»": {}, ROfUser: {} };
  const document = restored({ paths: taking("R«User»"), components: { schemas } });
  expect(valueAtPointer(document, "/components/schemas")).toEqual(schemas);
});

it("records the address without its credentials, apart from the document", async () => {
  const text = printSnapshot(
    source({}, { url: "https://me:secret@example.com/spec?token=secret" }),
  );
  expect((await readSnapshot(text, "snapshot.json", { cwd: "." })).url).toBe(
    "https://example.com/spec",
  );
  expect(isSameDocument(text, printSnapshot(source({})))).toBe(true);
  expect(isSameDocument(text, printSnapshot(source({ paths: { "/a": {} } })))).toBe(false);
});
