import { expect, test } from "vitest";
import * as z from "zod";
import type { Operation } from "../../../src/contract/operation.js";
import { json } from "../support/api.js";
import { fileClaim, tool } from "../support/catalog.js";
import { failureOf, start } from "../support/session.js";

test.each([
  [{ A: "门诊" }, undefined],
  [[{ code: "A", name: "门诊" }], "code"],
])("the codes of %j are found under an envelope that stays on replies", async (data, value) => {
  const read: Operation = { method: "GET", path: "/kinds", input: () => z.strictObject({}) };
  const envelope = { field: "code", success: [0], message: "msg", data: "data", detected: true };
  const { call } = await start({
    entries: [tool("file", { ...fileClaim, dictionaries: [{ path: ["kind"], read, value }] })],
    respond: json({ code: 0, msg: "", data }),
    catalog: { api: { envelope } },
  });
  expect((await call("file", { kind: "A" })).isError).toBeFalsy();
  expect(failureOf(await call("file", { kind: "0" })).details).toMatchObject({
    allowed: [{ code: "A" }],
  });
});
