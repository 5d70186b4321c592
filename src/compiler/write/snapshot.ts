import { resolve } from "node:path";
import { isInside } from "../../base/inside.js";
import { fail } from "../diagnostics/diagnostic.js";
import { assembleSource, isSpec } from "../openapi/assemble.js";
import { overlaid } from "../sources/read.js";
import type { OpenApiDocument } from "../openapi/document.js";
import type { ReadOptions, Source } from "../openapi/source.js";
import { isObject } from "../../base/json.js";
import { canonicalDocument } from "./canonical.js";
import { ORIGIN, restoreSkipped } from "./pruned-snapshot.js";

/** The text of `openapi.snapshot.json`, if any of the source lies outside the project. */
export function snapshotFile(root: string, source: Source): string | undefined {
  const isLocal = source.kind === "file" || source.kind === "java";
  const isOurs = isLocal && source.files.every((file) => isInside(resolve(root), file));
  return isOurs ? undefined : printSnapshot(source);
}

export function printSnapshot(source: Source): string {
  const { beforeOverlays } = source;
  const origin = {
    baseUrl: withoutSecrets(source.baseUrl),
    url: withoutSecrets(source.url),
    asWritten: beforeOverlays?.isAsWritten || undefined,
  };
  // An overlay may refer to any part, so nothing is left out for it.
  const content = beforeOverlays?.document ?? canonicalDocument(source.document);
  const document = { ...content, [ORIGIN]: origin };
  return `${JSON.stringify(document, undefined, "\t")}\n`;
}

/** Whether two snapshots differ at most in the address that they were fetched from. */
export function isSameDocument(a: string, b: string): boolean {
  const document = (text: string): string =>
    text.replaceAll("\r\n", "\n").replace(new RegExp(`\n\t"${ORIGIN}": \\{[^]*?\\}\n\\}\n$`), "");
  return a === b || document(a) === document(b);
}

/** The source as it was when the snapshot was taken, with today's overlays applied. */
export async function readSnapshot(
  text: string,
  file: string,
  options: ReadOptions,
): Promise<Source> {
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch {
    // Reported below.
  }
  if (!isSpec(data) || !isObject(data[ORIGIN])) {
    fail({
      code: "bad-snapshot",
      message: `${file} is not a snapshot that mcpkiln wrote.`,
      fix: "Restore it from version control, or run with --force and without --offline.",
      location: { file },
    });
  }
  const { [ORIGIN]: origin, ...document } = data;
  restoreSkipped(document);
  const { baseUrl, url, asWritten } = origin as Record<string, unknown>;
  const source: Source = {
    kind: "file",
    document: document as OpenApiDocument,
    baseUrl: typeof baseUrl === "string" ? baseUrl : undefined,
    url: typeof url === "string" ? url : undefined,
    files: [],
    diagnostics: [],
    locate: (pointer) => ({ file, pointer }),
  };
  if (asWritten !== true) return overlaid(source, options);
  const assembled = await assembleSource(
    { value: document, diagnostics: [], locate: source.locate },
    { kind: "file", location: source.url ?? file, overlays: options.overlays },
    options,
  );
  return { ...assembled, baseUrl: source.baseUrl };
}

function withoutSecrets(address: string | undefined): string | undefined {
  return address?.replace(/^(\w+:\/\/)[^/]*@/, "$1").replace(/[?#].*/, "");
}
