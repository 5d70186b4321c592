import type { OpenApiDocument, Source } from "../../openapi/source.js";
import { isObject } from "../../text/json.js";
import type { DetectedEnvelope } from "../dialect.js";
import { contentOf, operationsOf, parametersOf, replySchema, responsesOf } from "./operations.js";
import type { PresetName } from "./presets.js";
import { classOf, fieldNames, kindOf, namedSchemas } from "./schemas.js";
import { isSpringfox } from "./springfox.js";

/** Marks that springdoc, springfox and Knife4j leave, and that other generators do not. */
const MARKS: [evidence: string, isPresent: (document: OpenApiDocument) => boolean][] = [
  ["springdoc's generated server URL", hasSpringdocServer],
  [
    "springdoc's default title",
    ({ info }) => info.title === "OpenAPI definition" && info.version === "v0",
  ],
  ["springfox's default terms of service", ({ info }) => info.termsOfService === "urn:tos"],
  ["springfox's operation ids", isSpringfox],
  [
    "springfox's «generic» schema names",
    (document) => Object.keys(namedSchemas(document)).some((name) => name.includes("«")),
  ],
  [
    "Knife4j's extensions",
    (document) => isObject(document["x-openapi"]) && "x-setting" in document["x-openapi"],
  ],
  [
    "tags named after controllers",
    (document) =>
      operationsOf(document).some(({ operation }) =>
        [operation.tags].flat().some((tag) => /^[a-z\d-]+-controller(-impl)?$/.test(String(tag))),
      ),
  ],
  ["Spring Data's Pageable", hasPageable],
  ["JSON replies declared as */*", hasWildcardReplies],
];

/** What shows that the source is a Spring service, or undefined when nothing does. */
export function springEvidence(source: Source): string | undefined {
  if (/\/v[23]\/api-docs\b/.test(source.url ?? "")) return "its api-docs address";
  return MARKS.find(([, isPresent]) => isPresent(source.document))?.[0];
}

export function hasSpringdocServer({ servers }: OpenApiDocument): boolean {
  return [servers].flat().some((s) => isObject(s) && s.description === "Generated server url");
}

function hasPageable(document: OpenApiDocument): boolean {
  if (Object.hasOwn(namedSchemas(document), "PageableObject")) return true;
  return operationsOf(document)
    .flatMap((site) => parametersOf(document, site))
    .some(
      ({ name, description, schema }) =>
        name === "sort.sorted" ||
        description === "Zero-based page index (0..N)" ||
        classOf(schema) === "Pageable",
    );
}

/** Spring's tools describe a handler without `produces` as a 200 "OK" of any media type. */
function hasWildcardReplies(document: OpenApiDocument): boolean {
  // They also give each an id, which a Swagger 2 spec that merely omits `produces` need not.
  return operationsOf(document)
    .filter(({ operation }) => operation.operationId !== undefined)
    .flatMap(responsesOf)
    .filter(([status, reply]) => status === "200" && isObject(reply) && reply.description === "OK")
    .flatMap(([, reply]) => contentOf(document, reply))
    .some(([type, { schema }]) => type === "*/*" && kindOf(document, schema).startsWith("bean"));
}

const CODE_FIELDS = [/code$|^(errno|err_?cd)$/i, /^(status|state|ret)$/i];
const STATUS_FIELDS = [/^(is_?)?success$/i, ...CODE_FIELDS];
const MESSAGE_FIELDS = [
  /(msg|message)$/i,
  /^(ret|res|resp|rsp|response|result|return|err|error)_?(desc|info|text)$/i,
  /^(desc|info|tips?)$/i,
];
const DATA_FIELDS = [
  /^(datas?|result|result_?data|payload|body|obj|rows)$/i,
  /^(ret|res|resp|rsp|response|result|return|biz)_?(data|body|obj|object|value)$/i,
  /^(output|content|object|model)$/i,
];
const MAX_ENVELOPE_FIELDS = 9;

/** The wrapper that at least half of the typed replies come in, or else the one that the service's code adds. */
export function detectEnvelope(
  document: OpenApiDocument,
): DetectedEnvelope<PresetName> | undefined {
  const sites = operationsOf(document);
  const replies = sites
    .map((site) => replyFields(document, replySchema(document, site)))
    .filter((fields) => fields.length > 0);

  const shapes = new Map<string, string[][]>();
  for (const fields of replies.filter(isEnvelope)) {
    const key = `${pick(fields, STATUS_FIELDS)} ${pick(fields, MESSAGE_FIELDS)}`;
    shapes.set(key, [...(shapes.get(key) ?? []), fields]);
  }
  const [commonest = []] = [...shapes.values()].sort((a, b) => b.length - a.length);
  const fields = [...new Set(commonest.flat())];
  if (commonest.length * 2 >= replies.length && pick(fields, DATA_FIELDS))
    return shapeOf(document, fields, commonest.length);

  const stated = [document["x-envelope-fields"] ?? []].flat().map(String);
  return shapeOf(document, stated, sites.length);
}

/** Whether an object with these fields says if a call succeeded, and why not. */
export function isEnvelope(fields: string[]): boolean {
  return (
    fields.length <= MAX_ENVELOPE_FIELDS &&
    [STATUS_FIELDS, MESSAGE_FIELDS].every((patterns) => pick(fields, patterns) !== undefined)
  );
}

function shapeOf(
  document: OpenApiDocument,
  fields: string[],
  operations: number,
): DetectedEnvelope<PresetName> | undefined {
  const [field, message] = [pick(fields, STATUS_FIELDS), pick(fields, MESSAGE_FIELDS)];
  if (!field || !message) return undefined;
  const code = /success$/i.test(field) ? pick(fields, CODE_FIELDS) : undefined;
  // RuoYi's `rows` stands beside `total`, so it is not something to unwrap.
  const data = pick(
    fields.filter((name) => name !== "rows"),
    DATA_FIELDS,
  );
  const isRuoYi = Object.keys(namedSchemas(document)).includes("AjaxResult") && message === "msg";
  const presets: PresetName[] = isRuoYi ? ["ruoyi"] : presetsWith(new Set(fields));
  return { field, ...(code && { code }), message, ...(data && { data }), presets, operations };
}

function replyFields(document: OpenApiDocument, schema: unknown): string[] {
  // RuoYi's wrapper extends HashMap, so a spec shows none of its fields.
  return classOf(schema) === "AjaxResult" ? ["code", "msg", "data"] : fieldNames(document, schema);
}

function pick(fields: string[], patterns: RegExp[]): string | undefined {
  return patterns.flatMap((pattern) => fields.filter((name) => pattern.test(name)))[0];
}

function presetsWith(fields: Set<string>): PresetName[] {
  const has = (...names: string[]): boolean => names.every((name) => fields.has(name));
  if (has("success", "code", "message", "result")) return ["jeecg"];
  if (has("code", "message", "data")) return ["mall"];
  if (has("code", "msg", "rows")) return ["ruoyi"];
  if (has("code", "msg", "data", "ok")) return ["pig"];
  return has("code", "msg", "data") ? ["ruoyi", "yudao", "pig"] : [];
}
