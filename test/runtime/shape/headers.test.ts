import { expect, it } from "vitest";
import { maskHeaders } from "../../../src/runtime/shape/shape.js";
import { MaskingPolicy } from "../../../src/runtime/features/masking/policy.js";

it("masks a header by the end of its name, and its value wherever it recurs", () => {
  const masker = new MaskingPolicy({ everywhere: ["idCard"] }, []).forCall([]).masker("result");
  const headers = {
    location: "/members/110101199003074477",
    "x-member-id-card": "110101199003074477",
    etag: "7",
  };
  expect(maskHeaders(headers, masker)).toEqual({
    location: "/members/[redacted]",
    "x-member-id-card": "[redacted]",
    etag: "7",
  });
});
