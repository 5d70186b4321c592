// A tool's arguments as TypeScript would put them: whole for a script, and in brief for a search result.
import { isObject, listOf } from "../../../base/json.js";
import { clip } from "../../../base/line.js";
import type { JsonSchema, ToolListing } from "../../../contract/catalog.js";
import { FILE_TEXT } from "../../../wire/host-schema/hints.js";

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const MAX_LENGTH = 600;
const MAX_REPLY_LENGTH = 300;
const MAX_VALUES_LENGTH = 120;
const MAX_INNER_FIELDS = 8;
const MAX_WARNING_LENGTH = 110;
/** What a description may say that a name and a type do not: a form, a unit, or what codes stand for. */
const WARNING =
  /base ?64|separat|\b(?:cents|minor units?|(?:milli)?seconds|minutes|epoch|offset, such|hex|unless|required (?:if|when)|one of)\b|yyyy|逗号|分隔|单位|毫秒|时间戳|格式|\d\s*[:：=-]?\s*\p{Script=Han}|\d\s*[:=]\s*[a-z]/iu;

const keyOf = (name: string): string => (IDENTIFIER.test(name) ? name : JSON.stringify(name));

/** How a script calls a tool. */
export function signatureOf({ definition, reply }: ToolListing): string {
  const { name, inputSchema, outputSchema } = definition;
  const member = IDENTIFIER.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
  const optional = listOf(inputSchema.required).length > 0 ? "" : "?";
  const result = reply ?? (outputSchema ? typeOf(outputSchema) : "any");
  return `tools${member}(args${optional}: ${typeOf(inputSchema)}): Promise<${result}>`;
}

function typeOf(schema: unknown): string {
  if (!isObject(schema)) return "any";
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const options = listOf(schema.anyOf ?? schema.oneOf);
  let members: string[];
  if (values.length > 0) members = values.map((value) => JSON.stringify(value));
  else if (options.length > 0 && !schema.properties) members = options.map(typeOf);
  else members = [schema.type].flat().map((type) => typeNamed(String(type), schema));
  return [...new Set(members)].join(" | ");
}

function typeNamed(type: string, schema: JsonSchema): string {
  if (type === "array") return `Array<${typeOf(schema.items)}>`;
  if (type === "integer") return "number";
  if (type !== "object") return /^(?:string|number|boolean|null)$/.test(type) ? type : "any";
  const { properties, required, additionalProperties } = schema;
  if (!isObject(properties)) return `Record<string, ${typeOf(additionalProperties)}>`;
  const fields = Object.entries(properties).map(
    ([name, field]) =>
      `${keyOf(name)}${listOf(required).includes(name) ? "" : "?"}: ${typeOf(field)}`,
  );
  return fields.length > 0 ? `{ ${fields.join("; ")} }` : "{}";
}

/** As in `id: int, state?: open|closed, note?`. A name with no type takes text. */
export function briefArguments({ definition, bodyNeeds = [] }: ToolListing): string {
  const { inputSchema } = definition;
  const fields = fieldsIn(inputSchema, [...listOf(inputSchema.required), ...bodyNeeds], 1);
  let room = MAX_LENGTH;
  const kept = fields.filter(
    ({ text, isRequired }) => (room -= text.length + 2) >= 0 || isRequired,
  );
  const more = fields.length - kept.length;
  const texts = kept.map(({ text }) => text);
  return [...texts, ...(more > 0 ? [`…${more} more in describe_tool`] : [])].join(", ");
}

/** Those that are required come first. */
function fieldsIn(
  { properties }: JsonSchema,
  required: unknown[],
  depth: number,
): { text: string; isRequired: boolean }[] {
  return Object.entries(isObject(properties) ? properties : {})
    .flatMap(([name, schema]) => {
      const isRequired = required.includes(name);
      const description =
        isObject(schema) && typeof schema.description === "string" ? schema.description : "";
      if (!isRequired && description.startsWith("Deprecated")) return [];
      const type = briefType(schema, depth);
      const warning = warningIn(description, /\bany\b/.test(type));
      const text = `${keyOf(name)}${isRequired ? "" : "?"}${type === "string" ? "" : `: ${type}`}`;
      return { text: warning ? `${text} (${warning})` : text, isRequired };
    })
    .sort((a, b) => Number(b.isRequired) - Number(a.isRequired));
}

function briefType(schema: unknown, depth: number): string {
  if (!isObject(schema)) return "any";
  const { type, format, items, properties } = schema;
  const values = listOf(schema.enum).map((value) =>
    typeof value === "string" && /^[^\s\d|,][^\s|,]*$/.test(value) ? value : JSON.stringify(value),
  );
  if (values.join().length > MAX_VALUES_LENGTH) return `${values.slice(0, 3).join("|")}|…`;
  if (values.length > 0)
    return values.length === 1 ? JSON.stringify(listOf(schema.enum)[0]) : values.join("|");
  // An integer may also be given as its digits.
  const options = listOf(schema.anyOf).filter(
    (it) => !(isObject(it) && String(it.pattern).startsWith("^-?[0-9]")),
  );
  if (options.length > 4) return "any";
  if (options.length > 0) return [...new Set(options.map((it) => briefType(it, depth)))].join("|");
  if (type === "array") return `[${briefType(items, depth)}]`;
  if (type === "string") return typeof format === "string" ? format : type;
  if (type !== "object")
    return (
      { integer: "int", boolean: "bool" }[String(type)] ?? (typeof type === "string" ? type : "any")
    );
  if (!isObject(properties) || depth === 0) return "{…}";
  const fields = fieldsIn(schema, listOf(schema.required), depth - 1).map(({ text }) => text);
  return `{${[...fields.slice(0, MAX_INNER_FIELDS), ...(fields.length > MAX_INNER_FIELDS ? ["…"] : [])].join(", ")}}`;
}

/** Where the type says nothing, the first sentence has to. */
function warningIn(description: string, isUntyped: boolean): string | undefined {
  if (description.includes("Do not encode it")) return "plain text, not base64";
  if (description.includes(FILE_TEXT)) return "a file";
  const clause = description.split(/\.\s+|[。\n]/).find((each) => isUntyped || WARNING.test(each));
  return clause && clip(clause.replace(/\.$/, ""), MAX_WARNING_LENGTH);
}

/** The names of a reply's fields, which `select` and `filter` need. Links are seldom what is wanted. */
export function briefReply(outline = "…"): string | undefined {
  let names = outline.replace(
    /:(?:string|number|boolean|any|null)\b|(?<=[{,])\w*(?:_url|Url):\w+,/g,
    "",
  );
  // Inner records give way, as deep as it takes. Half a list of names would mislead.
  while (names.length > MAX_REPLY_LENGTH) {
    const shorter = names.replace(/(?<!^\{\w+):\[?\{[^{}]*\}\]?/g, (it) =>
      it.endsWith("]") ? "[]" : "",
    );
    if (shorter === names) return undefined;
    names = shorter;
  }
  return names.endsWith("…") ? undefined : names;
}
