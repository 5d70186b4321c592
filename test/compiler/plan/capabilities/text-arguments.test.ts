import { expect, it } from "vitest";
import { convertArguments } from "../../../../src/runtime/core/capabilities/text-arguments.js";
import { apiOf, planOf } from "../../../support/specs.js";

it.each<[string, string, unknown]>([
  ["{ type: array, items: { type: string } }", "1001, 1002", ["1001", "1002"]],
  ["{ type: array, items: { type: integer } }", "1,2", [1, 2]],
  ["{ type: array, items: { type: boolean } }", "true", [true]],
  ["{ type: array }", '["a,b"]', '["a,b"]'],
  ["{ type: object }", '{"a":1,"b":2}', '{"a":1,"b":2}'],
  ["{ type: [integer, 'null'] }", "3", 3],
  ["{ type: [integer, boolean] }", "false", false],
  ["{ type: [integer, string] }", "007", "007"],
  ["{ enum: [1, top] }", "1", 1],
  ["{ enum: ['01', '02'] }", "01", "01"],
])("an argument of %s reads %s as %j", (schema, given, expected) => {
  const plan = planOf(`prompts:\n  a: { template: x, input: { a: ${schema} } }`, apiOf({}));
  const declared = plan.server.prompts[0]?.arguments;
  expect(convertArguments(declared, { a: given })).toEqual({ a: expected });
});
