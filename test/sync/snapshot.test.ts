import { resolve } from "node:path";
import { expect, it } from "vitest";
import type { Source } from "../../src/source/source.js";
import {
  isSameDocument,
  parseSnapshot,
  printSnapshot,
  snapshotFile,
} from "../../src/sync/snapshot.js";
import { valueAt } from "../../src/text/json.js";

function source(document: object, rest: Partial<Source> = {}): Source {
  const whole = { openapi: "3.1.0", info: {}, paths: {}, ...document };
  return { kind: "file", document: whole, files: [], diagnostics: [], locate: () => ({}), ...rest };
}

const restored = (document: object): object =>
  parseSnapshot(printSnapshot(source(document))).document;

it("is taken only when some of the source is outside the project", () => {
  const taken = (rest: Partial<Source>): boolean =>
    snapshotFile("/p", source({}, rest)) !== undefined;
  expect(taken({ files: [resolve("/p/..spec.yaml")] })).toBe(false);
  expect(taken({ files: [resolve("/p/a.yaml"), resolve("/p2/b.yaml")] })).toBe(true);
  expect(taken({ kind: "url" })).toBe(true);
});

it("is the same however paths, components and keywords are ordered", () => {
  const one = {
    paths: { "/a": { get: {}, put: {} }, "/b": {} },
    components: { schemas: { A: { type: "string", title: "A" }, default: {} } },
  };
  const two = {
    components: { schemas: { default: {}, A: { title: "A", type: "string" } } },
    paths: { "/b": {}, "/a": { put: {}, get: {} } },
  };
  expect(printSnapshot(source(one))).toBe(printSnapshot(source(two)));
});

it("keeps the order of properties and of data, and any name", () => {
  const schema = '{"default":{"z":1,"a":2},"properties":{"z":{},"__proto__":{},"example":{}}}';
  const document = restored({ components: { schemas: { A: JSON.parse(schema) } } });
  expect(JSON.stringify(valueAt(document, "/components/schemas/A"))).toBe(schema);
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
  expect(valueAt(document, "/components/examples")).toEqual({ in: { value: 1 } });
  expect(valueAt(document, "/paths/~1a/post/responses/default/content/application~1json")).toEqual({
    schema: { examples: [1] },
  });
});

it("records the address without its credentials, apart from the document", () => {
  const text = printSnapshot(
    source({}, { url: "https://me:secret@example.com/spec?token=secret" }),
  );
  expect(parseSnapshot(text).url).toBe("https://example.com/spec");
  expect(isSameDocument(text, printSnapshot(source({})))).toBe(true);
  expect(isSameDocument(text, printSnapshot(source({ paths: { "/a": {} } })))).toBe(false);
});
