import { repeatsBasePath } from "../../dialects/spring/springfox.js";
import { isObject } from "../../text/json.js";
import type { OpenApiDocument } from "../../openapi/source.js";
import { contextPathOf, isUnder, SPRING_DOCS } from "./places.js";

/** The path of the spec's first server, without a closing slash. */
export function serverPathOf({ servers }: OpenApiDocument): string {
  const [server] = [servers].flat();
  if (!isObject(server) || typeof server.url !== "string") return "";
  const variables = isObject(server.variables) ? server.variables : {};
  return server.url
    .replace(/\{([^}]*)\}/g, (written, name: string) => {
      const variable = variables[name];
      return isObject(variable) ? String(variable.default) : written;
    })
    .replace(/^([a-z]+:)?\/\/[^/]*/i, "")
    .replace(/\/+$/, "");
}

/**
 * The path to put before the spec's paths, given the `prefix` under which the spec was found.
 * Spring works its server URL out from a request, wrongly behind a proxy, so the prefix wins.
 */
export function basePathOf(document: OpenApiDocument, prefix: string, isSpring: boolean): string {
  const serverPath = serverPathOf(document);
  if (!isSpring && isUnder(serverPath, prefix)) return serverPath;

  // springfox from 2.10 on, and some gateways, write the prefix into every path as well.
  const paths = Object.keys(document.paths);
  const segments = prefix.split("/");
  for (let kept = 1; kept < segments.length && paths.length > 0; kept++) {
    const tail = `/${segments.slice(kept).join("/")}`;
    const isRepeated = serverPath.endsWith(tail)
      ? repeatsBasePath(document, tail)
      : paths.every((path) => isUnder(path, tail));
    if (isRepeated) return segments.slice(0, kept).join("/");
  }
  return prefix;
}

/** Where the API answers, if its spec came from Spring's own address for one. */
export function springBaseUrl(document: OpenApiDocument, address: string): string | undefined {
  const url = new URL(address);
  if (!SPRING_DOCS.test(url.pathname)) return undefined;
  return url.origin + basePathOf(document, contextPathOf(url), true);
}
