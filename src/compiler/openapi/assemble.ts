import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isObject, type JsonObject } from "../../base/json.js";
import { throwOnErrors } from "../diagnostics/diagnostic.js";
import { isUrl, parseUrl, publicUrl } from "../input/url.js";
import type { OpenApiDocument } from "./document.js";
import { refuseDocument } from "./identify.js";
import { ObjectIndex, reindex, type SpecDraft } from "./object-index.js";
import { ensureObject } from "./objects.js";
import type { Overlay } from "./overlay/read.js";
import type { ParsedFile } from "./parse.js";
import { replaceDangling } from "./refs/dangling.js";
import { inlineRefs, linkRefs } from "./refs/link.js";
import { Loader } from "./refs/loader.js";
import { Resolver } from "./refs/resolver.js";
import { completeDocument, dropForeignExtensions, gatherOperations } from "./repair/document.js";
import { repairPaths } from "./repair/paths.js";
import { markBinaries, repairSchemas } from "./repair/schemas.js";
import { type ReadOptions, type Source, SourceMap } from "./source.js";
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

  const draft = { document, address, sourceMap, index: new ObjectIndex(document, sourceMap) };

  let beforeOverlays: Source["beforeOverlays"];
  if (origin.overlays?.length) {
    await joinFiles(draft, loader);
    beforeOverlays = { document: structuredClone(document), isAsWritten: true };
    const { applyOverlays } = await import("./overlay/apply.js");
    sourceMap.diagnostics.push(...(await applyOverlays(document, address, origin.overlays)));
    reindex(draft);
  }

  await resolveRefs(draft, loader);
  gatherOperations(draft);
  if (version === "2.0") upgradeSwagger(draft);
  if (version === "3.2") lowerOpenApi32(draft);
  const reshaped = upgradeParameters(draft, version === "2.0");
  if (reshaped || version === "3.2") reindex(draft);

  dropForeignExtensions(draft);
  repairSchemas(draft, legacy);
  markBinaries(draft, !legacy && origin.kind !== "java");
  completeDocument(draft);
  repairPaths(draft);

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
async function resolveRefs(draft: SpecDraft, loader: Loader): Promise<void> {
  await joinFiles(draft, loader);
  if (moveDefinitions(draft)) reindex(draft);
  inlineRefs(draft);

  let linked = linkRefs(draft);
  if (linked.reshaped) {
    // Dangling refs may have moved, so they are looked up again.
    draft.sourceMap.endStage();
    reindex(draft);
    linked = linkRefs(draft);
  }
  if (linked.dangling.length === 0) return;
  replaceDangling(draft, linked.dangling, loader);
  throwOnErrors(draft.sourceMap.diagnostics);
  reindex(draft);
}

/** Brings in what the spec's other files hold, if it has any. */
async function joinFiles(draft: SpecDraft, loader: Loader): Promise<void> {
  if (!pinLocalRefs(draft)) return;
  const { bundle } = await import("./refs/bundle.js");
  await bundle(draft, loader);
  reindex(draft);
}

/**
 * Turns each `$ref` that only looks external, such as one to an `$id`, into a pointer, so that the
 * bundler does not go looking for it. Returns whether any does leave the file.
 */
function pinLocalRefs(draft: SpecDraft): boolean {
  const outward = draft.index.refs.filter(({ node }) => !String(node.$ref).startsWith("#"));
  if (outward.length === 0) return false;
  const resolver = new Resolver(draft);
  let leaves = false;
  for (const position of outward) {
    const pointer = resolver.resolve(String(position.node.$ref), position);
    if (pointer === undefined) leaves = true;
    else position.node.$ref = `#${pointer}`;
  }
  return leaves;
}

function moveDefinitions({ document, sourceMap }: SpecDraft): boolean {
  if (!("swagger" in document) || !isObject(document.definitions)) return false;
  const components = ensureObject(document, "components");
  components.schemas = { ...ensureObject(components, "schemas"), ...document.definitions };
  delete document.definitions;
  sourceMap.moved("/definitions", "/components/schemas");
  sourceMap.endStage();
  return true;
}
