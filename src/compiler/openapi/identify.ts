import { fail } from "../diagnostics/diagnostic.js";
import { isObject, type JsonObject, valueAtPointer } from "../../base/json.js";

const GIVE_A_SPEC = "Give a Swagger 2.0 or OpenAPI 3 document, in JSON or YAML.";

interface Lookalike<Input> {
  test(input: Input): boolean;
  is: string;
  fix?: string;
}

const BINARY: Lookalike<string>[] = [
  {
    test: (start) => start.startsWith("504b0304"),
    is: "a ZIP archive (or a JAR, Word or Excel file)",
    fix: "Give the spec inside it, the service's source folder, or the address of the running service.",
  },
  { test: (start) => start.startsWith("1f8b"), is: "a gzip archive", fix: "Unpack it first." },
  { test: (start) => start.startsWith("25504446"), is: "a PDF document" },
];

const HTML = /^\s*<[^]*?(?:doctype html|\b(?:html|head|body|script|form|div)\b)/i;

/** Most home pages have a link to sign in, so only a password field or the title counts. */
const LOGIN_PAGE =
  /<input[^>]*type=["']?password|<(?:title|h1)[^>]*>[^<]*(?:\b(?:log|sign)[ -]?in\b|登录)/i;

const TEXT: Lookalike<string>[] = [
  {
    test: (start) => HTML.test(start) && /swagger-ui|redoc|knife4j/i.test(start),
    is: "an HTML page that displays a spec",
    fix: "Give the address of the running service, or of the JSON that the page loads.",
  },
  {
    test: (start) => HTML.test(start) && LOGIN_PAGE.test(start),
    is: "an HTML login page",
    fix: 'Fetch the spec with a credential, as in --header "Authorization: Bearer <token>".',
  },
  {
    test: (start) => HTML.test(start),
    is: "an HTML page",
    fix: "Give the raw JSON or YAML, not the page that shows it.",
  },
  {
    test: (start) => /^\s*<[?!\w]/.test(start),
    is: "an XML document, such as a WSDL or a pom.xml",
  },
  {
    test: (start) => start.startsWith("#%RAML"),
    is: "a RAML document",
    fix: "Convert it to OpenAPI first.",
  },
  {
    test: (start) => start.startsWith("version https://git-lfs"),
    is: "a Git LFS pointer",
    fix: "Run git lfs pull to get the file itself.",
  },
];

const DOCUMENTS: Lookalike<JsonObject>[] = [
  {
    test: (value) => [value, value.collection].some(isPostmanCollection),
    is: "a Postman collection",
    fix: "Convert it to OpenAPI first, for example with postman-to-openapi.",
  },
  {
    test: (value) => "asyncapi" in value,
    is: "an AsyncAPI document, which describes messages rather than HTTP calls",
  },
  {
    test: (value) =>
      "version" in value && ["api", "tools", "resources", "prompts"].some((key) => key in value),
    is: "an mcpkiln manifest (mcp.yaml)",
    fix: "Give the spec that its api.source names. Only mcpkiln create --from takes a manifest.",
  },
  {
    test: (value) => "swaggerVersion" in value,
    is: "a Swagger 1 document",
    fix: "Convert it to Swagger 2.0 or later first.",
  },
  { test: (value) => valueAtPointer(value, "/log/entries") !== undefined, is: "a HAR recording" },
  { test: (value) => "__export_format" in value, is: "an Insomnia export" },
  {
    test: (value) => "apifoxProject" in value,
    is: "an Apifox project",
    fix: "Export it from Apifox as OpenAPI.",
  },
  {
    test: (value) => "paths" in value,
    is: 'a document with paths but no "openapi" or "swagger" version',
    fix: 'Add the version at the top, such as openapi: 3.0.3 or swagger: "2.0".',
  },
  { test: (value) => "$schema" in value, is: "a JSON Schema" },
];

function isPostmanCollection(value: unknown): boolean {
  if (!isObject(value)) return false;
  return Array.isArray(value.item) || valueAtPointer(value, "/info/_postman_id") !== undefined;
}

export function refuseForeignBytes(bytes: Uint8Array, name: string): void {
  refuseAny(BINARY, Buffer.from(bytes.subarray(0, 4)).toString("hex"), name);
}

export function refuseForeignText(text: string, name: string): void {
  refuseAny(TEXT, text.slice(0, 16_384), name);
}

/** Says what a parsed file is, given that it is not a spec. */
export function refuseDocument(value: unknown, name: string): never {
  if (isObject(value)) refuseAny(DOCUMENTS, value, name);
  const message =
    value == null
      ? "This file is empty, so it is not an OpenAPI document."
      : 'This is not an OpenAPI document: it has no "openapi" or "swagger" version at the top.';
  return fail({ code: "not-openapi", message, fix: GIVE_A_SPEC, location: { file: name } });
}

function refuseAny<Input>(lookalikes: Lookalike<Input>[], input: Input, name: string): void {
  const found = lookalikes.find((lookalike) => lookalike.test(input));
  if (!found) return;
  fail({
    code: "not-openapi",
    message: `This is not an OpenAPI document. It is ${found.is}.`,
    fix: found.fix ?? GIVE_A_SPEC,
    location: { file: name },
  });
}
