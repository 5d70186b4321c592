import { LosslessNumber } from "lossless-json";
import { ToolError } from "../../base/errors.js";
import type { Body, Parameter } from "../../contract/operation.js";
import { FileValue } from "../schema/file-value.js";
import {
  essenceOf,
  isConcreteType,
  isFormType,
  isJsonLinesType,
  isJsonType,
  isMultipartType,
  JSON_TYPE,
} from "../media-type.js";
import { type Fields, isFields, own } from "../../base/fields.js";
import { argumentOf, valueOf } from "./arguments.js";
import { formText, multipartParts, type FormPart, type XmlWriter } from "./forms.js";
import { labelled, labelledText } from "./labels.js";
import { jsonText, scalarText } from "./text.js";

export type BodyLayout =
  | { kind: "json" | "form" | "text"; mediaType: string; text: string }
  | { kind: "multipart"; mediaType: string; parts: FormPart[] }
  | { kind: "file"; mediaType: string; file: FileValue };

const BOUNDARY = /\s*;\s*boundary=("[^"]*"|[^;\s]*)/i;

type BodyShape = Omit<Body, "rules">;

/** The body that the arguments make, with its fixed values. Undefined when none is sent. */
export function gatherBody(
  body: BodyShape,
  parameters: readonly Parameter[],
  args: Fields,
): unknown {
  const text = body.textArgument === undefined ? undefined : own(args, body.textArgument);
  if (text != null) return textAlone(body, parameters, args);
  const fixed = body.fixed ?? [];
  const value =
    body.argument === undefined
      ? withKey(body, parameters, args, gatherProperties(body, parameters, args))
      : own(args, body.argument);
  return fixed.reduce((result, { path, value: leaf }) => withValue(result, path, leaf), value);
}

function textAlone(body: BodyShape, parameters: readonly Parameter[], args: Fields): unknown {
  const { textArgument = "" } = body;
  const [field] = Object.keys(gatherProperties(body, parameters, args) ?? {});
  if (field === undefined) return args[textArgument];
  throw new ToolError(
    "INVALID_ARGUMENTS",
    `${textArgument} is the whole request, so "${field}" cannot be given beside it.`,
    { hint: `Give either ${textArgument} or the fields.` },
  );
}

function gatherProperties(
  body: BodyShape,
  parameters: readonly Parameter[],
  args: Fields,
): Fields | undefined {
  const entries = Object.entries(args)
    .filter(
      ([name, value]) =>
        value !== undefined &&
        name !== body.textArgument &&
        !parameters.some((parameter) => argumentOf(parameter) === name),
    )
    .map(([name, value]): [string, unknown] => [own(body.aliases, name) ?? name, value]);
  const isSent =
    entries.length > 0 || body.required || body.fixed?.some(({ path }) => path.length === 1);
  return isSent ? Object.fromEntries(entries) : undefined;
}

/** The body with the record's id, which a parameter holds. */
function withKey(
  { key }: BodyShape,
  parameters: readonly Parameter[],
  args: Fields,
  body: unknown,
): unknown {
  const parameter = key && parameters.find(({ name }) => name === key.parameter);
  const id = parameter && valueOf(parameter, args);
  if (!key || id == null || !isFields(body)) return body;
  const text = scalarText(id);
  const { [key.field]: second, ...others } = body;
  if (second != null && scalarText(second) !== text) {
    throw new ToolError(
      "INVALID_ARGUMENTS",
      `The body's ${key.field} differs from ${key.parameter}.`,
      {
        hint: `Nothing was written. A record has one id, so give only ${key.parameter}.`,
      },
    );
  }
  const isNumber = key.as === "number" && /^-?(?:0|[1-9]\d*)$/.test(text);
  const value = isNumber ? new LosslessNumber(text) : key.as === "string" ? text : id;
  return { [key.field]: value, ...others };
}

