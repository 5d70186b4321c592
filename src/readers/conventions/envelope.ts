/** The names that services give to the fields of a reply's wrapper. An earlier pattern is a surer sign. */
export const CODE_FIELDS = [/code$|^(errno|err_?cd)$/i, /^(status|state|ret)$/i];
export const STATUS_FIELDS = [/^(is_?)?success$/i, ...CODE_FIELDS];
export const MESSAGE_FIELDS = [
  /(msg|message)$/i,
  /^(ret|res|resp|rsp|response|result|return|err|error)_?(desc|info|text)$/i,
  /^(desc|info|tips?)$/i,
];
export const DATA_FIELDS = [
  /^(datas?|result|result_?data|payload|body|obj|rows)$/i,
  /^(ret|res|resp|rsp|response|result|return|biz)_?(data|body|obj|object|value)$/i,
  /^(output|content|object|model)$/i,
];
const MAX_ENVELOPE_FIELDS = 9;

/** Whether an object with these fields says if a call succeeded, and why not. */
export function isEnvelope(fields: string[]): boolean {
  return (
    fields.length <= MAX_ENVELOPE_FIELDS &&
    [STATUS_FIELDS, MESSAGE_FIELDS].every((patterns) => pick(fields, patterns) !== undefined)
  );
}

export function pick(fields: string[], patterns: RegExp[]): string | undefined {
  return patterns.flatMap((pattern) => fields.filter((name) => pattern.test(name)))[0];
}
