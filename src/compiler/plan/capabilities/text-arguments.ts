import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Property, Schema } from "../../api/schema/schema.js";
import type { TextArgument } from "../../../contract/catalog.js";

/** How a property is offered where values can only be strings: in a URI, or to a prompt. */
export function textArgument(
  { name, schema, required }: Property,
  schemas: NamedSchemas,
): TextArgument {
  const resolved = resolve(schema, schemas);
  const alternatives = alternativesOf(resolved, schemas);
  const items = alternatives.flatMap((each) =>
    each.kind === "array" ? alternativesOf(each.items, schemas) : [],
  );
  const isList = items.length > 0 && !alternatives.some(takesText);
  const forms = isList ? items : alternatives;
  const choices = forms.map(choicesOf);
  return {
    name,
    description: resolved.description,
    required,
    type: conversionFor(forms),
    list: isList || undefined,
    values: choices.includes(undefined) ? undefined : choices.flatMap((each) => each ?? []),
  };
}

function alternativesOf(schema: Schema, schemas: NamedSchemas): Schema[] {
  const resolved = resolve(schema, schemas);
  return resolved.kind === "union"
    ? resolved.members.map((member) => resolve(member, schemas))
    : [resolved];
}

function takesText({ kind }: Schema): boolean {
  return kind === "string" || kind === "any";
}

function choicesOf(schema: Schema): string[] | undefined {
  if (schema.kind === "boolean") return ["true", "false"];
  if (schema.kind !== "enum") return undefined;
  return schema.values.filter((value) => typeof value !== "object").map(String);
}

/** Text that may be valid as a string, such as the code "007" or "12.10", is never converted. */
function conversionFor(forms: Schema[]): TextArgument["type"] {
  const values = forms.flatMap((form) => (form.kind === "enum" ? form.values : []));
  const isLookalike = (value: unknown): boolean =>
    typeof value === "string" && /^(?:-?[\d.]+|true|false)$/i.test(value);
  const keepsDigits = forms.some((form) => form.kind === "number" && form.format === "decimal");
  if (keepsDigits || forms.some(takesText) || values.some(isLookalike)) return undefined;
  const types = (["number", "boolean"] as const).filter(
    (type) =>
      forms.some(({ kind }) => kind === type) || values.some((value) => typeof value === type),
  );
  return types.length > 1 ? "scalar" : types[0];
}
