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
const EXCHANGE_ID = /^(?:trace|span|req(?:uest)?|log|correlation|msg|ref_?msg|err(?:or)?)_?id$/i;

/** What a wrapper says of the exchange, and not of the data. */
export const INCIDENTAL_FIELD =
  /^(ok|(is_?)?success|(time_?stamp|ts|time|server_?time)|(trace|request|req|log)_?id|cost(_?time)?|elapsed|level|data_?type)$/i;

/** An id shows a record, unless it is that of the exchange. */
export function isRecordId(name: string): boolean {
  return /^(?:_?id|uuid|\w+_id|\w*[a-z]I[dD])$/.test(name) && !EXCHANGE_ID.test(name);
}

/** Whether an object with these fields says if a call succeeded. */
export function isEnvelope(fields: string[]): boolean {
  const status = pick(fields, STATUS_FIELDS);
  if (fields.length > MAX_ENVELOPE_FIELDS || status === undefined || fields.some(isRecordId))
    return false;
  if (pick(fields, MESSAGE_FIELDS) !== undefined) return true;
  // A record may have a code and a body too, so without a message nothing else may stand beside them.
  const rest = fields.filter((name) => name !== status && !INCIDENTAL_FIELD.test(name));
  return (
    rest
      .filter((name) => name !== "code")
      .join()
      .match(/^(data|result)$/i) !== null
  );
}

export function pick(fields: string[], patterns: RegExp[]): string | undefined {
  return patterns.flatMap((pattern) => fields.filter((name) => pattern.test(name)))[0];
}

/** Whether a code or a message says, in so many words, that the call worked. */
export function saysSuccess(value: unknown): boolean {
  return (
    typeof value === "string" &&
    /^(?:ok|none|no[ _]?errors?|(?:request |operation )?succe(?:ss(?:ful(?:ly)?)?|ed(?:ed)?))[.!]?$|^[^不未没已无]{0,8}成功[。!！]?$/i.test(
      value.trim(),
    )
  );
}

/** Services reuse HTTP's codes for failures inside a 200, and none uses one of them for success. */
export function isFailureCode(code: unknown): boolean {
  return (typeof code === "number" || typeof code === "string") && /^[45]\d\d$/.test(`${code}`);
}
