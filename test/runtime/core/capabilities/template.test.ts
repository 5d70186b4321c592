import { expect, it } from "vitest";
import { renderMessage } from "../../../../src/runtime/core/capabilities/template.js";

const values = { year: 2024, month: 12, no: false, with: "<b>", list: ["x", "y"], data: { id: 1 } };

it.each([
  ["{{year}}{{month}}", "202412"],
  ["{{data}} {{list}} {{no}}{{absent}}", '{"id":1} x,y false'],
  ["{{with}} \\{{year}}", "<b> {{year}}"],
  ["{{#each list}}\n{{@index}}{{this}}{{../month}}\n{{/each}}\n", "0x12\n1y12\n"],
  [
    "{{#each list as |item|}} {{~item}}{{/each}}{{#if no}}{{else}}{{lookup data 'id'}}{{/if}}",
    "xy1",
  ],
])("renders %j as %j", (template, expected) => {
  expect(renderMessage({ template }, values)).toBe(expected);
});
