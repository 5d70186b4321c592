import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { isObject, type JsonObject } from "../text/json.js";
import { refuseDocument } from "./identify.js";
import type { ParsedFile } from "./parse.js";
import { Loader } from "./refs/loader.js";
import { resolveRefs } from "./refs/resolve.js";
import { markBinaries } from "./repair/binary.js";
import { completeDocument, gatherOperations } from "./repair/document.js";
import { repairPaths } from "./repair/paths.js";
import { repairSchemas } from "./repair/schemas.js";
import type { OpenApiDocument, ReadOptions, Source } from "./source.js";
import { Survey } from "./object-index.js";
import { Trail } from "./source-map.js";
import { lowerOpenApi32 } from "./upgrade/openapi32.js";
import { upgradeParameters } from "./upgrade/request.js";
import { settleVersion } from "./upgrade/version.js";
import { isUrl, parseUrl, publicUrl } from "../text/url.js";

export interface Origin {
  kind: Source["kind"];
  /** The URL, or the path from `cwd`, against which a `$ref` to another file resolves. */
  location: string;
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

  const trail = new Trail(parsed);
  const loader = new Loader(address, name, options);
  const version = settleVersion(document, trail.locate);
  const legacy = version === "2.0" || version === "3.0";

  // A survey goes stale when a stage reshapes the document. A sound 3.0 or 3.1 spec needs just one.
  let survey = await resolveRefs(document, address, loader, trail);
  gatherOperations(document, trail);
  if (version === "2.0") {
    const { upgradeSwagger } = await import("./upgrade/swagger2.js");
    await upgradeSwagger(document, address, trail);
  }
  if (version === "3.2") lowerOpenApi32(document, survey, trail);
  const reshaped = upgradeParameters(document, survey, version === "2.0", trail);
  if (reshaped || version === "3.2") survey = new Survey(document, trail);

  repairSchemas(survey, legacy, trail);
  markBinaries(document, survey, !legacy && origin.kind !== "java");
  completeDocument(document, survey);
  repairPaths(document, trail);

  const { openapi: _, info, ...rest } = document;
  return {
    kind: origin.kind,
    document: { openapi: "3.1.0", info, ...rest } as OpenApiDocument,
    url: remote ? name : undefined,
    files: [...files, ...loader.files.sort()],
    diagnostics: trail.diagnostics,
    locate: trail.locate,
  };
}
