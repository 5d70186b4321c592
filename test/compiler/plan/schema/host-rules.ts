import { Ajv } from "ajv";
import { isObject, type JsonObject } from "../../../../src/base/json.js";

const draft07 = new Ajv({ strict: false });

const REFUSED_ANYWHERE = ["$schema", "$ref", "$defs", "allOf", "oneOf", "not", "prefixItems"];

/** What any known host would refuse in a tool's input schema. */
export function hostProblems(root: JsonObject): string[] {
  const problems: string[] = [];
  if (root.type !== "object" || root.anyOf) problems.push("the root is not a plain object");
  if (!draft07.validateSchema(root)) problems.push(draft07.errorsText());
  const visit = (node: unknown, at: string): void => {
    if (!isObject(node) || (typeof node.type !== "string" && !node.anyOf)) {
      problems.push(`${at} has no single type`);
      return;
    }
    problems.push(
      ...REFUSED_ANYWHERE.filter((key) => key in node).map((key) => `${at} has ${key}`),
    );
    const properties = (node.properties ?? {}) as JsonObject;
    for (const name of (node.required ?? []) as string[]) {
      if (!Object.hasOwn(properties, name)) problems.push(`${at} requires the unknown ${name}`);
    }
    for (const [name, child] of Object.entries(properties)) visit(child, `${at}.${name}`);
    for (const member of (node.anyOf ?? []) as unknown[]) visit(member, `${at}|`);
    if (node.type === "array") visit(node.items, `${at}[]`);
    if (node.additionalProperties) visit(node.additionalProperties, `${at}.*`);
  };
  visit(root, "");
  return problems;
}
