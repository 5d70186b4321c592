import type { OpenApiDocument, Source } from "../source/source.js";
import { isObject } from "../text/json.js";
import { contentOf, operationsOf, parametersOf, replySchema, responsesOf } from "./operations.js";
import type { PresetName } from "./presets.js";
import { classOf, fieldNames, kindOf, namedSchemas } from "./schemas.js";

/** Marks that springdoc, springfox and Knife4j leave, and that other generators do not. */
const MARKS: [evidence: string, isPresent: (document: OpenApiDocument) => boolean][] = [
  [
    "springdoc's generated server URL",
    ({ servers }) =>
      [servers].flat().some((s) => isObject(s) && s.description === "Generated server url"),
  ],
  [
    "springdoc's default title",
    ({ info }) => info.title === "OpenAPI definition" && info.version === "v0",
  ],
  ["springfox's default terms of service", ({ info }) => info.termsOfService === "urn:tos"],
  [
    "springfox's operation ids",
    (document) =>
      operationsOf(document).some(({ operation }) =>
        /\wUsing(GET|POST|PUT|PATCH|DELETE)(_\d+)?$/.test(String(operation.operationId)),
      ),
  ],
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
  if (source.springEvidence !== undefined) return source.springEvidence;
  if (/\/v[23]\/api-docs\b/.test(source.url ?? "")) return "its api-docs address";
  return MARKS.find(([, isPresent]) => isPresent(source.document))?.[0];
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
  return operationsOf(document)
    .flatMap(responsesOf)
    .filter(([status, reply]) => status === "200" && isObject(reply) && reply.description === "OK")
    .flatMap(([, reply]) => contentOf(document, reply))
    .some(([type, { schema }]) => type === "*/*" && kindOf(document, schema).startsWith("bean"));
}

export interface EnvelopeShape {
  field: string;
  message?: string;
  data?: string;
  /** The presets with these fields. Shape alone cannot tell which code means success. */
  presets: PresetName[];
  /** How many operations reply with it. */
  operations: number;
}

const STATUS_FIELDS = [/^(is_?)?success$/i, /code$|^errno$/i, /^(status|state|ret)$/i];
const MESSAGE_FIELDS = [/(msg|message)$/i];
const DATA_FIELDS = [/^(datas?|result|result_?data|payload|body|obj|rows)$/i];
const MAX_ENVELOPE_FIELDS = 9;

/** The wrapper that at least half of the typed replies come in, if there is one. */
export function detectEnvelope(document: OpenApiDocument): EnvelopeShape | undefined {
  const replies = operationsOf(document)
    .map((site) => replyFields(document, replySchema(document, site)))
    .filter((fields) => fields.length > 0);

  const shapes = new Map<string, { field: string; message: string; replies: string[][] }>();
  for (const fields of replies) {
    const [field, message] = [pick(fields, STATUS_FIELDS), pick(fields, MESSAGE_FIELDS)];
    if (!field || !message || fields.length > MAX_ENVELOPE_FIELDS) continue;
    const shape = shapes.get(`${field} ${message}`) ?? { field, message, replies: [] };
    shape.replies.push(fields);
    shapes.set(`${field} ${message}`, shape);
  }

  const [commonest] = [...shapes.values()].sort((a, b) => b.replies.length - a.replies.length);
  if (!commonest || commonest.replies.length * 2 < replies.length) return undefined;
  const { field, message } = commonest;
  const fields = [...new Set(commonest.replies.flat())];
  if (!pick(fields, DATA_FIELDS)) return undefined;
  // RuoYi's `rows` stands beside `total`, so it is not something to unwrap.
  const data = pick(
    fields.filter((name) => name !== "rows"),
    DATA_FIELDS,
  );
  const isRuoYi = Object.keys(namedSchemas(document)).includes("AjaxResult") && message === "msg";
  const presets: PresetName[] = isRuoYi ? ["ruoyi"] : presetsWith(new Set(fields));
  return { field, message, ...(data && { data }), presets, operations: commonest.replies.length };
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
