import { resolve } from "node:path";
import { isObject, type JsonObject } from "../text/json.js";
import { refuseDocument } from "./identify.js";
import { ensureObject } from "./objects.js";
import type { ParsedFile } from "./parse.js";
import type { OpenApiDocument, ReadOptions, Source } from "./source.js";
import { isUrl, publicUrl } from "./url.js";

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
  const document = parsed.value;
  if (!isSpec(document)) refuseDocument(document, name);
  ensureObject(document, "info");
  ensureObject(document, "paths");
  return {
    kind: origin.kind,
    document: document as OpenApiDocument,
    url: remote ? name : undefined,
    files: remote ? [] : [resolve(options.cwd, name)],
    diagnostics: parsed.diagnostics,
    locate: (pointer) => ({ ...parsed.locate(pointer), pointer }),
  };
}
