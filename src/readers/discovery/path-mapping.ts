import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { operationsOf } from "../../dialects/spring/operations.js";
import { isSpringfox } from "../../dialects/spring/springfox.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { isUnder } from "./places.js";

const PROXY_PREFIX = /^\/(?:dev|stage|prod)-api(?=\/)/;

/**
 * RuoYi has springfox put its front end's proxy prefix before every path, and the service itself
 * does not answer there. Takes it off, in place, unless the spec was found through that proxy.
 */
export function dropPathMapping(
  document: OpenApiDocument,
  prefix: string,
  file: string,
): Diagnostic[] {
  const entries = Object.entries(document.paths);
  const mapping = PROXY_PREFIX.exec(entries[0]?.[0] ?? "")?.[0];
  if (mapping === undefined || `${prefix}/`.includes(`${mapping}/`)) return [];
  if (!entries.every(([path]) => isUnder(path, mapping)) || !isSpringfox(document)) return [];

  const shorten = (path: string): string => path.slice(mapping.length) || "/";
  for (const { operation } of operationsOf(document)) {
    if (typeof operation["x-path"] === "string") operation["x-path"] = shorten(operation["x-path"]);
  }
  document.paths = Object.fromEntries(entries.map(([path, item]) => [shorten(path), item]));
  return [
    {
      severity: "info",
      code: "spring-path-mapping",
      message: `Every path starts with ${mapping}, which is a front end's proxy prefix, so it is left off.`,
      fix: `If the service does answer under it, add ${mapping} to the base URL.`,
      location: { file },
    },
  ];
}
