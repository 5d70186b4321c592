import { expect, it } from "vitest";
import { maskHeaders } from "../../../src/runtime/shape/shape.js";
import { MaskingPolicy } from "../../../src/runtime/features/masking/policy.js";

it("masks a header by the end of its name, and its value wherever it recurs", () => {
  const masker = new MaskingPolicy({ everywhere: ["idCard"] }, []).forCall([]).masker("result");
  const headers = {
    location: "/members/110101199003074477",
    "x-member-id-card": "110101199003074477",
    etag: "7",
    "x-upload-token": "c3d4e5f6a7",
    "x-next-page-token": "a1b2c3d4e5",
    link: '<https://a.example/x?token=b2c3d4e5f6>; rel="next"',
  };
  expect(maskHeaders(headers, masker)).toEqual({
    location: "/members/[redacted]",
    "x-member-id-card": "[redacted]",
    "x-upload-token": "[redacted]",
    etag: "7",
    "x-next-page-token": "a1b2c3d4e5",
    link: '<https://a.example/x?token=b2c3d4e5f6>; rel="next"',
  });
});
