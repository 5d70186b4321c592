import { describe, expect, it } from "vitest";
import { decodeText } from "../../../src/compiler/input/decode.js";

const TEXT = "title: 医保理赔服务\nsummary: 查询保单";
const GBK = Buffer.concat([
  Buffer.from("title: "),
  Buffer.from("d2bdb1a3c0edc5e2b7fecef1", "hex"),
  Buffer.from("\nsummary: "),
  Buffer.from("b2e9d1afb1a3b5a5", "hex"),
]);
const within = (hex: string): Buffer =>
  Buffer.concat([Buffer.from("a: 1\ntitle: "), Buffer.from(hex, "hex"), Buffer.from("\n")]);

describe("decodeText", () => {
  it.each([
    ["utf-8", Buffer.from(TEXT)],
    ["utf-8", Buffer.from(`\ufeff${TEXT}`)],
    ["utf-16le", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
    ["utf-16", Buffer.from(TEXT, "utf16le")],
    ["utf-16be", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
    ["utf-16", Buffer.from(TEXT, "utf16le").swap16()],
    ["gb18030", GBK],
  ])("reads %s (case %#)", (encoding, bytes) => {
    expect(decodeText(bytes, "a")).toEqual({ text: TEXT, encoding, guessed: bytes === GBK });
  });

  it.each(["title: Größe ändern", "title: informações e ação", "title: création d'un élément"])(
    "does not take Latin-1 for GBK: %s",
    (text) => {
      expect(decodeText(Buffer.from(text, "latin1"), "a").text).toBe(text);
    },
  );

  it("reads one Chinese character after a letter as GBK, and says that it guessed", () => {
    expect(decodeText(within("41c0e0"), "a")).toMatchObject({
      text: "a: 1\ntitle: A类\n",
      guessed: true,
    });
  });

  it("keeps the characters that Windows adds to Latin-1", () => {
    expect(decodeText(within("93358094"), "a", "cp1251").text).toContain("“5Ђ”");
    expect(decodeText(within("9335208020616e6494"), "a").text).toContain("“5 € and”");
  });

  it("trusts the bytes over a server's default charset", () => {
    expect(decodeText(Buffer.from(TEXT), "a", "ISO-8859-1").text).toBe(TEXT);
    expect(decodeText(GBK, "a", "ISO-8859-1").text).toBe(TEXT);
  });

  it("reads another charset when it is declared", () => {
    expect(decodeText(within("93fa967b8cea"), "a", "Shift_JIS").text).toContain("日本語");
  });

  it.each([
    ["Shift JIS", within("93fa967b8cea82cc90e096be")],
    ["Cyrillic", within("cef2f7e5f220eff0eee4e0e6e820f2eee2e0f0eee2")],
    ["Big5", within("ac64b8dfab4fb3e6b8eaaec6a8c3a65ec2d0")],
    ["UTF-8 with a cut character", within(`${Buffer.from("医保理赔").toString("hex")}e69c`)],
  ])("names the encoding as the cause for %s", (_, bytes) => {
    expect(() => decodeText(bytes, "a.yaml")).toThrow(
      expect.objectContaining({
        diagnostics: [
          expect.objectContaining({
            code: "unknown-encoding",
            location: { file: "a.yaml", line: 2 },
          }),
        ],
      }),
    );
  });
});
