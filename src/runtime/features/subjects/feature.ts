import { keyValues, readRecord, foreignKey } from "../../core/stored-record.js";
import { ToolError } from "../../../base/errors.js";
import { type Fields, isFields } from "../../../base/fields.js";
import { clip } from "../../../base/line.js";
import type { RecordRead } from "../../../contract/operation.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { jsonText } from "../../../wire/request/text.js";
import type { PageText } from "../../base/page.js";
import type { Feature } from "../../core/feature.js";
import type { FeatureHost } from "../../core/capabilities/host.js";
import type { ApiRequest } from "../../core/call.js";

/** The user should not wait long for a question. */
const READ_WITHIN_MS = 5000;
const MAX_RECORDS = 5;
const MAX_FIELDS = 8;
const MAX_VALUE_LENGTH = 80;
const OWN_NAME = /^id$|^(?:full_?|display_?|user_?|nick_?)?name$|^title$|^subject$|^名称$|^姓名$/i;
const ANY_NAME = /(?:name|title|login|number|no|名称?|号)$/i;
/** The fields that tell a person most about a record, in order. */
const TELLING = [
  OWN_NAME,
  /^(?:amount|total|price|balance|currency|status|state|金额|状态)$/i,
  ANY_NAME,
  /amount|total|price|balance|currency|status|state|金额|状态/i,
];

/** Shows in the user's question which record a write is about. */
export function subjects(host: FeatureHost): Feature {
  return {
    review(request) {
      const { subject } = request.operation;
      return subject && { describe: () => describe(host, request, subject) };
    },
  };
}

async function describe(
  host: FeatureHost,
  request: ApiRequest,
  subject: RecordRead,
): Promise<PageText[]> {
  const keys = keyValues(host, request, subject.arguments);
  if (Object.keys(keys).length === 0) return [];
  // A write that takes a list of ids is about each of them.
  const [listed = "", ids] = Object.entries(keys).find(([, value]) => Array.isArray(value)) ?? [];
  const each = Array.isArray(ids) ? ids.map((id: unknown) => ({ ...keys, [listed]: id })) : [keys];
  const signal = AbortSignal.any([request.signal, AbortSignal.timeout(READ_WITHIN_MS)]);
  const lines = await Promise.all(
    each.slice(0, MAX_RECORDS).map((one) => lineFor(host, { ...request, signal }, subject, one)),
  );
  const more = each.length - lines.length;
  return more > 0 ? [...lines, { en: `And ${more} more.`, zh: `另有 ${more} 条。` }] : lines;
}

/** A read that fails never keeps the question from being asked. */
async function lineFor(
  host: FeatureHost,
  request: ApiRequest,
  { read }: RecordRead,
  keys: Fields,
): Promise<PageText> {
  const sources = Object.fromEntries(Object.keys(keys).map((name) => [name, name]));
  try {
    const { record } = await readRecord(
      host,
      { ...request, args: keys },
      { read, arguments: sources },
    );
    // In `/teams/{id}/members/{login}`, `id` is not the member's.
    const own = Object.entries(keys).filter(([name]) => !isFields(record[name]));
    if (Object.keys(keys).length === 1 && foreignKey(record, Object.fromEntries(own)) !== undefined)
      return {
        en: "The record could not be read: the API gave another one.",
        zh: "无法读取该记录：API 返回了另一条记录。",
      };
    const masked = request.call.masking.masker("message").mask(parseJson(jsonText(record)));
    // A token is of use to the model, and tells a person nothing.
    const shown = jsonText(outline(isFields(masked) ? masked : {})).replace(/mtk_[\w-]+/g, "****");
    // It is shown as JSON, so that no value can pass itself off as a line of the question.
    return { en: `Record (${read.path}): ${shown}`, zh: `记录（${read.path}）：${shown}` };
  } catch (error) {
    const code = error instanceof ToolError ? error.code : "INTERNAL";
    return code === "NOT_FOUND"
      ? { en: "The API gave no such record.", zh: "API 未返回该记录。" }
      : { en: `The record could not be read (${code}).`, zh: `无法读取该记录（${code}）。` };
  }
}

function outline(record: Fields): Fields {
  const rank = (name: string): number => {
    const index = TELLING.findIndex((pattern) => pattern.test(name));
    return index === -1 ? TELLING.length : index;
  };
  const isTelling = ([name, value]: [string, unknown]): boolean =>
    value !== "" && typeof value !== "object" && !/url$/i.test(name);
  const fields = Object.entries(record).filter(isTelling);
  // A reply such as `{ code, data }` or `{ user }` has the record one level down.
  const inner = Object.values(record).find(isFields);
  if (inner && !fields.some(([name]) => OWN_NAME.test(name) || ANY_NAME.test(name)))
    return outline(inner);
  return Object.fromEntries(
    fields
      .sort(([a], [b]) => rank(a) - rank(b))
      .slice(0, MAX_FIELDS)
      .map(([name, value]) => [
        name,
        typeof value === "string" ? clip(value, MAX_VALUE_LENGTH) : value,
      ]),
  );
}
