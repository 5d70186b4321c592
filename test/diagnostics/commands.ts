import { rmSync } from "node:fs";
import { vi } from "vitest";
import { readArguments } from "../../src/commands/client/arguments.js";
import { mcpkilnProgram } from "../../src/commands/program.js";
import { installDependencies } from "../../src/commands/project/package-manager.js";
import { readLock } from "../../src/compiler/write/lock.js";
import { withRunLock } from "../../src/compiler/write/run-lock.js";
import { generateProject, lintProject, scaffoldProject } from "../../src/index.js";
import { serve } from "../compiler/openapi/support.js";
import { change } from "../compiler/write/support.js";
import { lendDependencies } from "../support/project.js";
import { json, object, specOf, text } from "../support/specs.js";
import { type Case, type Files, write } from "./support.js";

const mcpkiln = (line: string) => mcpkilnProgram().parseAsync(line.split(" "), { from: "user" });
const command =
  (line: string, files: Files = {}) =>
  () => (write(files), mcpkiln(line));
/** With nothing on the PATH, a package manager fails at once. */
const withoutNpm = (run: () => unknown) => () => (vi.stubEnv("PATH", ""), run());

const PETS = specOf({
  "GET /pets": { operationId: "twin" },
  "POST /pets": { operationId: "twin" },
});
const WRAPPED = specOf(
  Object.fromEntries(
    ["a", "b", "c"].map((name) => [
      `GET /${name}`,
      { responses: { 200: json(object({ code: { type: "integer" }, msg: text, data: text })) } },
    ]),
  ),
);
const create =
  (options: object, spec: object = PETS) =>
  () => {
    write({ "spec.json": spec });
    return scaffoldProject({ dir: "new", from: "spec.json", ...options });
  };

const BARE = { "mcp.yaml": "version: 1\nname: shop\n" };
const SHOP = {
  "mcp.yaml":
    "version: 1\nname: shop\napi: { source: spec.json }\ntools: { list_pets: GET /pets }\n",
  "spec.json": PETS,
};
const REMOTE = { "mcp.yaml": "name: shop\napi: { source: http://127.0.0.1/spec.json }\n" };
const generate =
  (files: Files, options = {}) =>
  () => (write(files), generateProject(".", options));
/** Generates a project, lets `edit` change it, and then runs `next`. */
const later = (files: Files, edit: () => void, next: () => unknown) => async () => {
  await generate(files)();
  edit();
  return next();
};
const pack = (form: string, files: Files = {}) =>
  later({ ...BARE, ...files }, () => lendDependencies("."), command(`pack ${form}`));
const bareWith = (yaml: string) => ({ "mcp.yaml": BARE["mcp.yaml"] + yaml });

/** A built server that can list and search, refuses any other call, and dies when it is asked for a prompt. */
const BUILT = {
  "dist/server.js": `require("node:readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "prompts/get") process.exit(1);
    const result = {
      initialize: { ...params, capabilities: { tools: {} }, serverInfo: params?.clientInfo },
      "tools/call": params?.name === "search_tools" ? { content: [], structuredContent: { results: [] } } : undefined,
      "tools/list": { tools: [{ name: "list_pets", inputSchema: { type: "object" } }] },
    }[method];
    const error = result ? undefined : { code: -32602, message: "Unknown tool" };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result, error }));
  });`,
};
const evals = (tool: string) => ({
  ...BARE,
  ...BUILT,
  "evals.yaml": `cases:\n  - { ask: Pets?, calls: [{ tool: ${tool} }] }`,
});
const refusing = async (path: string) =>
  (await serve({ [path]: (response) => response.writeHead(401).end("Unauthorized") })).origin;

const collected = async (run: (report: (found: unknown) => void) => unknown) => {
  const diagnostics = [];
  await run((found) => diagnostics.push(found));
  return { diagnostics };
};

