export const JSON_TYPE = "application/json";
export const FORM_TYPE = "application/x-www-form-urlencoded";
export const MULTIPART_TYPE = "multipart/form-data";
export const BINARY_TYPE = "application/octet-stream";

/** The type and subtype, in lower case and without parameters. */
export function essenceOf(mediaType: string): string {
  const end = mediaType.indexOf(";");
  return (end < 0 ? mediaType : mediaType.slice(0, end)).trim().toLowerCase();
}

export function isJsonType(mediaType: string): boolean {
  return /[/+](?:x-)?json(?:-[\d.]+|-patch)?$|\/x-amz-json/.test(essenceOf(mediaType));
}

export function isJsonLinesType(mediaType: string): boolean {
  return /(?:nd-?json|jsonl|json-?lines)$/.test(essenceOf(mediaType));
}

export function isXmlType(mediaType: string): boolean {
  return /[/+]xml$/.test(essenceOf(mediaType));
}

export function isFormType(mediaType: string): boolean {
  return essenceOf(mediaType) === FORM_TYPE;
}

export function isMultipartType(mediaType: string): boolean {
  return essenceOf(mediaType).startsWith("multipart/");
}

/** A range or a list says what is accepted, and cannot label what is sent. */
export function isConcreteType(mediaType: string): boolean {
  return !/[*,]/.test(essenceOf(mediaType));
}
