import converter from "swagger2openapi";
import { isObject, type JsonObject, pointerTo, valueAt } from "../../text/json.js";
import { ensureObject, entriesOf, listOf, setOwn } from "../objects.js";
import { operationsOf, pathItemsOf, type Placed } from "../path-items.js";
import type { Trail } from "../source-map.js";

const SWAGGER_KEYS = [
  "swagger",
  "host",
  "basePath",
  "schemes",
  "produces",
  "parameters",
  "responses",
  "securityDefinitions",
];

/**
 * Converts servers, security schemes and responses through swagger2openapi. It is shown a skeleton
 * without names, schemas or examples: it would rewrite names that are not ASCII, drop null from
 * enums, and stop at the first schema that it dislikes. Parameters are left to `upgradeParameters`.
 */
export async function upgradeSwagger(
  document: JsonObject,
  address: string,
  trail: Trail,
): Promise<void> {
  const responses = pathItemsOf(document)
    .flatMap(operationsOf)
    .flatMap((operation) => responsesOf(operation, document));
  const schemes = entriesOf(document.securityDefinitions);
  const skeleton = {
    swagger: "2.0",
    info: { title: "", version: "" },
    ...serverFields(document, new URL(address)),
    securityDefinitions: Object.fromEntries(
      schemes.map(([, scheme], index) => [`s${index}`, textFields(scheme)]),
    ),
    paths: Object.fromEntries(
      responses.map((response, index) => [`/${index}`, { get: skeletonOf(response) }]),
    ),
  };
  // Without `text`, the converter first prints its whole input as YAML.
  const options = { patch: true, warnOnly: true, anchors: true, text: "-" };
  const converted: unknown = (await converter.convertObj(skeleton as never, options)).openapi;

  const servers = valueAt(converted, "/servers");
  if (servers) document.servers ??= servers;
  trail.moved(document.host ? "/host" : "/basePath", "/servers");
  for (const [index, [name, original]] of schemes.entries()) {
    const scheme = valueAt(converted, `/components/securitySchemes/s${index}`) as JsonObject;
    restoreFlows(scheme, original as JsonObject);
    setOwn(ensureObject(ensureObject(document, "components"), "securitySchemes"), name, scheme);
  }
  trail.moved("/securityDefinitions", "/components/securitySchemes");
  for (const [index, response] of responses.entries()) {
    restoreResponse(
      response,
      valueAt(converted, `/paths/~1${index}/get/responses/default`) as JsonObject,
      trail,
    );
  }
  for (const key of SWAGGER_KEYS) delete document[key];
  trail.endStage();
}

type Response = Placed & { produces: unknown[] };

function responsesOf(operation: Placed, document: JsonObject): Response[] {
  const produces = listOf(operation.node.produces ?? document.produces).filter((type) =>
    String(type).includes("/"),
  );
  delete operation.node.produces;
  delete operation.node.schemes;
  return entriesOf(operation.node.responses).flatMap(([status, node]) =>
    isObject(node) && !status.startsWith("x-")
      ? [{ node, produces, pointer: pointerTo(operation.pointer, "responses", status) }]
      : [],
  );
}

function skeletonOf({ node, produces }: Response): JsonObject {
  const isFile = valueAt(node, "/schema/type") === "file";
  const headers = entriesOf(node.headers).map(([name, header]) => [name, textFields(header)]);
  return {
    produces:
      produces.length > 0 ? produces : [isFile ? "application/octet-stream" : "application/json"],
    responses: {
      default: {
        schema: node.schema === undefined ? undefined : {},
        headers: node.headers && Object.fromEntries(headers),
      },
    },
  };
}

function textFields(value: unknown): JsonObject {
  return Object.fromEntries(entriesOf(value).filter(([, field]) => typeof field === "string"));
}

function restoreResponse({ node, pointer }: Response, converted: JsonObject, trail: Trail): void {
  for (const [type, media] of entriesOf(converted.content) as [string, JsonObject][]) {
    media.schema = structuredClone(node.schema);
    const example = valueAt(node.examples, pointerTo("", type));
    if (example !== undefined) media.example = example;
    trail.moved(`${pointer}/schema`, pointerTo(pointer, "content", type, "schema"));
  }
  if (converted.content) node.content = converted.content;
  if (converted.headers) node.headers = converted.headers;
  delete node.schema;
  delete node.examples;
}

/** The converter cuts the query off OAuth URLs, where it may name the tenant. */
function restoreFlows(scheme: JsonObject, original: JsonObject): void {
  for (const [, flow] of entriesOf(scheme.flows) as [string, JsonObject][]) {
    for (const key of ["authorizationUrl", "tokenUrl", "scopes"])
      if (original[key]) flow[key] = original[key];
  }
}

function serverFields(document: JsonObject, address: URL): JsonObject {
  const [, scheme, host = ""] =
    /^(?:(https?):\/\/)?(.*?)\/*$/s.exec((document.host as string | undefined) ?? "") ?? [];
  const basePath = (document.basePath as string | undefined)?.replace(/^\/*/, "/");
  const listed = listOf(document.schemes).map((name) => String(name).toLowerCase());
  // The first server is the one that gets the credentials, so TLS goes first.
  const schemes = ["https", "http"].filter((name) => listed.includes(name));
  return {
    host,
    // With no host, the API is where the spec is, at its root unless a base path is given.
    basePath: basePath ?? (host === "" && address.protocol !== "file:" ? "/" : undefined),
    schemes: schemes.length > 0 ? schemes : [scheme ?? likelyScheme(host, address)],
  };
}

/** Swagger's default is the scheme that served the spec. For a file, the host is the only clue. */
function likelyScheme(host: string, address: URL): string {
  if (address.protocol !== "file:") return address.protocol.slice(0, -1);
  const plain = /^(localhost|[\d.]+)(:|$)|:\d+$/.test(host) && !host.endsWith("443");
  return plain ? "http" : "https";
}
