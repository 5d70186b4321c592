import { freeName } from "../../../base/case.js";
import {
  entriesOf,
  isObject,
  type JsonObject,
  pointerKeys,
  pointerTo,
  setOwn,
  valueAtPointer,
} from "../../../base/json.js";
import { COMPONENT_SECTIONS, type ObjectKind, roleAt } from "../fields.js";
import { MAX_EXPANSION_BYTES, refuseSpec } from "../limits.js";
import { reindex, type SpecDraft } from "../object-index.js";
import { ensureObject, replaceContents } from "../objects.js";
import { isRef, pointerOf, type Position } from "../walk.js";
import { Resolver } from "./resolver.js";

const COMPONENT = /^\/components\/([^/]+)\/[^/]*$/;
/** Keys of a pointer that would add nothing to a component's name. */
const STRUCTURAL =
  /^(\d+|paths|properties|items|schema|content|allOf|anyOf|oneOf|responses|parameters|.*\/.*)$/;

interface Hoist {
  position: Position & { kind: ObjectKind; parent: Position };
  name: string;
  from: string;
  to: string;
}

interface Linked {
  dangling: Position[];
  /** Whether the document changed shape, so that it must be indexed again. */
  reshaped: boolean;
}

/**
 * Makes every `$ref` read `#/components/<section>/<name>`, by moving any other target there. No
 * later repair can then break a `$ref` by reshaping the place that it pointed into.
 */
export function linkRefs(draft: SpecDraft): Linked {
  const { document, index, sourceMap } = draft;
  const resolver = new Resolver(draft);
  const hoists = new Map<string, Hoist>();

  const taken = new Set<string>();
  const dangling: Position[] = [];
  let wrapped = false;

  const componentFor = (pointer: string, kind: ObjectKind): string | undefined => {
    const section = COMPONENT_SECTIONS[kind] ?? "";
    if (COMPONENT.exec(pointer)?.[1] === section) return pointer;
    if ((roleAt(pointer) ?? kind) !== kind) return undefined;
    const known = hoists.get(pointer);
    if (known) return known.position.kind === kind ? known.to : undefined;
    const { node, key, parent } = positionAt(document, pointer);
    if (!parent || !(isObject(node) || (kind === "schema" && typeof node === "boolean")))
      return undefined;

    const placeOf = (name: string): string => pointerTo("/components", section, name);
    const name = freeName(
      nameOf(pointer),
      (each) => taken.has(placeOf(each)) || valueAtPointer(document, placeOf(each)) !== undefined,
    );
    const position = { node, key, parent, kind };
    const to = placeOf(name);
    taken.add(to);
    hoists.set(pointer, { position, name, from: pointer, to });
    if (isObject(node)) index.add(position);
    return to;
  };

  const linked = new Set<JsonObject>();
  // The list grows as hoisted targets are walked.
  for (const position of index.refs) {
    if (linked.has(position.node)) continue;
    linked.add(position.node);
    const target = isInlined(position, "swagger" in document)
      ? undefined
      : resolver.resolve(String(position.node.$ref), position);
    const meant = target && position.kind === "schema" ? schemaWithin(document, target) : target;
    const component =
      meant === undefined || !position.kind ? undefined : componentFor(meant, position.kind);
    if (component !== undefined) position.node.$ref = `#${component}`;
    else if (target !== undefined && wrapSchemaRef(position, target)) wrapped = true;
    else dangling.push(position);
  }
  for (const position of index.all("schema")) {
    for (const [value, ref] of entriesOf(mappingOf(position.node))) {
      const target =
        typeof ref === "string" && ref.includes("#") ? resolver.resolve(ref, position) : undefined;
      const component = target && (COMPONENT.test(target) ? target : hoists.get(target)?.to);
      if (component) setOwn(mappingOf(position.node) ?? {}, value, `#${component}`);
    }
  }

  for (const { position, name, from, to } of hoists.values()) {
    const components = ensureObject(document, "components");
    setOwn(ensureObject(components, COMPONENT_SECTIONS[position.kind] ?? ""), name, position.node);
    setOwn(position.parent.node, String(position.key), { $ref: `#${to}` });
    sourceMap.moved(from, to);
  }
  dangling.push(...selfReferences(document, index.refs, dangling));
  return { dangling, reshaped: wrapped || hoists.size > 0 };
}

function mappingOf({ discriminator }: JsonObject): JsonObject | undefined {
  return isObject(discriminator) && isObject(discriminator.mapping)
    ? discriminator.mapping
    : undefined;
}

