import type { Body, Parameter } from "../operation.js";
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
import { type Fields, isFields, own } from "../fields.js";
import { argumentOf } from "./arguments.js";
import { formText, multipartParts, type Part } from "./forms.js";
import { jsonText, plainText } from "./text.js";

export type BodyLayout =
  | { kind: "json" | "text"; mediaType: string; text: string }
  | { kind: "multipart"; mediaType: string; parts: Part[] }
  | { kind: "file"; mediaType: string; file: FileValue };

type BodyShape = Omit<Body, "rules">;

/** The body that the arguments make, with its fixed values. Undefined when none is sent. */
export function gatherBody(
  body: BodyShape,
  parameters: readonly Parameter[],
  args: Fields,
): unknown {
  const fixed = body.fixed ?? [];
  const value =
    body.argument === undefined
      ? gatherProperties(body, parameters, args)
      : own(args, body.argument);
  return fixed.reduce((result, { path, value: leaf }) => withValue(result, path, leaf), value);
}

function gatherProperties(
  body: BodyShape,
  parameters: readonly Parameter[],
  args: Fields,
): Fields | undefined {
  const entries = Object.entries(args)
    .filter(
      ([name, value]) =>
        value !== undefined && !parameters.some((parameter) => argumentOf(parameter) === name),
    )
    .map(([name, value]): [string, unknown] => [own(body.aliases, name) ?? name, value]);
  const isSent =
    entries.length > 0 || body.required || body.fixed?.some(({ path }) => path.length === 1);
  return isSent ? Object.fromEntries(entries) : undefined;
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

export function layOutBody(body: BodyShape, value: unknown): BodyLayout | undefined {
  const { mediaType, encoding } = body;
  if (value === undefined || (value === null && !sendsJson(mediaType))) return undefined;
  if (isMultipartType(mediaType)) {
    const parts = multipartParts(isFields(value) ? value : { file: value }, encoding);
    return {
      kind: "multipart",
      mediaType: isConcreteType(mediaType) ? mediaType : "multipart/form-data",
      parts,
    };
  }
  if (value instanceof FileValue) return { kind: "file", mediaType, file: value };
  if (sendsJson(mediaType)) {
    const label = isConcreteType(mediaType) ? asUtf8(mediaType) : JSON_TYPE;
    return { kind: "json", mediaType: label, text: jsonText(value) };
  }
  if (isFormType(mediaType) && isFields(value)) {
    return { kind: "text", mediaType: asUtf8(mediaType), text: formText(value, encoding) };
  }
  const isJsonLines = Array.isArray(value) && isJsonLinesType(mediaType);
  const text = isJsonLines ? value.map((line) => `${jsonText(line)}\n`).join("") : plainText(value);
  return { kind: "text", mediaType: textLabel(mediaType, text), text };
}

export function sendsJson(mediaType: string): boolean {
  return isJsonType(mediaType) || /^(?:\*|application)\/\*$/.test(essenceOf(mediaType));
}

/** Servlet containers read text that names no charset as ISO-8859-1. */
function textLabel(mediaType: string, text: string): string {
  const label = isConcreteType(mediaType) ? asUtf8(mediaType) : "text/plain";
  return /\P{ASCII}/u.test(text) && !/charset=/i.test(label) ? `${label}; charset=utf-8` : label;
}

/** Text is always sent in UTF-8, so its label must not claim otherwise. */
function asUtf8(mediaType: string): string {
  return mediaType.replace(/charset=(?!"?utf-8)[^;]*/i, "charset=utf-8");
}
