import { expect, test } from "vitest";
import { buildApi } from "../../../src/commands/project/load.js";
import { applyDialect } from "../../../src/compiler/dialects/dialect.js";
import { DIALECTS, readSource } from "../../../src/commands/project/frameworks.js";
import { deepFrozen, documentWith, fields, query, ref } from "../../spring/dialect/documents.js";

const withDto = () =>
  documentWith({ parameters: [query("dto", ref("Dto"))] }, { Dto: fields("a") });

test("a document is passed on without a copy when no dialect applies", () => {
  const document = withDto();
  const settings = { dates: { format: "yyyyMMdd" } };
  expect(applyDialect(document, settings, DIALECTS, () => expect.unreachable())).toBe(document);
});

test("a preset selects its dialect", () => {
  const { paths } = applyDialect(withDto(), { envelope: "mall" }, DIALECTS, () => {});
  expect(paths["/things"]).toMatchObject({ post: { parameters: [{ name: "a" }] } });
});

test("one frozen source can be built under different settings", async () => {
  const source = await readSource("../../../examples/claims/openapi.json", {
    cwd: import.meta.dirname,
  });
  deepFrozen(source.document);
  const plain = buildApi(source).api;
  const repaired = buildApi(source, { envelope: "ruoyi", dates: { zone: "UTC" } }).api;
  expect(repaired).not.toEqual(plain);
  expect(buildApi(source).api).toEqual(plain);
});
