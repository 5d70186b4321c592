import { isObject } from "../../base/json.js";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import { isUnder, publicUrl } from "../../compiler/input/url.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { operationsOf } from "../../compiler/openapi/walk.js";
import type { CorrectionAt } from "../../compiler/sources/url.js";
import { isSpringfox, repeatsBasePath, SPRING_DOCS } from "../dialect/detect.js";

/** Where a service lists its specs, under its context path. */
export const LISTS = [
  "/v3/api-docs/swagger-config",
  "/swagger-resources",
  "/api-docs/swagger-config",
];

/** Where a service serves one spec, under its context path. */
export const SPECS = [
  "/v3/api-docs",
  "/v2/api-docs",
  "/v3/api-docs.yaml",
  "/api-docs",
  "/openapi.json",
  "/openapi.yaml",
  "/swagger.json",
  "/swagger.v1.json",
  "/swagger/v1/swagger.json",
  "/swagger/doc.json",
  "/q/openapi",
  "/api-json",
];

/** Swagger UI's start-up script names the spec when it has been moved. */
export const PAGES = ["/swagger-ui/swagger-initializer.js", "/swagger-ui.html"];

/** springdoc on a management port, which is not where the API answers. */
export const ACTUATOR = "/actuator/openapi";

const DOCUMENTATION = [
  /(\/webjars)?\/swagger-ui(\.html|\/.*)?$/,
  /\/(doc\.html|swagger-resources(\/.*)?|swagger(\/index\.html)?|actuator)$/,
  /\/(v[23]\/)?api-docs(\.yaml)?(\/[^/]*)?$/,
  /\/(docs|redoc)$/,
  /\/[^/]+\.(html?|json|ya?ml)$/,
];

/** The context path of an address, which may be that of a documentation page. Empty for the root. */
export function contextPathOf(url: URL): string {
  const path = url.pathname.replace(/\/+$/, "");
  const page = DOCUMENTATION.find((pattern) => pattern.test(path));
  return page ? path.replace(page, "") : path;
}

/** `/a/b` gives `/a` and the root. */
export function parentsOf(path: string): string[] {
  if (path === "") return [];
  const parent = path.slice(0, path.lastIndexOf("/"));
  return [parent, ...parentsOf(parent)];
}

/** The addresses that a Swagger UI or ReDoc page loads, from its own query or from its text. */
export function addressesIn(page: URL, text = ""): URL[] {
  const inQuery = ["configUrl", "url"].flatMap((name) => page.searchParams.getAll(name));
  const inText = [
    /configUrl["']?\s*:\s*["']([^"']+)/g,
    /\b(?:url["']?\s*:|spec-url=)\s*["']([^"']+)/g,
  ]
    .flatMap((pattern) => [...text.matchAll(pattern)])
    .map(([, address = ""]) => address)
    // A script may hold any URL, and a GET can have effects, so only those that look like specs are tried.
    .filter((address) => /docs?\b|swagger|openapi|\.(json|ya?ml)\b/i.test(address));
  return [...inQuery, ...inText]
    .filter((address) => URL.canParse(address, page.href))
    .map((address) => new URL(address, page))
    .filter(({ origin }) => origin === page.origin);
}

/** The path of the spec's first server, without a closing slash. */
export function serverPathOf({ servers }: OpenApiDocument): string {
  const { url = "", variables = {} } = servers?.[0] ?? {};
  return url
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

  rewritePaths(document, (path) => path.slice(mapping.length) || "/");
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

/** An `api-docs` address shows a Spring service's context path. */
export const correctionAt: CorrectionAt = (url) => {
  if (!SPRING_DOCS.test(url.pathname)) return undefined;
  return (source) => {
    const contextPath = contextPathOf(url);
    source.diagnostics.push(...dropPathMapping(source.document, contextPath, publicUrl(url)));
    source.baseUrl = url.origin + basePathOf(source.document, contextPath, true);
  };
};

/** Changes every path in place, and the real path of each operation that is keyed by another. */
export function rewritePaths(document: OpenApiDocument, rewrite: (path: string) => string): void {
  for (const { operation } of operationsOf(document)) {
    if (typeof operation["x-path"] === "string") operation["x-path"] = rewrite(operation["x-path"]);
  }
  const entries = Object.entries(document.paths);
  document.paths = Object.fromEntries(entries.map(([path, item]) => [rewrite(path), item]));
}