function withValue(parent: unknown, path: readonly string[], leaf: unknown): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return leaf;
  if (Array.isArray(parent)) return parent.map((item) => withValue(item, path, leaf));
  if (!isFields(parent)) return parent;
  const child = withValue(own(parent, key), rest, leaf);
  // Go and .NET read `Role` as `role`, and keep the last. So a fixed field goes last.
  const isHidden = child === undefined && leaf === undefined;
  const others = Object.entries(parent).filter(([name]) =>
    isHidden ? name.toLowerCase() !== key.toLowerCase() : name !== key,
  );
  return Object.fromEntries(child === undefined ? others : [...others, [key, child]]);
}

export function layOutBody(
  body: BodyShape,
  value: unknown,
  writeXml?: XmlWriter,
): BodyLayout | undefined {
  const { mediaType, encoding } = body;
  if (value === undefined || (value === null && !sendsJson(mediaType))) return undefined;
  if (isMultipartType(mediaType)) return layOutMultipart(body, value, writeXml);
  if (value instanceof FileValue) return { kind: "file", mediaType, file: value };
  if (sendsJson(mediaType)) {
    const label = isConcreteType(mediaType) ? mediaType : JSON_TYPE;
    if (body.verbatim && typeof value === "string")
      return { kind: "text", ...labelled(label, value) };
    const whole = body.root === undefined ? value : { [body.root]: value };
    return { kind: "json", ...labelled(label, jsonText(whole)) };
  }
  if (isFormType(mediaType) && isFields(value)) {
    const text = formText(value, encoding, writeXml);
    return { kind: "form", ...labelled(mediaType, text, jsonText(value)) };
  }
  const label = isConcreteType(mediaType) ? mediaType : "text/plain";
  return { kind: "text", ...labelledText(label, bodyText(body, value, writeXml)) };
}

function bodyText({ mediaType, xml }: BodyShape, value: unknown, writeXml?: XmlWriter): string {
  if (xml && writeXml && typeof value !== "string") return writeXml(xml, value);
  const isJsonLines = Array.isArray(value) && isJsonLinesType(mediaType);
  return isJsonLines ? value.map((line) => `${jsonText(line)}\n`).join("") : scalarText(value);
}

function layOutMultipart(body: BodyShape, value: unknown, writeXml?: XmlWriter): BodyLayout {
  const mediaType = isConcreteType(body.mediaType) ? body.mediaType : "multipart/form-data";
  const hasBoundary = BOUNDARY.test(mediaType);
  if (value instanceof FileValue && hasBoundary) return { kind: "file", mediaType, file: value };
  if (typeof value === "string") {
    // MIME ends its lines with CRLF, which a model seldom writes.
    const text = value.includes("\r\n") ? value : value.replaceAll("\n", "\r\n");
    const boundary = /^--([\w'()+,./:=? -]{1,70})\r\n/m.exec(text)?.[1];
    if (boundary !== undefined && text.includes(`\r\n--${boundary}--`))
      return { kind: "text", mediaType: withBoundary(mediaType, boundary), text };
    if (hasBoundary) return { kind: "text", mediaType, text };
    if (essenceOf(mediaType) !== "multipart/form-data") {
      throw new ToolError(
        "INVALID_ARGUMENTS",
        `${body.argument} must be a whole ${essenceOf(mediaType)} message.`,
        { hint: "Start each part with a line --boundary, and end with a line --boundary--." },
      );
    }
  }
  const parts = multipartParts(isFields(value) ? value : { file: value }, body, writeXml);
  return { kind: "multipart", mediaType, parts };
}

/** Other parameters stay, since `multipart/related` needs its `type`. */
export function withBoundary(mediaType: string, boundary: string): string {
  if (BOUNDARY.exec(mediaType)?.[1]?.replaceAll('"', "") === boundary) return mediaType;
  const written = /^[\w.-]+$/.test(boundary) ? boundary : `"${boundary}"`;
  return `${mediaType.replace(BOUNDARY, "")}; boundary=${written}`;
}

export function sendsJson(mediaType: string): boolean {
  return isJsonType(mediaType) || /^(?:\*|application)\/\*$/.test(essenceOf(mediaType));
}
