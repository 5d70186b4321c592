import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, ObjectSchema, Schema } from "../../api/schema/schema.js";
import type { Sampler } from "../samples/sampler.js";
import type { BoundOperation, DictionaryPlan, EditPlan } from "../../plan/server.js";
import { valueAt, valuesAlong } from "../../../base/fields.js";
import { ToolError } from "../../../base/errors.js";
import type { ExpectedRequest, ToolCase } from "../../../contract/test-cases.js";
import { layOutRequest, outsideJson, type RequestLayout } from "../../../wire/request/request.js";
import { withEnvironment } from "../../../wire/request/environment.js";
import { parseJson } from "../../../wire/long-numbers.js";
import { jsonText } from "../../../wire/request/text.js";
import { nestedAt, parsePath } from "../../../base/dotted-path.js";
import {
  type EditShape,
  givenRecord,
  mergeRecord,
  valuesFrom,
  withRecord,
} from "../../../wire/request/merge.js";
import { otherCharsetOf } from "../../../wire/request/labels.js";
import { transcode } from "../../../wire/request/transcode.js";
import { writeXml } from "../../../wire/request/xml.js";
import { loadIconv } from "../../input/decode.js";
import { isObject, type JsonObject } from "../../../base/json.js";

export interface Example extends Pick<ToolCase, "reads" | "keeps" | "asks"> {
  valid: JsonObject;
  sends: ExpectedRequest;
}

type Sample = { value: JsonObject; wire: JsonObject };

/** Valid arguments for an operation, and the request they make. `also` names optional ones to include. */
export function exampleOf(
  bound: BoundOperation,
  sampler: Sampler,
  also = tellingArguments(bound),
): Example | undefined {
  const operation = { ...bound, data: withEnvironment(bound.data, sampler.variable) };
  // A value that is given shows the same as a fallback would, in its form on the wire.
  const withFallbacks = Object.keys(bound.data.fallbacks ?? {});
  const attempt = (extra: string[]): Example | undefined => {
    const sample = sampleArguments(operation, sampler.of(operation.data.api), [
      ...extra,
      ...withFallbacks,
    ]);
    try {
      if (!sample) return undefined;
      const example = operation.edit
        ? editExample(operation, operation.edit, withInnerKey(operation, sample, sampler), sampler)
        : {
            valid: sample.value,
            sends: expected(layOutRequest(operation.data, sample.wire, writeXml)),
          };
      const dictionaries = operation.dictionaries?.map((each) => dictionaryExample(each, sample));
      return { ...example, sends: { ...example.sends, dictionaries } };
    } catch (error) {
      if (error instanceof ToolError) return undefined;
      throw error;
    }
  };
  return attempt(also) ?? attempt([]);
}

function dictionaryExample(
  { path, read, args = {}, value }: DictionaryPlan,
  sample: Sample,
): NonNullable<ExpectedRequest["dictionaries"]>[number] {
  const { method, url } = layOutRequest(read.data, { ...read.data.fallbacks, ...args });
  const codes = valuesAlong(sample.value, path);
  return {
    method,
    url,
    reply: value === undefined ? codes : codes.map((code) => ({ [value]: code })),
  };
}

/** The schema of an undescribed map does not ask for the record's id, so the read's schema gives one. */
function withInnerKey({ edit }: BoundOperation, sample: Sample, sampler: Sampler): Sample {
  const { innerKey, arguments: sources = {} } = edit?.data ?? {};
  const name = Object.keys(sources).find((each) => sources[each] === innerKey);
  if (!edit?.read || !innerKey || !name || valueAt(sample.wire, innerKey) != null) return sample;
  const keys = sampleArguments(edit.read, sampler, [name]);
  const [body = "", field = ""] = parsePath(innerKey);
  const keyed = (side: keyof Sample): JsonObject => ({
    ...sample[side],
    [body]: { ...(sample[side][body] as JsonObject), [field]: keys?.[side][name] },
  });
  return { value: keyed("value"), wire: keyed("wire") };
}

/** Stored values are never validated, so a text that names its field stands for each. */
function editExample(
  write: BoundOperation,
  edit: EditPlan,
  sample: Sample,
  sampler: Sampler,
): Example {
  const { read, data, envelope, fills } = edit;
  const given = givenRecord(write.data, sample.wire);
  const names = data.fields.length > 0 ? data.fields : ["other"];
  const keys = (sources: EditShape["arguments"]): JsonObject =>
    valuesFrom(sources, sample.wire, sampler.variable);
  const record = {
    ...Object.fromEntries(names.map((name) => [name, `stored ${name}`])),
    ...(parseJson(jsonText(keys(data.identity))) as JsonObject),
  };
  const isNew =
    data.idArgument !== undefined && valueAt(sample.wire, data.idArgument) === undefined;
  const stored = read && !isNew ? record : undefined;
  const merged = mergeRecord(data, given, stored);
  const shape = stored && fills ? withRecord(write.data, merged.record) : write.data;
  const example = {
    valid: sample.value,
    sends: expected(layOutRequest(shape, sample.wire, writeXml)),
    asks: (!isNew && merged.lost.length > 0) || undefined,
  };
  if (!read || !stored) return example;

  const payload = nestedAt(
    [...parsePath(envelope?.data ?? ""), ...parsePath(data.within ?? "")],
    record,
  ) as JsonObject;
  const reply = envelope ? { ...payload, [envelope.field]: envelope.success[0] ?? 200 } : payload;
  const { method, url } = layOutRequest(read.data, keys(data.arguments));
  const keeps = names.filter(
    (name) =>
      fills &&
      /^[\p{L}\p{N}_.-]+$/u.test(name) &&
      !otherCharsetOf(write.data.body?.mediaType ?? "") &&
      valueAt(merged.record, name) === `stored ${name}`,
  );
  return { ...example, reads: { method, url, reply }, keeps: keeps.length > 0 ? keeps : undefined };
}

