import { expect, it } from "vitest";
import { sampleResponder } from "../../../src/runtime/testing/mock.js";

it("labels the data inside an envelope, so that the envelope still comes off", async () => {
  const json = { code: 0, data: [{ id: 1 }] };
  const answer = sampleResponder({}, [
    { method: "GET", path: "/a/{id}", status: 200, json, dataAt: "data" },
  ]);
  const reply = await answer({ method: "GET", url: "/a/7?b=1", headers: {}, body: Buffer.of() });
  expect(reply.json).toEqual({ code: 0, data: [{ _sample: expect.any(String), id: 1 }] });
});
