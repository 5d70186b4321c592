import { mkdirSync } from "node:fs";
import { readSource } from "../../src/commands/project/frameworks.js";
import { buildApi } from "../../src/commands/project/load.js";
import { readOverlays } from "../../src/compiler/openapi/overlay/read.js";
import { serve } from "../compiler/openapi/support.js";
import { java, pomOn } from "../spring/source/support.js";
import { json, object, specOf, text } from "../support/specs.js";
import { type Case, type Files, write } from "./support.js";

const read = async (location: string, settings = {}) =>
  buildApi(await readSource(location, { cwd: process.cwd() }), settings);

const file =
  (content: Files[string], others: Files = {}, settings = {}) =>
  () => {
    write({ "spec.json": content, ...others });
    return read("spec.json", settings);
  };
const posting = (schema: object, rest = {}) =>
  specOf({ "POST /a": { requestBody: json(schema) } }, rest);
const query = (name: string, schema: object) => ({ name, in: "query", schema });
const secured = (scheme: object, operation = {}) =>
  file(specOf({ "GET /a": operation }, { components: { securitySchemes: { own: scheme } } }));
const springdoc = (...parameters: object[]) =>
  file(specOf({ "GET /a": { parameters } }), {}, { dialect: "spring" });

const folder = (files: Files) => () => {
  write({ "pom.xml": pomOn("3.5.16"), ...files });
  return read(".");
};
const controller = (methods: string, ...classes: string[]) =>
  folder(java([`@RestController class Api {\n${methods}\n}`, ...classes]));
const PING = '@GetMapping("/a") String a() { return ""; }';
const application = (module: string) => ({
  [`${module}/pom.xml`]: pomOn("3.5.16"),
  ...java(["@SpringBootApplication class App {}", `@RestController class Api { ${PING} }`], module),
});

const service = (routes: Record<string, string>) => async () => read((await serve(routes)).origin);

