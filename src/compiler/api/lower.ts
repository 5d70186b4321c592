import {
  isObject,
  type JsonObject,
  listOf,
  nonEmpty,
  ownMember,
  pointerTo,
} from "../../base/json.js";
import type { Dates } from "../../contract/api-settings.js";
import { routeOf } from "../../wire/apis.js";
import type { Report } from "../diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../openapi/document.js";
import { operationsOf, type PathOperation } from "../openapi/walk.js";
import type { Api, ApiOperation } from "./api.js";
import { impliedBody, lowerBody } from "./body.js";
import { lowerCuration, statedPaging } from "./extensions.js";
import { type Lowering, proseOf, type SpecNode, textOf, textsOf } from "./node.js";
import { contentTypeParameter, lowerParameters, statedAccept } from "./parameters.js";
import { linksOf, lowerReply, startsJob } from "./reply.js";
import { SchemaLowerer } from "./schema/lower.js";
import { SecuritySchemes } from "./security.js";

/** Where the document was found. */
interface Whereabouts {
  baseUrl?: string | undefined;
  url?: string | undefined;
}

export function lowerApi(
  document: OpenApiDocument,
  found: Whereabouts,
  report: Report,
  name?: string,
): Api {
  const lowering: Lowering = {
    document,
    schemas: new SchemaLowerer(document, report, name),
    report,
    parameters: new Map(),
  };
  const template = openTemplate(document.servers);
  // A spec with no server means its own origin. One whose server has a blank to fill does not.
  const declared =
    serverUrl(document.servers, found.url) ?? (template ? undefined : serverUrl([{}], found.url));
  const schemes = new SecuritySchemes(lowering, name, declared);
  const security = schemes.requirements({ value: document, pointer: "" });

  const operations = operationsOf(document).map((endpoint): ApiOperation => {
    const operation = lowerOperation(lowering, endpoint, name);
    const own = ownServer(endpoint.operation, found) ?? ownServer(endpoint.pathItem, found);
    const stated = schemes.requirements({ value: endpoint.operation, pointer: endpoint.pointer });
    return {
      ...operation,
      ...takeCredentials(operation, stated, security, schemes),
      clientScopes: schemes.clientScopes(endpoint.operation.security ?? document.security),
      baseUrl: own === (declared ?? template) ? undefined : own === "" ? "/" : own,
    };
  });

  const baseUrl = found.baseUrl ?? declared;
  return {
    name,
    title: proseOf(document.info.title),
    description: proseOf(document.info.description),
    baseUrl: baseUrl && isAbsolute(baseUrl) ? baseUrl : undefined,
    basePath: baseUrl && isAbsolute(baseUrl) ? undefined : pathOfServer(baseUrl ?? template),
    schemes: schemes.all,
    oauth: schemes.oauth,
    security,
    credentialHeaders: textsOf(document["x-credential-headers"]),
    dates: isObject(document["x-dates"]) ? (document["x-dates"] as Dates) : undefined,
    operations,
    schemas: lowering.schemas.named,
  };
}

/** A server with a blank is kept as it is: its calls then ask for `API_BASE_URL`, and reach no other host. */
function ownServer({ servers }: JsonObject, found: Whereabouts): string | undefined {
  return serverUrl(servers, found.url) ?? openTemplate(servers);
}

function lowerOperation(
  lowering: Lowering,
  endpoint: PathOperation,
  api: string | undefined,
): ApiOperation {
  const { method, path, pointer, operation: value } = endpoint;
  const { document } = lowering;
  const operation: SpecNode = { value, pointer };
  const pathItem: SpecNode = { value: endpoint.pathItem, pointer: pointerTo("/paths", path) };

  const parameters = lowerParameters(lowering, pathItem, operation);
  const contentType =
    contentTypeParameter(lowering, operation) ?? contentTypeParameter(lowering, pathItem);
  const { body, typeChoice } = lowerBody(lowering, operation, contentType) ?? {};
  return {
    api,
    route: routeOf({ api, method, path }),
    method,
    path: textOf(value["x-path"]) ?? path,
    pointer,
    operationId: textOf(value.operationId),
    summary: proseOf(value.summary) ?? proseOf(pathItem.value.summary),
    description: proseOf(value.description) ?? proseOf(pathItem.value.description),
    tags: textsOf(value.tags),
    deprecated: value.deprecated === true,
    permissions: nonEmpty(textsOf(value["x-permissions"])),
    parameters: typeChoice ? [...parameters, typeChoice] : parameters,
    body,
    impliedBody:
      body || !/^(?:POST|PUT|PATCH)$/.test(method)
        ? undefined
        : impliedBody(lowering, operation, contentType),
    evidence: value["x-evidence"],
    update: value["x-update"],
    origin: value["x-source-method"],
    curation: lowerCuration([value, pathItem.value, ...tagsOf(document, value), document]),
    accept: statedAccept(lowering, operation) ?? statedAccept(lowering, pathItem),
    reply: { ...lowerReply(lowering, operation), ...(startsJob(operation) && { startsJob: true }) },
    paging: statedPaging(value),
    links: linksOf(document, value),
    unsupported: textOf(value["x-unsupported"]) ?? unsupportedMethod(method),
  };
}

