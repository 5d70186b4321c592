import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isObject, type JsonObject } from "../../base/json.js";
import { throwOnErrors } from "../diagnostics/diagnostic.js";
import { isUrl, parseUrl, publicUrl } from "../input/url.js";
import type { OpenApiDocument } from "./document.js";
import { refuseDocument } from "./identify.js";
import { ObjectIndex } from "./object-index.js";
import { ensureObject } from "./objects.js";
import type { Overlay } from "./overlay/read.js";
import type { ParsedFile } from "./parse.js";
import { replaceDangling } from "./refs/dangling.js";
import { inlineRefs, type Linked, linkRefs } from "./refs/link.js";
import { Loader } from "./refs/loader.js";
import { Resolver } from "./refs/resolver.js";
import { markBinaries, repairSchemas } from "./repair/schemas.js";
import { completeDocument, dropForeignExtensions, gatherOperations } from "./repair/document.js";
import { repairPaths } from "./repair/paths.js";
import { SourceMap, type ReadOptions, type Source } from "./source.js";
import { upgradeParameters } from "./upgrade/request.js";
import { upgradeSwagger } from "./upgrade/swagger2.js";
import { lowerOpenApi32, normaliseVersion } from "./upgrade/version.js";

interface Origin {
  kind: Source["kind"];
  /** The URL, or the path from `cwd`, against which a `$ref` to another file resolves. */
  location: string;
  /** Applied before any upgrade or repair, since their authors look at the spec as it is written. */
  overlays?: readonly Overlay[] | undefined;
}

export function isSpec(value: unknown): value is JsonObject {
  return isObject(value) && /^(string|number)$/.test(typeof (value.openapi ?? value.swagger));
}

/** Bundles, upgrades and repairs a parsed spec. It works on `parsed.value` in place. */
export async function assembleSource(
  parsed: ParsedFile,
  origin: Origin,
  options: ReadOptions,
): Promise<Source> {
  const remote = isUrl(origin.location);
  const name = remote ? publicUrl(origin.location) : origin.location;
  const files = remote ? [] : [resolve(options.cwd, name)];
  const address = files[0]
    ? pathToFileURL(files[0]).href
    : parseUrl(origin.location).href.replace(/#.*/, "");
  const document = parsed.value;
  if (!isSpec(document)) refuseDocument(document, name);

  const sourceMap = new SourceMap(parsed);
  const loader = new Loader(address, name, options);
  const version = normaliseVersion(document, sourceMap.locate);
  const legacy = version === "2.0" || version === "3.0";

  let beforeOverlays: Source["beforeOverlays"];
  if (origin.overlays?.length) {
    await joinFiles(document, address, loader, sourceMap);
    beforeOverlays = { document: structuredClone(document), isAsWritten: true };
    const { applyOverlays } = await import("./overlay/apply.js");
    sourceMap.diagnostics.push(...(await applyOverlays(document, address, origin.overlays)));
  }

  // The index is built again after a stage that reshapes the document.
  let index = await resolveRefs(document, address, loader, sourceMap);
  gatherOperations(document, sourceMap);
  if (version === "2.0") upgradeSwagger(document, address, sourceMap);
  if (version === "3.2") lowerOpenApi32(document, index, sourceMap);
  const reshaped = upgradeParameters(document, index, version === "2.0", sourceMap);
  if (reshaped || version === "3.2") index = new ObjectIndex(document, sourceMap);

  dropForeignExtensions(index);
  repairSchemas(index, legacy, sourceMap);
  markBinaries(document, index, !legacy && origin.kind !== "java");
  completeDocument(document, index);
  repairPaths(document, sourceMap);

  const { openapi: _, info, ...rest } = document;
  return {
    kind: origin.kind,
    document: { openapi: "3.1.0", info, ...rest } as OpenApiDocument,
    beforeOverlays,
    url: remote ? name : undefined,
    files: [...files, ...loader.files.sort()],
    diagnostics: sourceMap.diagnostics,
    locate: sourceMap.locate,
  };
}

/** Leaves only refs of the form `#/components/<section>/<name>`, all of which resolve. */
async function resolveRefs(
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
async function joinFiles(
  document: JsonObject,
  address: string,
  loader: Loader,
  sourceMap: SourceMap,
): Promise<ObjectIndex> {
  const index = new ObjectIndex(document, sourceMap);
  if (!pinLocalRefs(document, index, address)) return index;
  const { bundle } = await import("./refs/bundle.js");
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
