import { conforms } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { clip, oneLine } from "../../../base/line.js";

const MOST_EXAMPLES = 2;
const LONGEST_EXAMPLE = 120;
const LONGEST_LABEL = 60;

/** What the model is told about a schema: its description, and what its values stand for. */
export function describe(schema: Schema): string | undefined {
  // An ASCII title usually repeats the schema's name, but a Chinese one describes it.
  const title = /[^ -~]/.test(schema.title ?? "") ? schema.title : undefined;
  const text = schema.description ?? title;
  if (schema.kind === "ref" && schema.tag) {
    return [text, `With ${schema.tag.property} "${schema.tag.value}".`].filter(Boolean).join(" ");
  }
  if (schema.kind !== "enum" || !schema.labels) return text;
  const meanings = schema.values.flatMap((value) => {
    const label = schema.labels?.get(value);
    const addsNothing = !label || label.toLowerCase() === String(value).toLowerCase();
    return addsNothing ? [] : [`${JSON.stringify(value)}: ${clip(oneLine(label), LONGEST_LABEL)}`];
  });
  return [text, meanings.join("; ")].filter(Boolean).join(" ") || undefined;
}

/** A few short, valid examples. An enum gets none, since it lists its values. */
export function shownExamples(schema: Schema, named: NamedSchemas): unknown[] | undefined {
  if (!schema.examples || schema.kind === "enum" || schema.kind === "boolean") return undefined;
  const examples = schema.examples.filter(
    (example) =>
      example !== null &&
      JSON.stringify(example).length <= LONGEST_EXAMPLE &&
      conforms(schema, example, named),
  );
  return examples.length > 0 ? examples.slice(0, MOST_EXAMPLES) : undefined;
}
