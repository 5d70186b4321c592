import { isObject, type JsonObject, pointerKeys, pointerTo, valueAt } from "../../text/json.js";
import { type Kind, roleAt, SECTIONS } from "../fields.js";
import { ensureObject, entriesOf, freeKey, replaceContents, setOwn } from "../objects.js";
import { isRef, type Site, type Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";
import { isInlined } from "./inline.js";
import type { Resolver } from "./resolver.js";

const COMPONENT = /^\/components\/([^/]+)\/[^/]*$/;
/** Keys that say where a schema stands rather than what it is. */
const STRUCTURAL =
  /^(\d+|paths|properties|items|schema|content|allOf|anyOf|oneOf|responses|parameters|.*\/.*)$/;

interface Hoist {
  site: Site & { kind: Kind; parent: Site };
  name: string;
  from: string;
  to: string;
}

export interface Linked {
  dangling: Site[];
  /** Whether the document changed shape, so that it needs a new survey. */
  reshaped: boolean;
}

/**
 * Makes every `$ref` read `#/components/<section>/<name>`, by moving any other target there. No
 * later repair can then break a `$ref` by reshaping the place that it pointed into.
 */
export function linkRefs(
  document: JsonObject,
  survey: Survey,
  resolver: Resolver,
  trail: Trail,
): Linked {
  const hoists = new Map<string, Hoist>();
  const taken: JsonObject = {};
  const dangling: Site[] = [];
  let wrapped = false;

  const componentFor = (pointer: string, kind: Kind): string | undefined => {
    const section = SECTIONS[kind] ?? "";
    if (COMPONENT.exec(pointer)?.[1] === section) return pointer;
    if ((roleAt(pointer) ?? kind) !== kind) return undefined;
    const known = hoists.get(pointer);
    if (known) return known.site.kind === kind ? known.to : undefined;
    const { node, key, parent } = siteAt(document, pointer);
    if (!parent || !(isObject(node) || (kind === "schema" && typeof node === "boolean")))
      return undefined;

    taken[section] ??= {
      ...(valueAt(document, `/components/${section}`) as JsonObject | undefined),
    };
    const names = ensureObject(taken, section);
    const name = freeKey(names, nameOf(pointer));
    setOwn(names, name, true);
    const site = { node, key, parent, kind };
    const to = pointerTo("/components", section, name);
    hoists.set(pointer, { site, name, from: pointer, to });
    if (isObject(node)) survey.add(site);
    return to;
  };

  const linked = new Set<JsonObject>();
  // The list grows as hoisted targets are walked.
  for (const site of survey.refs) {
    if (linked.has(site.node)) continue;
    linked.add(site.node);
    const target = isInlined(site, "swagger" in document)
      ? undefined
      : resolver.resolve(String(site.node.$ref), site);
    const meant = target && site.kind === "schema" ? schemaWithin(document, target) : target;
    const component =
      meant === undefined || !site.kind ? undefined : componentFor(meant, site.kind);
    if (component !== undefined) site.node.$ref = `#${component}`;
    else if (target !== undefined && wrapSchemaRef(site, target)) wrapped = true;
    else dangling.push(site);
  }
  for (const site of survey.all("schema")) {
    for (const [value, ref] of entriesOf(mappingOf(site.node))) {
      const target =
        typeof ref === "string" && ref.includes("#") ? resolver.resolve(ref, site) : undefined;
      const component = target && (COMPONENT.test(target) ? target : hoists.get(target)?.to);
      if (component) setOwn(mappingOf(site.node) ?? {}, value, `#${component}`);
    }
  }

  for (const { site, name, from, to } of hoists.values()) {
    setOwn(
      ensureObject(ensureObject(document, "components"), SECTIONS[site.kind] ?? ""),
      name,
      site.node,
    );
    setOwn(site.parent.node, String(site.key), { $ref: `#${to}` });
    trail.moved(from, to);
  }
  dangling.push(...selfReferences(document, survey.refs, dangling));
  return { dangling, reshaped: wrapped || hoists.size > 0 };
}

function mappingOf({ discriminator }: JsonObject): JsonObject | undefined {
  return isObject(discriminator) && isObject(discriminator.mapping)
    ? discriminator.mapping
    : undefined;
}

function siteAt(document: JsonObject, pointer: string): Site {
  let site: Site = { node: document, key: "" };
  for (const key of pointerKeys(pointer))
    site = { node: site.node[key] as JsonObject, key, parent: site };
  return site;
}

/** `/components/schemas/Pet/properties/tag` is named `Pet_tag`. */
function nameOf(pointer: string): string {
  const keys = pointerKeys(pointer.replace(/^\/components\/[^/]+/, ""));
  const telling = keys.filter((key) => !STRUCTURAL.test(key));
  const defined = /^(\$defs|definitions)$/.test(keys.at(-2) ?? "");
  return (defined ? keys.at(-1) : telling.slice(-2).join("_")) || "Shared";
}

/** A schema that refers to a parameter, a body or a response means the one schema that it holds. */
function schemaWithin(document: JsonObject, target: string): string {
  if (COMPONENT.exec(target)?.[1] === "schemas") return target;
  if (!/^(parameter|header|requestBody|response)$/.test(roleAt(target) ?? "")) return target;
  const types = entriesOf(valueAt(document, `${target}/content`)).map(([type]) => type);
  const type = types.length === 1 ? types[0] : types.find((each) => each.includes("json"));
  const inner = `${type === undefined ? target : pointerTo(target, "content", type)}/schema`;
  return isObject(valueAt(document, inner)) ? inner : target;
}

/** A body or a response that refers straight to a schema means JSON of that schema. */
function wrapSchemaRef(site: Site, target: string): boolean {
  if (site.kind !== "requestBody" && site.kind !== "response") return false;
  if (COMPONENT.exec(target)?.[1] !== "schemas") return false;
  const { $ref: _, ...siblings } = site.node;
  replaceContents(site.node, {
    ...siblings,
    content: { "application/json": { schema: { $ref: `#${target}` } } },
  });
  return true;
}

/** One `$ref` from each ring of components that are nothing but refs to each other. */
function selfReferences(document: JsonObject, refs: Site[], dangling: Site[]): Site[] {
  const settled = new Set<unknown>(dangling.map((site) => site.node));
  const rings = new Set<unknown>();
  const components = entriesOf(document.components).flatMap(([, section]) => entriesOf(section));
  for (const [, component] of components) {
    const chain = new Set<unknown>();
    let node = component;
    while (isRef(node) && !settled.has(node)) {
      settled.add(node);
      chain.add(node);
      node = valueAt(document, node.$ref.slice(1));
    }
    if (chain.has(node)) rings.add(node);
  }
  return refs.filter((site) => rings.delete(site.node));
}
