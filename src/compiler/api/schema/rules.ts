import {
  defined,
  pointerTo,
  isObject,
  type JsonObject,
  listOf,
  objectOf,
} from "../../../base/json.js";
import { type SchemaLowering, numberOf, type Site } from "./lowering.js";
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
export function lowerRules({ node, pointer }: Site, context: SchemaLowering): Rule[] {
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

function notEnforced(keyword: string, pointer: string, context: SchemaLowering): void {
  context.loosen(pointer, {
    code: "keyword-not-enforced",
    message: `${keyword} cannot be checked exactly here, so some values that break it are sent.`,
    fix: "Nothing, if the service checks it.",
  });
}

/**
 * `unevaluatedProperties` and `unevaluatedItems`, as schemas to intersect with the rest. A member
 * counts as evaluated if any subschema names it, even one in a branch that the value does not take.
 */
export function lowerUnevaluated(site: Site, context: SchemaLowering): Schema[] {
  const { node, pointer } = site;
  if (node.unevaluatedProperties === undefined && node.unevaluatedItems === undefined) return [];
  const { nodes, isConditional, isComplete } = appliedInPlace(site, context);
  const mentions = (...keywords: string[]): boolean =>
    nodes.some((each) =>
      keywords.some(
        (keyword) =>
          each[keyword] !== undefined && (each !== node || !keyword.startsWith("uneval")),
      ),
    );
  const allOf = (keyword: string): JsonObject =>
    Object.fromEntries(
      nodes.flatMap((each) => Object.keys(objectOf(each[keyword]))).map((key) => [key, true]),
    );

  const equivalents = {
    unevaluatedProperties: !mentions("additionalProperties", "unevaluatedProperties") && {
      properties: allOf("properties"),
      patternProperties: allOf("patternProperties"),
      additionalProperties: node.unevaluatedProperties,
    },
    unevaluatedItems: !mentions("items", "contains", "unevaluatedItems") && {
      prefixItems: Array.from(
        { length: Math.max(...nodes.map((each) => listOf(each.prefixItems).length)) },
        () => true,
      ),
      items: node.unevaluatedItems,
    },
  };
  return Object.entries(equivalents).flatMap(([keyword, equivalent]) => {
    if (node[keyword] === undefined) return [];
    const isPartial = isConditional || !isComplete || (!equivalent && mentions("contains"));
    if (isPartial && node[keyword] !== true) notEnforced(keyword, pointer, context);
    if (!equivalent || !isComplete) return [];
    const schema = context.lower(equivalent, `${pointer}/${keyword}`);
    return schema.kind === "object" && schema.additional === false
      ? { ...schema, isSealed: true }
      : schema;
  });
}

interface Applied {
  nodes: JsonObject[];
  /** Some apply to certain values only. */
  isConditional: boolean;
  /** Every reference among them could be followed. */
  isComplete: boolean;
}

function appliedInPlace(root: Site, context: SchemaLowering): Applied {
  const found = new Map([[root.node, root.pointer]]);
  const applied: Applied = { nodes: [], isConditional: false, isComplete: true };
  for (const [node, pointer] of found) {
    applied.nodes.push(node);
    const add = (child: unknown, at: string, isConditional: boolean): void => {
      if (!isObject(child)) return;
      applied.isConditional ||= isConditional;
      if (!found.has(child)) found.set(child, at);
    };
    for (const keyword of ["allOf", "anyOf", "oneOf", "dependentSchemas"]) {
      for (const [key, child] of Object.entries(node[keyword] ?? {})) {
        add(child, pointerTo(pointer, keyword, key), keyword !== "allOf");
      }
    }
    for (const keyword of ["if", "then", "else"]) add(node[keyword], `${pointer}/${keyword}`, true);
    const target = context.follow(node.$ref);
    if (target) add(target.node, target.pointer, false);
    if (node.$dynamicRef !== undefined || (node.$ref !== undefined && !target))
      applied.isComplete = false;
  }
  return applied;
}
