import { resolve } from "node:path";
import type { Source } from "../source/source.js";
import { canonicalDocument } from "./canonical.js";
import { isInside } from "./paths.js";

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

function withoutSecrets(address: string | undefined): string | undefined {
  return address?.replace(/^(\w+:\/\/)[^/]*@/, "$1").replace(/[?#].*/, "");
}
