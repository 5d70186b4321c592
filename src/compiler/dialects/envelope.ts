import { isObject } from "../../base/json.js";
import { groupBy } from "../../base/order.js";
import type { Envelope } from "../../contract/api-settings.js";
import {
  CODE_FIELDS,
  DATA_FIELDS,
  INCIDENTAL_FIELD,
  isEnvelope,
  isFailureCode,
  MESSAGE_FIELDS,
  pick,
  saysSuccess,
  STATUS_FIELDS,
} from "../../wire/envelope-fields.js";
import type { MediaTypeObject, OpenApiDocument, SchemaObject } from "../openapi/document.js";
import { beanOf, namedSchemas, schemaNameOf, schemaOf } from "../openapi/schemas.js";
import { follow, operationsOf, replyOf } from "../openapi/walk.js";
import type { Presets } from "./dialect.js";
import { PRESET_NAMES, type PresetName } from "./names.js";

type Code = Envelope["success"][number];

/** The wrapper that a service puts around its replies. `success` is empty when it is not known. */
export interface DetectedEnvelope extends Omit<Envelope, "errors" | "detected"> {
  /** What shows which values mean success. */
  shownBy?: { kind: "flag" | "examples" | "description" } | { kind: "source"; member: string };
  /** The presets whose wrapper has this name and these fields. */
  presets: PresetName[];
  /** How many operations reply with it. */
  operations: number;
}

interface Reply {
  media: MediaTypeObject;
  fields: Map<string, SchemaObject>;
}

/** The wrapper of at least half of the typed replies, or else one that a reader found in the service's code. */
export function detectEnvelope(
  document: OpenApiDocument,
  presets: Presets = {},
): DetectedEnvelope | undefined {
  const entries = operationsOf(document);
  const replies = entries
    .map((entry) => replyOf(document, entry) ?? {})
    .map((media) => ({ media, fields: fieldsOf(document, media, presets) }))
    .filter(({ fields }) => fields.size > 0);

  const namesIn = ({ fields }: Reply): string[] => [...fields.keys()];
  const shapes = groupBy(
    replies.filter((reply) => isEnvelope(namesIn(reply))),
    (reply) => `${pick(namesIn(reply), STATUS_FIELDS)} ${pick(namesIn(reply), MESSAGE_FIELDS)}`,
  );
  const [commonest = []] = [...shapes.values()].sort((a, b) => b.length - a.length);
  const shown = [...new Set(commonest.flatMap(namesIn))];
  const isUsual = commonest.length * 2 >= replies.length && pick(shown, DATA_FIELDS) !== undefined;
  const hidden = document["x-envelope-fields"];
  const isShown =
    isUsual || (!hidden && shown.includes(document["x-envelope-success"]?.field ?? ""));
  const names = isShown ? shown : (hidden ?? []);

  const parts = partsOf(names);
  return (
    parts && {
      ...parts,
      success: [],
      ...successOf(document, parts, isShown ? commonest : []),
      presets: presetsOf(document, names, presets),
      operations: (isShown ? commonest : entries).length,
    }
  );
}

function fieldsOf(
  document: OpenApiDocument,
  { schema }: MediaTypeObject,
  presets: Presets,
): Reply["fields"] {
  const name = schemaNameOf(schema)?.split(".").at(-1);
  const opaque = name && Object.values(presets).find(({ wrapper }) => wrapper.opaque === name);
  if (!opaque) return beanOf(document, schema).properties;
  const { field, message, data } = opaque.envelope;
  return new Map([field, message, data].flatMap((each) => (each ? [[each, {}]] : [])));
}

function partsOf(fields: string[]): Omit<Envelope, "success"> | undefined {
  const [field, message] = [pick(fields, STATUS_FIELDS), pick(fields, MESSAGE_FIELDS)];
  if (!field) return undefined;
  const code = /success$/i.test(field) ? pick(fields, CODE_FIELDS) : undefined;
  // `rows` stands beside `total`, so it is not something to unwrap.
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
  };
}

