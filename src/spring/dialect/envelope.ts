import type { JsonSchema, OpenApiDocument } from "../../compiler/openapi/document.js";
import { namedSchemas } from "../../compiler/openapi/schemas.js";
import { operationsOf } from "../../compiler/openapi/walk.js";
import {
  CODE_FIELDS,
  DATA_FIELDS,
  INCIDENTAL_FIELD,
  isEnvelope,
  MESSAGE_FIELDS,
  pick,
  STATUS_FIELDS,
} from "../conventions/envelope.js";
import type { DetectedEnvelope } from "../../compiler/dialects/dialect.js";
import { replySchema } from "./operations.js";
import type { PresetName } from "./presets.js";
import { classOf, fieldNames } from "./schemas.js";

/** A generic class is named `R«User»`, `RUser` or `ROfUser`, by the tool that wrote the spec. */
const WRAPPERS: { preset: PresetName; name: RegExp; fields: string[] }[] = [
  { preset: "ruoyi", name: /^(?:AjaxResult|TableDataInfo)/, fields: ["code", "msg"] },
  { preset: "mall", name: /^CommonResult/, fields: ["code", "message", "data"] },
  {
    preset: "jeecg",
    name: /^(?:Result|接口返回对象)/,
    fields: ["success", "code", "message", "result"],
  },
  { preset: "yudao", name: /^CommonResult/, fields: ["code", "msg", "data"] },
  { preset: "pig", name: /^(?:R(?![a-z])|响应信息主体)/, fields: ["code", "msg", "data", "ok"] },
];

/** The wrapper of at least half of the typed replies, or else the one that a reader found in the service's code. */
export function detectEnvelope(
  document: OpenApiDocument,
): DetectedEnvelope<PresetName> | undefined {
  const entries = operationsOf(document);
  const replies = entries
    .map((entry) => replyFields(document, replySchema(document, entry)))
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
  return shapeOf(document, stated, entries.length);
}

function shapeOf(
  document: OpenApiDocument,
  fields: string[],
  operations: number,
): DetectedEnvelope<PresetName> | undefined {
  const [field, message] = [pick(fields, STATUS_FIELDS), pick(fields, MESSAGE_FIELDS)];
  if (!field) return undefined;
  const code = /success$/i.test(field) ? pick(fields, CODE_FIELDS) : undefined;
  // RuoYi's `rows` stands beside `total`, so it is not something to unwrap.
  const data = pick(
    fields.filter((name) => name !== "rows"),
    DATA_FIELDS,
  );
  const ignore = fields.filter((name) => INCIDENTAL_FIELD.test(name) && name !== field);
  return {
    field,
    ...(code && { code }),
    ...(message && { message }),
    ...(data && { data }),
    ...(ignore.length > 0 && { ignore }),
    presets: presetsOf(document, fields),
    operations,
  };
}

function replyFields(document: OpenApiDocument, schema: JsonSchema | undefined): string[] {
  // RuoYi's wrapper extends HashMap, so a spec shows none of its fields.
  return classOf(schema) === "AjaxResult" ? ["code", "msg", "data"] : fieldNames(document, schema);
}

/** Many services have a code, a message and data, so the class's name must agree too. */
function presetsOf(document: OpenApiDocument, fields: string[]): PresetName[] {
  const classes = Object.keys(namedSchemas(document)).map((name) =>
    name.replace(/^(?:\w+\.)+/, ""),
  );
  return WRAPPERS.filter(
    (wrapper) =>
      wrapper.fields.every((name) => fields.includes(name)) &&
      classes.some((name) => wrapper.name.test(name)),
  ).map(({ preset }) => preset);
}
