import { lowerApi } from "../../src/compiler/api/lower.js";
import { joinApis } from "../../src/compiler/api/api.js";
import { lintServer } from "../../src/compiler/lint/lint.js";
import { addEntry } from "../../src/compiler/manifest/edit/add.js";
import { parseManifest } from "../../src/compiler/manifest/parse.js";
import { planServer } from "../../src/compiler/plan/plan.js";
import { apiOf, json, object, planOf, specOf, text } from "../support/specs.js";
import type { Case } from "./support.js";

const claim = json(object({ id: text, status: text }));
const OPERATIONS = {
  "GET /claims": {
    operationId: "twin",
    responses: { 200: json(object({ rows: { type: "array", items: text } })) },
  },
  "GET /claims/{id}": { operationId: "getClaim", responses: { 200: claim } },
  "PUT /claims/{id}": { requestBody: claim },
  "DELETE /claims/{id}": { operationId: "twin" },
  "GET /files/{data}": { responses: { 200: { content: { "text/markdown": {} } } } },
  "GET /odd": { "x-unsupported": "its path has a ** wildcard" },
};
const api = apiOf(OPERATIONS);

const whole =
  (yaml: string, apis = api) =>
  () =>
    planServer({ manifest: parseManifest(yaml, "mcp.yaml"), api: apis });
/** `body` starts on line 4. */
const plan = (body: string) => () => planOf(body, api);
/** The entry is on line 5. */
const tool = (entry: string) => plan(`tools:\n  a: ${entry}`);
const lint =
  (body: string, name = "test") =>
  () => {
    const manifest = parseManifest(
      `version: 1\nname: ${name}\napi: { source: a }\n${body}`,
      "mcp.yaml",
    );
    return {
      diagnostics: lintServer(planServer({ manifest, api }).server, manifest.locate).findings,
    };
  };
const twoApis = joinApis(
  ["one", "two"].map((name) => lowerApi(specOf(OPERATIONS), {}, () => {}, name)),
);

// oxfmt-ignore
export const MANIFESTS: Case[] = [
  ["not-a-manifest", whole(""), "mcp.yaml:1:1: error: The manifest is empty…`version: 1`"],
  ["newer-manifest", whole("version: 2"), "mcp.yaml:1:10: error: This manifest is version 2…Upgrade mcpkiln"],
  ["manifest-syntax", plan("tools:\n\ta: GET /claims"), "mcp.yaml:5:1: error: …Indent with spaces"],
  ["manifest-syntax", tool("*missing"), "mcp.yaml: error: …anchors cannot be followed…missing…Define each anchor"],
  ["unquoted-braces", tool("{ operation: GET /claims/{id} }"), "mcp.yaml:5:…: error: …unquoted {id}…in quotes"],
  ["invalid-value", plan("tools: [GET /claims]"), "mcp.yaml:4:1: error: tools must be a mapping…no dash"],
  ["invalid-value", tool("{ description: A., readOnly: true, destructive: true }"), "mcp.yaml:5:…: error: …both read-only and destructive…Remove one"],
  ["duplicate-name", tool("GET /claims\n  a: GET /claims"), 'mcp.yaml:6:3: error: …"a" is already defined on line 5…Rename'],
  ["duplicate-name", tool("{ operation: getClaim, handler: true, input: { id: { type: string } } }"), 'mcp.yaml:5:…: error: …"id" is already an argument…`args`'],
  ["duplicate-name", plan('prompts:\n  a: { operation: "GET /files/{data}", template: Hi }'), 'mcp.yaml:5:3: error: …"data" would hide the operation\'s reply…alias'],
  ["duplicate-name", tool("{ description: A. }\nprompts:\n  a: { description: B. }"), "mcp.yaml:7:3: error: …under tools has the same name…Rename"],
  ["manifest-not-editable", () => addEntry("tools: &all\n  a: GET /a\nresources: *all\n", "tools", "b", "GET /b"), "mcp.yaml: error: Cannot add…anchors…by hand"],
  ["no-api", () => planServer({ manifest: parseManifest("name: a\ntools:\n  a: GET /claims", "mcp.yaml") }), "mcp.yaml:3:…: error: …the manifest has no API…`api: { source: <spec> }`"],
  ["ambiguous-operation", tool("twin"), 'mcp.yaml:5:…: error: …2 operations have the id "twin"…GET /claims, DELETE /claims/{id}'],
  ["unsupported-operation", tool("GET /odd"), "mcp.yaml:5:…: error: …GET /odd cannot be called: its path has a ** wildcard…skip"],
  ["unknown-reply-field", plan('prompts:\n  a: { operation: getClaim, template: "{{data.statu}}" }'), 'mcp.yaml:5:…: warning: …line 1 of the template reads "data.statu"…Did you mean "status"?'],
  ["unknown-reply-field", tool("{ operation: getClaim, decode: { statu: base64 } }"), 'mcp.yaml:5:…: warning: …decode names "statu"…Did you mean "status"?'],
  ["unknown-reply-field", tool("{ operation: GET /claims, paging: { by: link, items: row } }"), 'mcp.yaml:5:…: warning: …paging names "row"…Did you mean "rows"?'],
  ["unknown-reply-field", tool("{ operation: getClaim, select: [statu] }"), 'mcp.yaml:5:…: warning: …select names "statu"…Did you mean "status"?'],
  ["incomplete-paging", tool("{ operation: GET /claims, paging: { by: page } }"), "mcp.yaml:5:…: error: …no argument is known to take the page…Add `argument`"],
  ["incomplete-paging", tool("{ operation: GET /claims, paging: { by: link, size: 50 } }"), "mcp.yaml:5:…: error: …`size`…Add `sizeArgument`"],
  ["no-output-schema", tool("{ description: A., outputSchema: true }"), "mcp.yaml:5:…: warning: …no JSON reply is described…`output`"],
  ["idle-repairs", whole("name: a\napi:\n  source: a\n  repairs: { decimals: false }"), "mcp.yaml:4:3: warning: api.repairs has no effect…`dialect: spring`"],
  ["merge-from-other-api", whole('name: a\napis: { one: { source: a }, two: { source: b } }\ntools:\n  a: { operation: "one PUT /claims/{id}", mergeFrom: "two GET /claims/{id}" }', twoApis), "mcp.yaml:4:…: error: …two GET /claims/{id} belongs to another API…handler"],

  ["host-server-name", lint("", "my_claims"), "mcp.yaml:2:1: note: Gemini CLI…`name: my-claims`"],
  ["host-confirmation", lint("tools:\n  delete_claim: DELETE /claims/{id}"), "mcp.yaml:4:1: note: …1 tool would be refused…--host-confirms"],
  ["host-prompts", lint("prompts:\n  a: { template: Hi }"), "mcp.yaml:4:1: note: Codex shows no prompts…`instructions`"],
  ["possible-enum", lint("tools:\n  a: { input: { status: { type: string } } }"), "mcp.yaml:5:…: note: a takes any text as status…enum: [...]"],
  ["possible-resource", lint("tools:\n  get_file: GET /files/{data}"), "mcp.yaml:5:3: note: get_file returns a document…under `resources`"],
];
