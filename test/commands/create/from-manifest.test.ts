import { expect, it } from "vitest";
import { isManifest } from "../../../src/commands/create/from-manifest.js";
import { put, scratch } from "../../compiler/write/support.js";

it.each([
  ["# Ours\n---\nname: a\ntools:\n", true],
  ["  name: a\n  tools: {}\n", true],
  ["{ name: a, api: { source: openapi.yaml } }", true],
  ['{\n  "name": "a",\n  "prompts": {}\n}', true],
  ["openapi: 3.1.0\napi: a\n", false],
  ['{ "swagger": "2.0", "definitions": { "name": {}, "tools": {} } }', false],
  ['{ "name": "a", "version": "1.0.0" }', false],
])("takes %j for a manifest: %s", (text, expected) => {
  const folder = scratch();
  put(folder, "given", text);
  expect(isManifest("given", folder)).toBe(expected);
});