/** The declarations of an operation's tags. */
function tagsOf({ tags }: OpenApiDocument, operation: JsonObject): JsonObject[] {
  const own = textsOf(operation.tags);
  return listOf(tags).filter(
    (tag): tag is JsonObject => isObject(tag) && own.includes(String(tag.name)),
  );
}

function unsupportedMethod(method: string): string | undefined {
  if (method === "TRACE") return "TRACE echoes the request, credentials included";
  if (method === "CONNECT") return "CONNECT opens a tunnel";
  return /^[A-Z-]+$/.test(method) ? undefined : "its method is not an HTTP method";
}

/** Credentials are never arguments: a parameter that carries one becomes a security scheme. */
function takeCredentials(
  operation: ApiOperation,
  own: string[][] | undefined,
  inherited: string[][] | undefined,
  schemes: SecuritySchemes,
): Pick<ApiOperation, "parameters" | "security"> {
  let security = own ?? inherited;
  const remaining = operation.parameters.filter((parameter) => {
    const scheme = schemes.schemeOf(parameter, own, operation);
    if (scheme !== undefined) security = schemes.including(security, scheme);
    return scheme === undefined;
  });
  const isInherited = JSON.stringify(security ?? []) === JSON.stringify(inherited ?? []);
  return { parameters: remaining, security: isInherited ? undefined : security };
}

const BLANK = /[{}]/;
const VARIABLE = /(\/?)\{([^{}]*)\}/g;

/**
 * The first server that can be called, with its variables at their defaults and no trailing slash.
 * It stays relative when there is no `base` to resolve it against.
 */
export function serverUrl(servers: unknown, base?: string): string | undefined {
  const urls = expanded(servers).flatMap((url) =>
    BLANK.test(url) ? [] : (absolute(url, base) ?? []),
  );
  return (urls.find(isAbsolute) ?? urls[0])?.replace(/\/+$/, "");
}

/** The first server with a variable that has no default, such as `https://{tenant}.example.com`. */
function openTemplate(servers: unknown): string | undefined {
  return expanded(servers).find((url) => BLANK.test(url));
}

function pathOfServer(url = ""): string | undefined {
  return url.replace(/^(?:[^/]*\/\/)?[^/]*|\/+$/g, "") || undefined;
}

function isAbsolute(url: string): boolean {
  return /^https?:\/\//i.test(url);
}

function expanded(servers: unknown): string[] {
  return listOf(servers)
    .filter(isObject)
    .map((server) => expand(textOf(server.url) ?? "/", server.variables));
}

function expand(template: string, variables: unknown): string {
  return template.replace(VARIABLE, (whole: string, slash: string, name: string) => {
    const variable = ownMember(variables, name);
    if (!isObject(variable)) return whole;
    const value = variable.default ?? listOf(variable.enum)[0];
    if (typeof value !== "string" && typeof value !== "number") return whole;
    // In `host/{basePath}`, the default often brings a slash of its own.
    return String(value).startsWith("/") ? String(value) : `${slash}${value}`;
  });
}

function absolute(url: string, base: string | undefined): string | undefined {
  // Specs often give a host with no scheme, which would otherwise pass for a relative path.
  const isBareHost = /^(localhost|[\w-]+(\.[\w-]+)*\.[a-z]{2,}|\d+(\.\d+){3})(:\d+)?(\/|$)/i.test(
    url,
  );
  const candidate = isBareHost ? `//${url}` : url;
  const isLocal = /^\/\/(localhost|127\.)/.test(candidate);
  const anchor =
    base ?? (candidate.startsWith("//") ? `${isLocal ? "http" : "https"}://host` : undefined);
  if (anchor === undefined && !/^[a-z][\w+.-]*:/i.test(candidate)) {
    return `/${candidate.replace(/^\.?\/|^\.$/, "")}`;
  }
  if (!URL.canParse(candidate, anchor)) return undefined;
  const { protocol, origin, pathname } = new URL(candidate, anchor);
  return /^https?:$/.test(protocol) ? origin + pathname : undefined;
}
