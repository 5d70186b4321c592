import {
  defined,
  entriesOf,
  isObject,
  type JsonObject,
  listOf,
  ownMember,
  pointerTo,
  setOwn,
} from "../../../base/json.js";
import type { ServerObject } from "../document.js";
import type { SpecDraft } from "../object-index.js";
import { ensureObject, pathItemsOf } from "../objects.js";
import type { SourceMap } from "../source.js";
import { type Located, responsesOf } from "../walk.js";
import { SCHEMA_KEYWORDS } from "./request.js";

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

/** The OAuth flows that OpenAPI 3 renamed. */
const FLOWS = new Map([
  ["application", "clientCredentials"],
  ["accessCode", "authorizationCode"],
]);

/**
 * Converts the servers, security schemes and responses of Swagger 2.0
 * (https://spec.openapis.org/oas/v2.0). Parameters are left to `upgradeParameters`.
 */
export function upgradeSwagger({ document, address, sourceMap }: SpecDraft): void {
  const servers = serverUrls(document, new URL(address)).map(serverAt);
  if (servers.length > 0) document.servers ??= servers;
  sourceMap.moved(document.host ? "/host" : "/basePath", "/servers");

  for (const [name, scheme] of entriesOf(document.securityDefinitions)) {
    const schemes = ensureObject(ensureObject(document, "components"), "securitySchemes");
    setOwn(schemes, name, upgradeSecurityScheme(scheme));
  }
  sourceMap.moved("/securityDefinitions", "/components/securitySchemes");

  for (const { node, pointer } of pathItemsOf(document).flatMap((item) => item.operations)) {
    const produces = listOf(node.produces ?? document.produces)
      .map(String)
      .filter((type) => type.includes("/"));
    for (const [status, response] of responsesOf(node)) {
      const located = { node: response, pointer: pointerTo(pointer, "responses", status) };
      upgradeResponse(located, produces, sourceMap);
    }
    delete node.produces;
    delete node.schemes;
  }
  for (const key of SWAGGER_KEYS) delete document[key];
  sourceMap.endStage();
}

function serverUrls(document: JsonObject, address: URL): string[] {
  const [, scheme, host = ""] =
    /^(?:(https?):\/\/)?(.*?)\/*$/s.exec((document.host as string | undefined) ?? "") ?? [];
  const basePath = (document.basePath as string | undefined)?.replace(/^\/*/, "/");
  if (host === "") {
    // With no host, the API is where the spec is, at its root unless a base path is given.
    return basePath === undefined && address.protocol === "file:" ? [] : [basePath ?? "/"];
  }
  const listed = listOf(document.schemes).map((name) => String(name).toLowerCase());
  // The first server is the one that gets the credentials, so TLS goes first.
  const schemes = ["https", "http"].filter((name) => listed.includes(name));
  if (schemes.length === 0) schemes.push(scheme ?? likelyScheme(host, address));
  return schemes.map((name) => `${name}://${host}${(basePath ?? "").replace(/\/$/, "")}`);
}

/** Swagger's default is the scheme that served the spec. For a file, the host is the only clue. */
function likelyScheme(host: string, address: URL): string {
  if (address.protocol !== "file:") return address.protocol.slice(0, -1);
  const plain = /^(localhost|[\d.]+)(:|$)|:\d+$/.test(host) && !host.endsWith("443");
  return plain ? "http" : "https";
}

/** Swagger gives a `{name}` or `{{name}}` no default, so it stays a blank that the user must fill. */
function serverAt(template: string): ServerObject {
  return { url: template.replaceAll("{{", "{").replaceAll("}}", "}") };
}

/** `completeDocument` converts `type: basic`, since OpenAPI 3 specs write it too. */
function upgradeSecurityScheme(scheme: unknown): JsonObject {
  const fields = textFields(scheme);
  if (fields.type !== "oauth2") return fields;
  const { flow, authorizationUrl, tokenUrl, name: _name, scopes: _scopes, ...rest } = fields;
  const settings = defined({
    authorizationUrl,
    tokenUrl,
    scopes: ownMember(scheme, "scopes") || {},
  });
  return { ...rest, flows: flow === undefined ? {} : { [FLOWS.get(flow) ?? flow]: settings } };
}

function upgradeResponse(
  { node, pointer }: Located,
  produces: string[],
  sourceMap: SourceMap,
): void {
  const { schema, examples, headers } = node;
  if (schema !== undefined) {
    const usual =
      ownMember(schema, "type") === "file" ? "application/octet-stream" : "application/json";
    const content: JsonObject = (node.content = {});
    for (const type of produces.length > 0 ? produces : [usual]) {
      content[type] = defined({
        schema: structuredClone(schema),
        example: ownMember(examples, type),
      });
      sourceMap.moved(`${pointer}/schema`, pointerTo(pointer, "content", type, "schema"));
    }
  }
  if (isObject(headers)) {
    // Some generators list the status line among the headers.
    const named = Object.entries(headers).filter(([name]) => name.toLowerCase() !== "status code");
    node.headers = Object.fromEntries(named.map(([name, header]) => [name, upgradeHeader(header)]));
  }
  delete node.schema;
  delete node.examples;
}

/** No call depends on a response's headers, so only their text fields are kept. */
function upgradeHeader(header: unknown): JsonObject {
  const { collectionFormat = "csv", ...fields } = textFields(header);
  const upgraded: JsonObject = {};
  for (const [key, text] of Object.entries(fields))
    setOwn(SCHEMA_KEYWORDS.includes(key) ? ensureObject(upgraded, "schema") : upgraded, key, text);
  if (fields.type === "array" && collectionFormat === "csv") upgraded.style = "simple";
  if (fields.type === "array" && collectionFormat === "multi") upgraded.explode = true;
  return upgraded;
}

function textFields(value: unknown): Partial<Record<string, string>> {
  const isText = (entry: [string, unknown]): entry is [string, string] =>
    typeof entry[1] === "string";
  return Object.fromEntries(entriesOf(value).filter(isText));
}
