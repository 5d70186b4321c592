import { expect } from "vitest";
import type { ExpectedRequest, Part } from "../../contract/test-cases.js";
import type { StubRequest } from "./stub.js";

export async function expectRequest(
  actual: StubRequest | undefined,
  expected: ExpectedRequest,
): Promise<void> {
  const { headers = {}, dictionaries: _read, ...rest } = expected;
  expect(
    actual && { method: actual.method, url: actual.url, ...(await bodyOf(actual, expected)) },
  ).toEqual(rest);
  expect(actual?.headers).toMatchObject(headers);
}

async function bodyOf(
  request: StubRequest,
  expected: ExpectedRequest,
): Promise<Partial<ExpectedRequest>> {
  const { body } = request;
  if (expected.parts) return { parts: await partsOf(request) };
  if (expected.base64 !== undefined) return { base64: body.toString("base64") };
  if (body.length === 0 && expected.text === undefined) return {};
  return "json" in expected ? { json: JSON.parse(body.toString()) } : { text: body.toString() };
}

async function partsOf({ headers, body }: StubRequest): Promise<Part[]> {
  // The parser takes only form-data, and the other multipart types are laid out alike.
  const type = headers["content-type"]?.replace(/^multipart\/[\w-]+/, "multipart/form-data") ?? "";
  const form = await new Response(body, { headers: { "content-type": type } }).formData();
  return Promise.all(
    [...form].map(async ([name, value]): Promise<Part> => {
      if (typeof value === "string") return [name, value];
      return [
        name,
        { filename: value.name, base64: Buffer.from(await value.arrayBuffer()).toString("base64") },
      ];
    }),
  );
}
