import { throwOnErrors } from "../../diagnostics/diagnostic.js";
import { isObject, type JsonObject } from "../../text/json.js";
import { ensureObject } from "../objects.js";
import { Survey } from "../object-index.js";
import type { Trail } from "../source-map.js";
import { loosenDangling } from "./dangling.js";
import { inlineRefs } from "./inline.js";
import { type Linked, linkRefs } from "./link.js";
import type { Loader } from "./loader.js";
import { Resolver } from "./resolver.js";

/** Leaves only refs of the form `#/components/<section>/<name>`, all of which resolve. */
export async function resolveRefs(
  document: JsonObject,
  address: string,
  loader: Loader,
  trail: Trail,
): Promise<Survey> {
  let survey = new Survey(document, trail);
  if (pinLocalRefs(document, survey, address)) {
    const { bundle } = await import("./bundle.js");
    await bundle(document, address, loader, trail);
    survey = new Survey(document, trail);
  }
  if (moveDefinitions(document, trail)) survey = new Survey(document, trail);
  survey = inlineRefs(document, survey, address, trail);

  const link = (): Linked =>
    linkRefs(document, survey, new Resolver(document, survey, address), trail);
  let linked = link();
  if (linked.reshaped) {
    // What dangles must be found again in its new place.
    trail.endStage();
    survey = new Survey(document, trail);
    linked = link();
  }
  if (linked.dangling.length === 0) return survey;
  loosenDangling(survey, linked.dangling, new Resolver(document, survey, address), loader, trail);
  throwOnErrors(trail.diagnostics);
  return new Survey(document, trail);
}

/**
 * Turns each `$ref` that only looks external, such as one to an `$id`, into a pointer, so that the
 * bundler does not go looking for it. Returns whether any does leave the file.
 */
function pinLocalRefs(document: JsonObject, survey: Survey, address: string): boolean {
  const outward = survey.refs.filter(({ node }) => !String(node.$ref).startsWith("#"));
  if (outward.length === 0) return false;
  const resolver = new Resolver(document, survey, address);
  let leaves = false;
  for (const site of outward) {
    const pointer = resolver.resolve(String(site.node.$ref), site);
    if (pointer === undefined) leaves = true;
    else site.node.$ref = `#${pointer}`;
  }
  return leaves;
}

function moveDefinitions(document: JsonObject, trail: Trail): boolean {
  if (!("swagger" in document) || !isObject(document.definitions)) return false;
  const components = ensureObject(document, "components");
  components.schemas = { ...ensureObject(components, "schemas"), ...document.definitions };
  delete document.definitions;
  trail.moved("/definitions", "/components/schemas");
  trail.endStage();
  return true;
}