// oxfmt-ignore
export const SOURCES: Case[] = [
  ["not-openapi", file("name: shop"), 'spec.json: error: …no "openapi" or "swagger" version…Give a Swagger 2.0'],
  ["not-openapi", file({ item: [] }), "spec.json: error: …a Postman collection…Convert it"],
  ["not-text", file(Buffer.from("openapi: 3", "utf16le")), "spec.json: error: …UTF-16 without a byte order mark…Save it as UTF-8"],
  ["unsupported-version", file({ openapi: "4.0" }), 'spec.json:2:3: error: The version "4.0"…3.0, 3.1 or 3.2'],
  ["invalid-url", () => read("http://a:b:c"), "error: The source starts like a URL…host and port"],
  ["source-unreadable", () => (mkdirSync("pet.json"), file(posting({ $ref: "pet.json" }))()), "spec.json:…: error: The $ref to pet.json was not read…EISDIR…Check that it is a file"],
  ["too-many-files", file(posting({ anyOf: Array.from({ length: 10_001 }, (_, at) => ({ $ref: `${at}.json` })) })), "spec.json: error: …limit of 10000 files…Bundle it"],
  ["bundle-failed", file(posting({ $ref: "chain.json#/0" }), { "chain.json": Array.from({ length: 3000 }, (_, at) => ({ items: { $ref: `#/${at + 1}` } })) }), "spec.json: error: …could not be joined…long chain of refs"],
  ["not-an-overlay", () => (write({ "fix.yaml": "overlay: 2.0.0\nactions: []" }), readOverlays(["fix.yaml"], ".")), "fix.yaml:1:1: error: …not an OpenAPI Overlay…`overlay: 1.0.0`"],
  ["host-in-path", file(specOf({ "GET /localhost:8080/a": {} })), "spec.json:…: warning: …called as /a under the API's base URL…`servers`"],
  ["ref-siblings", file(posting({ $ref: "#/components/schemas/A", ...object({ b: text }) }, { openapi: "3.0.3", components: { schemas: { A: text } } })), "spec.json:…: warning: Properties beside a $ref…allOf"],
  ["valueless-parameter", file(specOf({ "GET /a": { parameters: [query("q", { type: "null" })] } })), 'spec.json:…: warning: The parameter "q" allows only null…Give it the type'],
  ["slow-pattern", file(posting({ ...text, pattern: "^(a+)*$" })), "spec.json:…: warning: The pattern ^(a+)*$…not enforced…one way only"],
  ["unsupported-date-format", file(posting({ ...text, "x-date-zone": "Mars/Olympus" })), "spec.json:…: warning: …is ignored…Mars/Olympus…Correct x-date-format or x-date-zone"],
  ["mutual-tls", secured({ type: "mutualTLS" }), 'spec.json:…: note: …"own" asks for a client certificate…API_CLIENT_CERT'],
  ["unsupported-security", secured({ type: "apiKey", in: "body" }), 'spec.json:…: warning: …"own" cannot be sent…api.auth'],
  ["parameter-named-as-scheme", secured({ type: "apiKey", in: "query", name: "shelf" }, { security: [], parameters: [query("shelf", text)] }), 'spec.json:…: warning: GET /a: …"shelf" is an ordinary argument…add "own"'],

  ["spring-query-map", springdoc(query("name", text), query("extra", { type: "object", additionalProperties: text })), "spec.json:…: warning: GET /a: …sent as extra[key]=value…`in: query`"],
  ["spring-ignored-value", springdoc(query("httpEntity", text)), "spec.json:…: warning: GET /a takes an HttpEntity…Convert from source"],
  ["spring-decimals", springdoc(query("amount", { type: "number" })), "spec.json:…: note: …BigDecimal…GET /a…api.repairs.decimals to false"],
  ["spec-not-found", service({}), "http://127.0.0.1:…: error: No OpenAPI spec was found…/v3/api-docs…404…Java source"],
  ["spring-path-mapping", service({ "/v3/api-docs": JSON.stringify(specOf({ "GET /dev-api/a": { operationId: "aUsingGET" } })) }), "http://127.0.0.1:…: note: Every path starts with /dev-api…add /dev-api to the base URL"],

  ["group-required", folder({ ...application("claims"), ...application("policy") }), ".: error: …2 applications…claims, policy…--group claims"],
  ["java-unreadable", folder({ ...application("."), "src/main/resources/application.yml": Buffer.from([0x61, 0xff]) }), "src/main/resources/application.yml…: warning: …left out…UTF-8"],
  ["java-view-handler", controller(`${PING} @GetMapping("/b") ModelAndView page() { return null; }`), "…Api.java:2: note: Api.page renders a view"],
  ["java-hidden-endpoint", controller(`@Hidden ${PING}`), "…Api.java:2: warning: Api.a is hidden from the API docs…--exclude"],
  ["java-decrypting-advice", controller(PING, "@ControllerAdvice class Unseal extends RequestBodyAdviceAdapter { Cipher cipher; }"), "…Unseal.java:1: warning: Unseal decrypts request bodies…beforeRequest"],
  ["java-documented-path", controller(PING, '@Configuration class Docs { OpenAPI api() { return new OpenAPI().path("/login", new PathItem()); } }'), "…Docs.java:1: warning: Docs adds /login…--from http://host:port"],
  ["java-json-library", controller('@PostMapping("/a") void a(@RequestBody Dto dto) {}', 'class Dto { @SerialName("b") public String a; }'), '…Dto.java:1: warning: …Jackson\'s "a"…expects "b"…@JsonProperty'],
  ["java-injected-parameter", controller('@GetMapping("/a") void a(@CurrentUser String user) {}'), "…Api.java:2: warning: The parameter user is left out: @CurrentUser…args"],
  ["java-matrix-variable", controller('@GetMapping("/a") void a(@MatrixVariable String color) {}'), "…Api.java:2: warning: The matrix variable color is left out…@RequestParam"],
  ["java-unresolved-name", controller('@GetMapping("/a") void a(@RequestParam(Names.ID) String id) {}'), "…Api.java:2: warning: …Names.ID…sent as id…constant's source"],
  ["java-unresolved-path", controller('@GetMapping("${api.root}/a") void a() {}'), "…Api.java:2: warning: Its path depends on ${api.root}/a…application.yml"],
];
