import { isObject, type JsonObject, pointerTo } from "../../../base/json.js";
import { objectOf } from "./containers.js";
import { listOf, type Lowering, type Site } from "./lowering.js";
import { notEnforced } from "./rules.js";
import type { Schema } from "./schema.js";

/**
 * `unevaluatedProperties` and `unevaluatedItems`, as schemas to intersect with the rest. A member
 * counts as evaluated if any subschema names it, even one in a branch that the value does not take.
 */
export function lowerUnevaluated(site: Site, context: Lowering): Schema[] {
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

function appliedInPlace(root: Site, context: Lowering): Applied {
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
