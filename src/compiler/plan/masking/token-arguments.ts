import type { JsonSchema } from "../../../contract/catalog.js";
import { NameRules } from "../../../wire/field-names.js";
import { isFields } from "../../../base/fields.js";
import type { Redaction } from "../../../contract/redaction.js";

const NOTE = "Takes the value, or its mtk_ token from an earlier result.";

/** Gives a function that notes in a listed schema where a token is taken, since its pattern and lengths say otherwise. */
export function notingTokens(redact: Redaction | undefined): (schema: JsonSchema) => JsonSchema {
  const names = new NameRules(redact?.everywhere ?? [], { described: redact?.described });
  const rules = names.rules.filter(({ style }) => style === "token");

  function note(schema: JsonSchema, name?: string): JsonSchema {
    const { type, properties, items, description } = schema;
    if (isFields(items)) return { ...schema, items: note(items, name) };
    if (isFields(properties)) {
      const entries = Object.entries(properties).map(([key, each]) => [
        key,
        isFields(each) ? note(each, key) : each,
      ]);
      return { ...schema, properties: Object.fromEntries(entries) };
    }
    if (
      name === undefined ||
      ![type].flat().includes("string") ||
      !rules.some((rule) => names.covers(rule, name))
    )
      return schema;
    return {
      ...schema,
      description:
        typeof description === "string" ? `${description.replace(/[.。]$/, "")}. ${NOTE}` : NOTE,
    };
  }
  return (schema) => (rules.length > 0 ? note(schema) : schema);
}
