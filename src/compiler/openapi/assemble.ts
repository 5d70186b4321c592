import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isObject, type JsonObject } from "../../base/json.js";
import { isUrl, parseUrl, publicUrl } from "../input/url.js";
import { refuseDocument } from "./identify.js";
import { ObjectIndex } from "./object-index.js";
import type { Overlay } from "./overlay/read.js";
import type { ParsedFile } from "./parse.js";
import { Loader } from "./refs/loader.js";
import { joinFiles, resolveRefs } from "./refs/resolve.js";
import { markBinaries } from "./repair/binary.js";
import { completeDocument, dropForeignExtensions, gatherOperations } from "./repair/document.js";
import { repairPaths } from "./repair/paths.js";
import { repairSchemas } from "./repair/schemas.js";
import { SourceMap } from "./source-map.js";
import type { OpenApiDocument } from "./document.js";
import type { ReadOptions, Source } from "./source.js";
import { lowerOpenApi32, normaliseVersion } from "./upgrade/version.js";
import { upgradeParameters } from "./upgrade/request.js";
import { upgradeSwagger } from "./upgrade/swagger2.js";

export interface Origin {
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