/** An optional query and body argument, where none is required, so that the test shows where they go. */
function tellingArguments({ input, origins, edit }: BoundOperation): string[] {
  // A merge shows best with one change beside the record's id.
  const ids: unknown[] = Object.values(edit?.data.identity ?? {});
  const told = ["query", "body"].flatMap((place) => {
    const there = input.properties.filter(
      ({ name }) => origins[name]?.split(".")[0] === place && !ids.includes(name),
    );
    return there.some(({ required }) => required) ? [] : (there[0]?.name ?? []);
  });
  const keys = [edit?.data.idArgument, ...Object.values(edit?.data.arguments ?? {})];
  const needed = input.properties.filter(({ name }) => keys.includes(name));
  return [...told, ...needed.map(({ name }) => name)];
}

function sampleArguments(
  operation: BoundOperation,
  sampler: Sampler,
  also: string[],
): Sample | undefined {
  const { input, origins, bodyRules, data } = operation;
  const isOutside = outsideJson(data);
  const sample = (schema: ObjectSchema, extra: string[]): Sample | undefined =>
    sampler.input(schema, { also: extra, outsideJson: isOutside });
  if (!bodyRules) return sample(input, also);

  const argumentFor = new Map(Object.entries(origins).map(([name, origin]) => [origin, name]));
  const nameOf = (field: string): string => argumentFor.get(`body.${field}`) ?? field;
  if (
    bodyRules.kind === "object" &&
    bodyRules.properties.every(({ schema }) => schema.kind === "any")
  ) {
    return sample(input, [...also, ...bodyRules.properties.map(({ name }) => nameOf(name))]);
  }

  // Rules that span several fields are met by making up the body as a whole.
  const parameters = sample(
    {
      ...input,
      minProperties: undefined,
      properties: input.properties.filter(({ name }) => !origins[name]?.startsWith("body.")),
    },
    also,
  );
  const holder: ObjectSchema = {
    kind: "object",
    pointer: input.pointer,
    properties: [{ name: "body", schema: bodyRules, required: true }],
  };
  const body = sampler.input(holder, { outsideJson: () => isOutside("") });
  if (!parameters || !body) return undefined;
  const spread = (side: keyof Sample): JsonObject => {
    const fields = Object.entries(isObject(body[side].body) ? body[side].body : {}).filter(
      ([field]) => field !== data.body?.key?.field,
    );
    return {
      ...parameters[side],
      ...Object.fromEntries(fields.map(([field, value]) => [nameOf(field), value])),
    };
  };
  return { value: spread("value"), wire: spread("wire") };
}

function expected({ method, url, headers, body }: RequestLayout): ExpectedRequest {
  const isPlain =
    !body ||
    body.kind === "multipart" ||
    body.kind === "file" ||
    body.mediaType === "application/json";
  const all = isPlain ? headers : { ...headers, "content-type": body.mediaType };
  const request = { method, url, headers: Object.keys(all).length > 0 ? all : undefined };
  if (!body) return request;
  if (body.kind === "file") return { ...request, base64: body.file.base64 };
  if (body.kind === "multipart") {
    const parts: ExpectedRequest["parts"] = body.parts.map(({ name, value, contentType }) => [
      name,
      typeof value === "string"
        ? bytesOf({ kind: "text", text: value }, contentType).toString()
        : { filename: value.filename ?? "", base64: value.base64 ?? "" },
    ]);
    return { ...request, parts };
  }
  if (otherCharsetOf(body.mediaType))
    return { ...request, base64: bytesOf(body, body.mediaType).toString("base64") };
  // JSON that holds a number JavaScript would round is compared as text.
  const json: unknown = body.kind === "json" ? JSON.parse(body.text) : undefined;
  return JSON.stringify(json) === body.text
    ? { ...request, json }
    : { ...request, text: body.text };
}

function bytesOf(text: Parameters<typeof transcode>[0], mediaType = ""): Buffer {
  const charset = otherCharsetOf(mediaType);
  return charset ? Buffer.from(transcode(text, charset, loadIconv())) : Buffer.from(text.text);
}

/** A change that makes any arguments invalid: a value of the wrong type, or else an unknown name. */
export function invalidChange(input: ObjectSchema, schemas: NamedSchemas): JsonObject | undefined {
  for (const { name, schema } of input.properties) {
    const wrong = wrongValue(resolve(schema, schemas));
    if (wrong !== undefined) return { [name]: wrong };
  }
  return input.additional ? undefined : { not_an_argument: true };
}

function wrongValue(schema: Schema): unknown {
  // A schema that states no type allows values of every other type.
  if (schema.implied) return undefined;
  if (schema.kind === "boolean") return "maybe";
  if (schema.kind === "enum") return schema.values.includes(true) ? undefined : true;
  return ["string", "number", "array", "object", "file"].includes(schema.kind) ? true : undefined;
}
