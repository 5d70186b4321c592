import { expect, test } from "vitest";
import { detectEnvelope } from "../../../src/compiler/dialects/envelope.js";
import { apiOf, object, planOf, specOf, text } from "../../support/specs.js";

const whole = { type: "integer" };
const replying = (schema: object, media: object = {}) => ({
  responses: { 200: { description: "OK", content: { "application/json": { schema, ...media } } } },
});
const wrapper = (code: object = {}, msg: object = {}) =>
  object({ code: { ...whole, ...code }, msg: { ...text, ...msg }, data: {} });
const successOf = (operation: Record<string, unknown>) =>
  detectEnvelope(specOf({ "GET /a": operation }))?.success;

test.each<[string, unknown[]]>([
  ["0: success, 1: failure", [0]],
  ["状态码，200成功，500失败", [200]],
  ["0-失败 1-成功", [1]],
  ["失败:1 成功:0", [0]],
  ["返回标记：成功标记=0，失败标记=1", [0]],
  ["00000表示成功，非00000表示失败", ["00000"]],
  ["非0表示不成功", []],
  ["The status code", []],
])("a code described as %s means success at %j", (description, success) => {
  expect(successOf(replying(wrapper({ description })))).toEqual(success);
});

test.each<[string, Record<string, unknown>, unknown[] | undefined]>([
  ["a field's example", replying(wrapper({ example: 20000 })), [20000]],
  ["one of a failure", replying(wrapper({ example: 1001 }, { example: "余额不足" })), []],
  ["one from 400 to 599", replying(wrapper({ example: 500 })), []],
  ["a reply's example", replying(wrapper(), { example: { code: 1, msg: "操作成功" } }), [1]],
  ["a made-up one", replying(wrapper(), { example: { code: 0, msg: "", data: { id: 0 } } }), []],
  [
    "named examples",
    replying(wrapper(), {
      examples: {
        a: { value: { code: 7, msg: "Not found" } },
        b: { value: { code: 0, data: { id: 3 } } },
      },
    }),
    [0],
  ],
  ["a flag", replying(object({ success: { type: "boolean" }, message: text, data: {} })), [true]],
  ["a state", replying(object({ status: { example: "done" }, message: text, result: {} })), []],
  ["a job", replying(object({ jobId: text, status: text, message: text, result: {} })), undefined],
])("%s", (_, operation, success) => {
  expect(successOf(operation)).toEqual(success);
});

test.each<[string, object, false | undefined]>([
  ["GET /errors", { errors: { type: "array" } }, false],
  ["GET /codes/{code}", { code: whole, message: text }, false],
  ["GET /import", { status: { enum: ["running", "done", "error"] }, message: text }, false],
  ["GET /query", { errors: { type: "array" }, data: {} }, undefined],
  ["POST /import", { errors: { type: "array" } }, undefined],
])("%s, which declares %j, has the envelope %s", (route, properties, envelope) => {
  const api = apiOf({ [route]: replying(object(properties)) });
  const { server } = planOf(`tools: { a: "${route}" }`, api);
  expect(server.tools[0]?.operation?.data).toMatchObject({ envelope });
});
