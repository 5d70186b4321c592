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

export const SPRING_DOCS = /\/v[23]\/api-docs\b/;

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
