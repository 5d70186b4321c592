import type { JsonSchema } from "../../contract/catalog.js";
import { ToolError } from "../../base/errors.js";
import { checkArguments } from "../schema/check.js";
import { written } from "../schema/written.js";
import type { CallState } from "./call.js";

const MAX_ATTEMPTS = 3;
const KEYWORDS =
  /^(?:type|title|description|default|enum|enumNames|oneOf|items|m(?:in|ax)(?:imum|Length|Items))$/;
const FORMATS = /^(?:email|uri|date|date-time)$/;

/** Shows a handler's form, again if the answers break its rules. Undefined when the user declines. */
export async function askUser(
  call: CallState,
  message: string,
  form: object,
  key: string,
): Promise<unknown> {
  const { fill, masking, capability } = call;
  if (!fill) {
    throw new ToolError(
      "CONFIRMATION_REQUIRED",
      `${capability} has a question for the user, and this client cannot show forms.`,
      {
        hint: "Tell the user. It works in a host that supports elicitation.",
      },
    );
  }
  const { zod, jsonSchema } = await written(form);
  const schema = flatSchema(jsonSchema("input"));
  let fault = "";
  for (let attempt = 1; ; attempt++) {
    const shown = masking.masker("message").mask(message) + fault;
    const { action, content = {} } = await fill({ key, message: shown, schema });
    if (action !== "accept") return undefined;
    masking.observe(content);
    try {
      return checkArguments(zod, content, { defaults: true });
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      if (attempt === MAX_ATTEMPTS)
        throw new ToolError("DECLINED", `The user's answers were not valid. ${error.message}`);
      fault = `\n\n${masking.masker("message").maskValues(error.message)}`;
    }
  }
}

/** A form has only plain fields and lists of choices, with a few keywords. Zod checks the rest. */
function flatSchema({ properties = {}, required }: JsonSchema): JsonSchema {
  const fields = Object.entries(properties as Record<string, JsonSchema>).map(([name, field]) => {
    const own = { ...field, ...choicesOf(field, "oneOf") };
    const items = own.type === "array" ? (own.items as JsonSchema) : undefined;
    const isPlain = /^(?:string|number|integer|boolean)$/.test(String(own.type));
    if (!isPlain && !items?.enum && !items?.anyOf)
      throw new TypeError(
        `The form's field ${name} must be text, a number, a boolean or a choice.`,
      );
    const kept = Object.entries(own).filter(
      ([keyword, value]) =>
        KEYWORDS.test(keyword) || (keyword === "format" && FORMATS.test(String(value))),
    );
    const titled = items?.anyOf ? { items: { anyOf: choicesOf(items, "anyOf").anyOf } } : {};
    return [name, { ...Object.fromEntries(kept), ...titled }] as const;
  });
  return { type: "object", properties: Object.fromEntries(fields), required };
}

/** A union of literals is a choice, and a literal's title is its label. */
function choicesOf({ anyOf }: JsonSchema, keyword: "oneOf" | "anyOf"): JsonSchema {
  const members = (anyOf ?? []) as JsonSchema[];
  if (members.length === 0 || !members.every((each) => typeof each.const === "string")) return {};
  const choices = members.map((each) => ({ const: each.const, title: each.title ?? each.const }));
  return { type: "string", [keyword]: choices };
}
