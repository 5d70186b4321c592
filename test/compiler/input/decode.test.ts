import iconv from "iconv-lite";
import { expect, it } from "vitest";
import { decodeFile, encodeLike } from "../../../src/compiler/input/decode.js";
import { parseSpec } from "../../../src/compiler/openapi/parse.js";

const TEXT = "a: 1\ntitle: 医保理赔服务";
const GBK = iconv.encode(TEXT, "gbk");

it.each([
  ["utf-8", false],
  ["utf-8", true],
  ["utf-16le", true],
  ["utf-16be", true],
])("reads %s, and writes an edit in it (byte order mark: %s)", (charset, addBOM) => {
  const bytes = iconv.encode(TEXT, charset, { addBOM });
  expect(decodeFile(bytes, "a", () => "gbk")).toBe(TEXT);
  expect(encodeLike(bytes, "北京")).toEqual(iconv.encode("北京", charset, { addBOM }));
});

it("reads a spec by its label, but UTF-8 under a servlet's default label as UTF-8", () => {
  const value = { a: 1, title: "医保理赔服务" };
  expect(parseSpec(GBK, "a", undefined, "text/yaml; charset=GBK").value).toEqual(value);
  expect(
    parseSpec(Buffer.from(TEXT), "a", undefined, "text/plain;charset=ISO-8859-1").value,
  ).toEqual(value);
});

it.each([
  ["GBK", GBK],
  ["Latin-1", Buffer.from("a: 1\ntitle: Größe", "latin1")],
  ["UTF-8 with a cut character", Buffer.from(TEXT).subarray(0, -1)],
])("guesses nothing of %s, and names the line", (_, bytes) => {
  const diagnostic = { code: "unknown-encoding", location: { file: "a.yaml", line: 2 } };
  expect(() => decodeFile(bytes, "a.yaml")).toThrow(
    expect.objectContaining({ diagnostics: [expect.objectContaining(diagnostic)] }),
  );
});

it("refuses UTF-16 without a byte order mark", () => {
  expect(() => decodeFile(Buffer.from("a: 1", "utf16le"), "a")).toThrow("byte order mark");
});
