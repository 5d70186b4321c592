import { expect, it } from "vitest";
import { parseHeaders } from "../../src/commands/flags.js";

it("reads headers, joining those that repeat", () => {
  const flags = ["Authorization: Bearer a:b=", "Cookie:a=1", "cookie: b=2 ", "tenant-id=7"];
  expect(parseHeaders(flags)).toEqual({
    authorization: "Bearer a:b=",
    cookie: "a=1; b=2",
    "tenant-id": "7",
  });
});

it.each(["Bearer s3cret", "X-A: s3cret\r\nX-B: 1", "X-A: s3cret密码"])(
  "refuses %j without echoing it",
  (flag) => {
    expect(() => parseHeaders(["A: 1", flag])).toThrow(
      /^--header number 2 is not a valid HTTP header\.$/,
    );
  },
);