// oxfmt-ignore
export const COMMANDS: Case[] = [
  ["wrong-usage", command("add tool a --dir b --dir c"), "error: --dir is given twice…Keep one"],
  ["invalid-header", command("openapi a --header s3cret"), "error: --header number 1 is not a valid HTTP header…in quotes"],
  ["write-failed", command("openapi spec.json --out spec.json/a", SHOP), "spec.json/a: error: …--out"],

  ["folder-not-empty", command("create . --yes", BARE), ".: error: The folder is not empty: it holds mcp.yaml…`mcpkiln generate`"],
  ["write-failed", command("create mcp.yaml --yes", BARE), "mcp.yaml: error: …is a file and not a folder…Choose another folder"],
  ["invalid-base-url", create({ baseUrl: "api.example.test" }), "error: --base-url must be…https://api.example.com/v1"],
  ["unused-flag", create({ from: undefined, include: ["/pets"] }), "error: --include would do nothing, since there is no source…--from"],
  ["no-operations", create({}, specOf({})), "spec.json: error: This source has no operations…leave out --from"],
  ["unmatched-selector", create({ include: ["GET /pet"] }), 'error: --include "GET /pet" matches no operation…Did you mean "GET /pets"?'],
  ["no-envelope", create({ envelopeSuccess: "0" }), "error: …none was noticed…api.envelope"],
  ["no-success-code", create({ envelopeSuccess: "," }, WRAPPED), "error: --envelope-success is empty…Give the code that means success"],
  ["envelope-detected", create({}, WRAPPED), "warning: 3 operations reply in an envelope (code, msg, data)…--envelope-success"],
  ["no-base-url", create({}, { ...PETS, servers: [] }), "warning: The source does not say where the API answers…API_BASE_URL"],
  ["nothing-exposed", create({ exclude: ["/**"] }), "warning: Every operation is skipped…from skip to tools"],
  ["write-stays-a-tool", create({ resource: ["POST /pets"] }), "warning: POST /pets changes something, so it stays a tool…--resource"],
  ["inferred-reads", create({}, specOf({ "POST /pets/search": { "x-evidence": { effect: "read", because: "query" } } })), "note: …`readOnly: true`…POST /pets/search…Remove the line"],
  ["spring-detected", create({}, specOf({ "GET /a": { operationId: "aUsingGET" } })), "note: This looks like a Spring service…`dialect: spring`"],
  ["install-failed", withoutNpm(() => installDependencies(".", "npm", ["install"])), ".: error: …`npm install` failed: npm is not on the PATH…run `npm install`"],

  ["no-manifest", generate({}), "error: There is no mcp.yaml in…mcpkiln create"],
  ["unused-flag", generate(BARE, { source: "a.json" }), "error: --source a.json belongs to none of this project's APIs…has `api`"],
  ["no-snapshot", generate(REMOTE, { offline: true }), "error: --offline needs…Run without --offline"],
  ["bad-snapshot", generate({ ...REMOTE, "openapi.snapshot.json": "{" }, { offline: true }), "openapi.snapshot.json: error: …not a snapshot that mcpkiln wrote…version control"],
  ["path-taken", generate({ ...BARE, src: "" }), "src: error: src is a file, but…Move the file"],
  ["unreadable-file", generate({ "mcp.yaml/a": "" }), "mcp.yaml: error: Cannot read mcp.yaml: it is a folder…Move the folder"],
  ["stale-output", generate(BARE, { check: true }), 'error: The generated code is out of date…"mcpkiln generate"'],
  ["charset-migration", generate({ "mcp.yaml": Buffer.from("name: shop # Größe", "latin1"), "src/server.ts": "" }, { dryRun: true }), "mcp.yaml: warning: This is windows-1252…UTF-8…Check that its text"],
  ["changed-meanwhile", generate(BARE, { editManifest: (yaml) => (write(bareWith("# saved")), `${yaml}# edited`) }), "mcp.yaml: error: mcp.yaml changed while…Nothing was written…again"],
  ["run-overtaken", () => withRunLock(".", (assertHeld) => (rmSync(".mcpkiln", { recursive: true }), assertHeld())), "error: Another run took over…again"],
  ["foreign-lock-entry", later(BARE, () => change(".", "mcpkiln.lock", (lock) => lock.replace('"files": {', '$& "../a": "0",')), () => readLock(".")), 'mcpkiln.lock: warning: The lock lists "../a"…ignored…generate'],
  ["breaking-change", later(SHOP, () => {}, generate(BARE, { failOn: "breaking" })), "error: There are breaking changes to list_pets…without --fail-on"],
  ["partial-baseline", generate({ ...BARE, "mcpkiln.lock": { lockVersion: 1, generator: "0.1.0", files: {}, tools: {}, resources: {}, prompts: {}, schemas: {} } }, { failOn: "risky", dryRun: true }), "warning: An earlier release wrote mcpkiln.lock without permissions, masks…Commit the upgrade apart"],
  ["snapshot-behind", async () => {
    write({ "shop/mcp.yaml": SHOP["mcp.yaml"].replace("spec.json", "../spec.json"), "spec.json": PETS });
    await generateProject("shop");
    write({ "spec.json": { ...PETS, tags: [{ name: "unused" }] } });
    return generateProject("shop", { check: true });
  }, "note: The source has changed in ways that do not affect the code…refreshes its snapshot"],
  ["operation-id-moved", later({ ...SHOP, "mcp.yaml": SHOP["mcp.yaml"].replace("GET /pets", "list"), "spec.json": specOf({ "GET /pets": { operationId: "list" } }) }, () => {}, generate({ "spec.json": specOf({ "GET /cats": { operationId: "list" } }) })), 'mcp.yaml:4:…: error: …"list" now names GET /cats, but it was GET /pets…--adopt'],
  ["unread-code", async () => {
    write({ ...BARE, "src/server.ts": 'import { defineTool } from "#mcpkiln";\ndefineTool({ name: "a", description: describe(), run() {} });' });
    return { diagnostics: (await lintProject(".")).findings };
  }, "src/server.ts:2…: note: a is not fully checked…description…literals"],

  ["no-api", command("add tool a --operation twin", BARE), "error: This project wraps no API…leave out the operation"],
  ["duplicate-name", command("add tool list_pets --yes", SHOP), 'error: There is already a tool named "list_pets"…another name'],
  ["ambiguous-operation", command("add tool a --operation twin", SHOP), 'error: 2 operations have the id "twin"…GET /pets, POST /pets'],
  ["invalid-field", command("add tool a --input age:years", BARE), 'error: --input "age:years" is not a name and a type…name:integer'],

  ["number-as-string", () => collected((report) => readArguments('{"id":1234567890123456789}', report)), "note: A number of 19 characters is sent as a string"],
  ["invalid-arguments", command("call a --args {id:1}"), "--args:1:2: error: The arguments are not JSON (invalid symbol)…--args @file.json"],
  ["invalid-arguments", command("call a --args []"), "error: --args is not an object…such as"],
  ["unreadable-file", command("call a --args @a.json"), "a.json: error: The file of arguments cannot be read (ENOENT)…after the @"],
  ["no-project", command("list", BARE), 'error: There is no generated project in…"mcpkiln generate" first'],
  ["build-failed", withoutNpm(command("list", { "src/generated/a.ts": "" })), "…: error: `npm run build` failed: npm is not on the PATH…`npm install`"],
  ["server-did-not-start", command("list", { "dist/server.js": "" }), "error: The server did not start: …Its log"],
  ["missing-argument", command("read pet://{id}", BUILT), "error: The URI's {id} has no value…--args"],
  ["request-refused", command("call a", BUILT), "error: Unknown tool (JSON-RPC error -32602)…`mcpkiln list`"],
  ["request-failed", command("prompt a", BUILT), "error: The request failed: Connection closed…log"],
  ["invalid-url", command("list --url 127.0.0.1:3000"), "error: --url is not an http:// or https:// URL…For example"],
  ["cannot-connect", async () => mcpkiln(`list --url ${await refusing("/mcp")}/mcp`), "error: Cannot connect to http://127.0.0.1:…--header"],

  ["secret-in-url", command("connect cursor --url http://a:s3cret@127.0.0.1/mcp"), "error: --url seems to hold a credential…--token-env"],
  ["no-remote-entry", command("connect claude-desktop --url http://127.0.0.1/mcp"), "error: Claude Desktop's file takes only servers that it starts…Connectors"],
  ["host-file-not-editable", command("connect claude-code --write", { ...BARE, ".mcp.json": "{\n]" }), "….mcp.json:2: error: It cannot be parsed…left as it is…by hand"],

  ["no-evals", command("eval"), "evals.yaml: error: There is no such file…`cases:`"],
  ["bad-saved-run", command("eval --compare mcp.yaml", evals("a")), "mcp.yaml: error: This is not a run that `mcpkiln eval --save` wrote…--compare"],
  ["unknown-tool", command("eval --search-only", evals("list_pet")), 'evals.yaml:2:…: error: The server has no tool "list_pet"…Did you mean "list_pets"?'],
  ["write-failed", command("eval --search-only --save mcp.yaml/a", { ...evals("a"), "evals.yaml": "cases: [{ ask: Pets? }]" }), "mcp.yaml/a: error: The file could not be written…--save"],
  ["model-failed", async () => command(`eval --model m --model-url ${await refusing("/chat/completions")}`, evals("list_pets"))(), "error: The model gave no answer: Unauthorized…the key"],

  ["stale-output", command("pack npm", BARE), '…: error: The generated code is out of date…"mcpkiln generate" first'],
  ["not-installed", later(BARE, () => {}, command("pack npm")), "error: The project's dependencies are missing…`npm install`"],
  ["invalid-version", pack("npm", bareWith("serverVersion: v1")), 'mcp.yaml: error: serverVersion is "v1"…1.4.0'],
  ["invalid-package-json", pack("npm", { "package.json": { keywords: "a" } }), "package.json: error: …keywords…Correct"],
  ["invalid-package-json", pack("npm", { "package.json": { mcpName: "claims" } }), "package.json: error: mcpName…com.example/claims"],
  ["external-packages", pack("npm", { "package.json": { mcpkiln: { external: ["sharp"] } } }), "package.json: error: …leaves out sharp…container"],
  ["not-for-workers", pack("worker", bareWith("builtins: [run_read_code]")), "mcp.yaml: error: A Worker cannot run scripts…`builtins`"],
  ["secret-in-package", pack("npm", { ...bareWith("resources:\n  key: { file: a.p12, uri: key://a }"), "a.p12": "" }), "error: The package would hold a.p12, which a resource reads…from a variable"],
  ["pack-failed", withoutNpm(pack("npm", { "src/server.ts": "", "package.json": { type: "module" } })), "error: `npm pack` failed: npm is not on the PATH…Install npm"],
];
