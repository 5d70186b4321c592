import { resolve } from "node:path";
import { isInside } from "../contract/inside.js";
import { fail } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../openapi/document.js";
import type { Source } from "../openapi/source.js";
import { isObject } from "../text/json.js";
import { canonicalDocument } from "./canonical.js";
import { SNAPSHOT } from "./paths.js";

/** Holds what is known about the source beside its document. */
const ORIGIN = "x-mcpkiln-source";

/** The text of `openapi.snapshot.json`, if any of the source lies outside the project. */
export function snapshotFile(root: string, source: Source): string | undefined {
  const isLocal = source.kind === "file" || source.kind === "java";
  const isOurs = isLocal && source.files.every((file) => isInside(resolve(root), file));
  return isOurs ? undefined : printSnapshot(source);
}

export function printSnapshot(source: Source): string {
  const origin = { baseUrl: withoutSecrets(source.baseUrl), url: withoutSecrets(source.url) };
  const document = { ...canonicalDocument(source.document), [ORIGIN]: origin };
  return `${JSON.stringify(document, undefined, "\t")}\n`;
}

/** Whether two snapshots differ at most in the address that they were fetched from. */
export function isSameDocument(a: string, b: string): boolean {
  const document = (text: string): string =>
    text.replaceAll("\r\n", "\n").replace(new RegExp(`\n\t"${ORIGIN}": \\{[^]*?\\}\n\\}\n$`), "");
  return a === b || document(a) === document(b);
}

/** The source as it was when the snapshot was taken. */
export function parseSnapshot(text: string): Source {
  let data: unknown;
  try {
    data = JSON.parse(text.trimStart());
  } catch {
    // Reported below.
  }
  if (!isObject(data) || !isObject(data.paths) || !isObject(data[ORIGIN])) {
    fail({
      code: "bad-snapshot",
      message: `${SNAPSHOT} is not a snapshot that mcpkiln wrote.`,
      fix: "Restore it from version control, or run with --force and without --offline.",
      location: { file: SNAPSHOT },
    });
  }
  const { [ORIGIN]: origin, ...document } = data;
  const { baseUrl, url } = origin as Record<string, unknown>;
  return {
    kind: "file",
    document: document as OpenApiDocument,
    baseUrl: typeof baseUrl === "string" ? baseUrl : undefined,
    url: typeof url === "string" ? url : undefined,
    files: [],
    diagnostics: [],
    locate: (pointer) => ({ file: SNAPSHOT, pointer }),
  };
}

function withoutSecrets(address: string | undefined): string | undefined {
  return address?.replace(/^(\w+:\/\/)[^/]*@/, "$1").replace(/[?#].*/, "");
}
