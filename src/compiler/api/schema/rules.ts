import { defined, pointerTo } from "../../../base/json.js";
import { objectOf } from "./containers.js";
import { type Lowering, numberOf, type Site } from "./lowering.js";
import type { Rule, Schema } from "./schema.js";

const DEPENDENT_KEYWORDS = ["dependentRequired", "dependentSchemas", "dependencies"];
const KEYWORDS = new Set([
  "not",
  "if",
  "contains",
  "propertyNames",
  "$dynamicRef",
  ...DEPENDENT_KEYWORDS,
]);

/** The keywords that test a value rather than describe it. */
export function lowerRules({ node, pointer }: Site, context: Lowering): Rule[] {
  if (!Object.keys(node).some((key) => KEYWORDS.has(key))) return [];
  const lower = (keyword: string): Schema | undefined =>
    node[keyword] === undefined ? undefined : context.lower(node[keyword], `${pointer}/${keyword}`);
  const exactly = (keyword: string, lost = keyword): Schema | undefined => {
    if (node[keyword] === undefined) return undefined;
    const schema = context.lowerExactly(node[keyword], `${pointer}/${keyword}`);
    if (!schema) notEnforced(lost, pointer, context);
    return schema;
  };
  const rules: Rule[] = [];

  const excluded = exactly("not");
  if (excluded) rules.push({ kind: "not", schema: excluded });

  const condition = node.then === undefined && node.else === undefined ? undefined : exactly("if");
  if (condition) {
    rules.push(
      defined({ kind: "if", schema: condition, met: lower("then"), unmet: lower("else") }),
    );
  }

  const max = numberOf(node.maxContains);
  const counted = max === undefined ? undefined : exactly("contains", "maxContains");
  const item = counted ?? lower("contains");
  if (item) {
    const min = numberOf(node.minContains) ?? 1;
    rules.push(defined({ kind: "contains", schema: item, min, max: counted && max }));
  }

  const names = lower("propertyNames");
  if (names) rules.push({ kind: "propertyNames", schema: names });

  for (const keyword of DEPENDENT_KEYWORDS) {
    if (node[keyword] === undefined) continue;
    for (const [name, value] of Object.entries(objectOf(node[keyword]))) {
      const child = Array.isArray(value) ? { type: "object", required: value } : value;
      const schema = context.lower(child, pointerTo(pointer, keyword, name));
      rules.push({ kind: "dependent", name, schema });
    }
  }
  if (node.$dynamicRef !== undefined) notEnforced("$dynamicRef", pointer, context);
  return rules;
}

export function notEnforced(keyword: string, pointer: string, context: Lowering): void {
  context.loosen(pointer, {
    code: "keyword-not-enforced",
    message: `${keyword} cannot be checked exactly here, so some values that break it are sent.`,
    fix: "Nothing, if the service checks it.",
  });
}
