import type { JsonSchema, OpenApiDocument } from "../../openapi/document.js";
import { namedSchemas } from "../../openapi/schemas.js";
import { operationsOf } from "../../openapi/walk.js";
import {
  CODE_FIELDS,
  DATA_FIELDS,
  isEnvelope,
  MESSAGE_FIELDS,
  pick,
  STATUS_FIELDS,
} from "../../readers/conventions/envelope.js";
import type { DetectedEnvelope } from "../dialect.js";
import { replySchema } from "./operations.js";
import type { PresetName } from "./presets.js";
import { classOf, fieldNames } from "./schemas.js";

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

function replyFields(document: OpenApiDocument, schema: JsonSchema | undefined): string[] {
  // RuoYi's wrapper extends HashMap, so a spec shows none of its fields.
  return classOf(schema) === "AjaxResult" ? ["code", "msg", "data"] : fieldNames(document, schema);
}

function presetsWith(fields: Set<string>): PresetName[] {
  const has = (...names: string[]): boolean => names.every((name) => fields.has(name));
  if (has("success", "code", "message", "result")) return ["jeecg"];
  if (has("code", "message", "data")) return ["mall"];
  if (has("code", "msg", "rows")) return ["ruoyi"];
  if (has("code", "msg", "data", "ok")) return ["pig"];
  return has("code", "msg", "data") ? ["ruoyi", "yudao", "pig"] : [];
}