function positionAt(document: JsonObject, pointer: string): Position {
  let position: Position = { node: document, key: "" };
  for (const key of pointerKeys(pointer))
    position = { node: position.node[key] as JsonObject, key, parent: position };
  return position;
}

/** `/components/schemas/Pet/properties/tag` is named `Pet_tag`. */
function nameOf(pointer: string): string {
  const keys = pointerKeys(pointer.replace(/^\/components\/[^/]+/, ""));
  const meaningful = keys.filter((key) => !STRUCTURAL.test(key));
  const defined = /^(\$defs|definitions)$/.test(keys.at(-2) ?? "");
  return (defined ? keys.at(-1) : meaningful.slice(-2).join("_")) || "Shared";
}

/** A schema that refers to a parameter, a body or a response means the one schema that it holds. */
function schemaWithin(document: JsonObject, target: string): string {
  if (COMPONENT.exec(target)?.[1] === "schemas") return target;
  if (!/^(parameter|header|requestBody|response)$/.test(roleAt(target) ?? "")) return target;
  const types = entriesOf(valueAtPointer(document, `${target}/content`)).map(([type]) => type);
  const type = types.length === 1 ? types[0] : types.find((each) => each.includes("json"));
  const inner = `${type === undefined ? target : pointerTo(target, "content", type)}/schema`;
  return isObject(valueAtPointer(document, inner)) ? inner : target;
}

/** A body or a response that refers straight to a schema means JSON of that schema. */
function wrapSchemaRef(position: Position, target: string): boolean {
  if (position.kind !== "requestBody" && position.kind !== "response") return false;
  if (COMPONENT.exec(target)?.[1] !== "schemas") return false;
  const { $ref: _, ...siblings } = position.node;
  replaceContents(position.node, {
    ...siblings,
    content: { "application/json": { schema: { $ref: `#${target}` } } },
  });
  return true;
}

/** One `$ref` from each cycle of components that are nothing but refs to each other. */
function selfReferences(document: JsonObject, refs: Position[], dangling: Position[]): Position[] {
  const settled = new Set<unknown>(dangling.map((position) => position.node));
  const cycles = new Set<unknown>();
  const components = entriesOf(document.components).flatMap(([, section]) => entriesOf(section));
  for (const [, component] of components) {
    const chain = new Set<unknown>();
    let node = component;
    while (isRef(node) && !settled.has(node)) {
      settled.add(node);
      chain.add(node);
      node = valueAtPointer(document, node.$ref.slice(1));
    }
    if (chain.has(node)) cycles.add(node);
  }
  return refs.filter((position) => cycles.delete(position.node));
}

/** A chain longer than this is taken for a cycle, and is then reported as dangling. */
const MAX_ROUNDS = 8;

/** Whether a `$ref` here is replaced by its target, because no later stage would look for one. */
function isInlined(position: Position, swagger: boolean): boolean {
  if (position.kind === undefined || COMPONENT_SECTIONS[position.kind] === undefined) return true;
  if (position.kind === "pathItem") return String(position.parent?.key).endsWith("paths");
  return swagger && position.kind !== "schema";
}

/** Copies in the target of each such `$ref`. */
export function inlineRefs(draft: SpecDraft): void {
  const { document, sourceMap } = draft;
  let copiedBytes = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const positions = draft.index.refs.filter((position) =>
      isInlined(position, "swagger" in document),
    );
    if (positions.length === 0) break;
    const resolver = new Resolver(draft);
    const bytesBefore = copiedBytes;
    for (const position of positions) {
      const { $ref, ...siblings } = position.node;
      const from = resolver.resolve(String($ref), position);
      const to = pointerOf(position);
      if (from === undefined || !position.parent || `${to}/`.startsWith(`${from}/`)) continue;
      const role = roleAt(from);
      const isSchema = position.kind === "response" && role === "schema";
      // One item may stand for a list, because indexing wraps it in one.
      const fits = [role, `list of ${role}`].includes(position.kind ?? roleAt(to));
      if (role !== undefined && !fits && !isSchema) continue;
      const text = JSON.stringify(valueAtPointer(document, from) ?? null);
      copiedBytes += text.length;
      if (copiedBytes > MAX_EXPANSION_BYTES) refuseSpec("ref-expansion", sourceMap.locate(to));
      const copy: unknown = JSON.parse(text);

      const merged = isObject(copy) ? { ...copy, ...siblings } : copy;
      const value = isSchema ? { schema: { $ref }, ...siblings } : merged;
      setOwn(position.parent.node, String(position.key), value);
      sourceMap.moved(from, to);
    }
    if (copiedBytes === bytesBefore) break;
    sourceMap.endStage();
    reindex(draft);
  }
}