/** Many services have a code, a message and data, so the class's name must agree too. */
function presetsOf(document: OpenApiDocument, fields: string[], presets: Presets): PresetName[] {
  const classes = Object.keys(namedSchemas(document)).map((name) =>
    name.replace(/^(?:\w+\.)+/, ""),
  );
  return PRESET_NAMES.filter((preset) => {
    const wrapper = presets[preset]?.wrapper;
    return (
      wrapper?.fields.every((name) => fields.includes(name)) &&
      classes.some((name) => wrapper.name.test(name))
    );
  });
}

function successOf(
  document: OpenApiDocument,
  parts: Omit<Envelope, "success">,
  replies: Reply[],
): Pick<DetectedEnvelope, "success" | "shownBy"> | undefined {
  const stated = document["x-envelope-success"];
  if (stated?.field === parts.field)
    return { success: stated.values, shownBy: { kind: "source", member: stated.member } };

  const schemas = replies.map(({ fields }) => schemaOf(document, fields.get(parts.field)));
  const isFlag =
    schemas.length === 0
      ? /success$/i.test(parts.field)
      : schemas.every(({ type }) => [type].flat().includes("boolean"));
  if (isFlag) return { success: [true], shownBy: { kind: "flag" } };

  // Prose comes first, since tools fill examples with a made-up 0.
  const described = schemas.flatMap(({ description }) => describedCodes(description ?? ""));
  if (described.length > 0)
    return { success: [...new Set(described)], shownBy: { kind: "description" } };
  const shown = replies.flatMap((reply) => exampleCodes(document, reply, parts));
  return shown.length > 0
    ? { success: [...new Set(shown)], shownBy: { kind: "examples" } }
    : undefined;
}

const CODE_THEN_WORD =
  /(?<![\w非-]|non[- ]|not |不[为是])([A-Z]?\d+)["'`]?\s*(?:[-:：=,，(（为是]|表示|代表|means|is|for|on|if|indicates)?\s*(?:请求|操作)?(?:成功|success|ok\b)/gi;
const WORD_THEN_CODE = /(?<![不未]|un)(?:成功|success)[^\d,，;；。.非不-]{0,8}?([A-Z]?\d+)/gi;

/** The codes in `0: success, 1: failure` or in `成功为200`. */
function describedCodes(text: string): Code[] {
  const isWordFirst = /^\D*(?:成功|失败|错误[:：=为]|success|fail)/i.test(text);
  const matches = [...text.matchAll(isWordFirst ? WORD_THEN_CODE : CODE_THEN_WORD)];
  return matches
    .map(([, code = ""]) => (/^(?:0|[1-9]\d{0,14})$/.test(code) ? Number(code) : code))
    .filter((code) => !isFailureCode(code));
}

/** The codes of those examples of a reply that show a success. A 200's examples may show failures too. */
function exampleCodes(
  document: OpenApiDocument,
  { media, fields }: Reply,
  { field, message = "", data = "" }: Omit<Envelope, "success">,
): Code[] {
  const examplesOf = (schema: SchemaObject): unknown[] =>
    [schema.const, schema.example, schema.examples].flat().filter((each) => each !== undefined);
  const named = Object.entries(media.examples ?? {})
    .filter(([name]) => !/err|fail|invalid|失败|错误|异常/i.test(name))
    .map(([, example]) => follow(document, example).value);
  const wholes = [media.example, ...named, ...examplesOf(schemaOf(document, media.schema))]
    .filter(isObject)
    .filter((each) => saysSuccess(each[message]) || (!each[message] && isFilled(each[data])));

  const [code, text] = [field, message].map(
    (name) => examplesOf(schemaOf(document, fields.get(name)))[0],
  );
  const codes = [...wholes.map((each) => each[field]), !text || saysSuccess(text) ? code : null];
  // A word such as `completed` is the state of a record.
  return codes.filter(
    (each): each is Code =>
      !isFailureCode(each) &&
      (typeof each === "number" ||
        (typeof each === "string" && /\d$/.test(each)) ||
        saysSuccess(each)),
  );
}

/** Tools make examples up from zeros, empty text and the word `string`. */
function isFilled(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).some(isFilled);
  return Boolean(value) && value !== "string" && value !== true;
}
