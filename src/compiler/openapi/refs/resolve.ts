import { throwOnErrors } from "../../diagnostics/diagnostic.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import { ObjectIndex } from "../object-index.js";
import { ensureObject } from "../objects.js";
import type { SourceMap } from "../source-map.js";
import { replaceDangling } from "./dangling.js";
import { inlineRefs, type Linked, linkRefs } from "./link.js";
import type { Loader } from "./loader.js";
import { Resolver } from "./resolver.js";

/** Leaves only refs of the form `#/components/<section>/<name>`, all of which resolve. */
export async function resolveRefs(
  document: JsonObject,
  address: string,
  loader: Loader,
  sourceMap: SourceMap,
): Promise<ObjectIndex> {
  let index = await joinFiles(document, address, loader, sourceMap);
  if (moveDefinitions(document, sourceMap)) index = new ObjectIndex(document, sourceMap);
  index = inlineRefs(document, index, address, sourceMap);

  const link = (): Linked =>
    linkRefs(document, index, new Resolver(document, index, address), sourceMap);
  let linked = link();
  if (linked.reshaped) {
    // Dangling refs may have moved, so they are looked up again.
    sourceMap.endStage();
    index = new ObjectIndex(document, sourceMap);
    linked = link();
  }
  if (linked.dangling.length === 0) return index;
  const resolver = new Resolver(document, index, address);
  replaceDangling(index, linked.dangling, resolver, loader, sourceMap);
  throwOnErrors(sourceMap.diagnostics);
  return new ObjectIndex(document, sourceMap);
}

/** Brings in what the spec's other files hold, if it has any. */
export async function joinFiles(
  document: JsonObject,
  address: string,
  loader: Loader,
  sourceMap: SourceMap,
): Promise<ObjectIndex> {
  const index = new ObjectIndex(document, sourceMap);
  if (!pinLocalRefs(document, index, address)) return index;
  const { bundle } = await import("./bundle.js");
  await bundle(document, address, loader, sourceMap);
  return new ObjectIndex(document, sourceMap);
}

/**
 * Turns each `$ref` that only looks external, such as one to an `$id`, into a pointer, so that the
 * bundler does not go looking for it. Returns whether any does leave the file.
 */
function pinLocalRefs(document: JsonObject, index: ObjectIndex, address: string): boolean {
  const outward = index.refs.filter(({ node }) => !String(node.$ref).startsWith("#"));
  if (outward.length === 0) return false;
  const resolver = new Resolver(document, index, address);
  let leaves = false;
  for (const position of outward) {
    const pointer = resolver.resolve(String(position.node.$ref), position);
    if (pointer === undefined) leaves = true;
    else position.node.$ref = `#${pointer}`;
  }
  return leaves;
}

function moveDefinitions(document: JsonObject, sourceMap: SourceMap): boolean {
  if (!("swagger" in document) || !isObject(document.definitions)) return false;
  const components = ensureObject(document, "components");
  components.schemas = { ...ensureObject(components, "schemas"), ...document.definitions };
  delete document.definitions;
  sourceMap.moved("/definitions", "/components/schemas");
  sourceMap.endStage();
  return true;
}
