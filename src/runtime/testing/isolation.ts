import type { ApiSettings } from "../../contract/api-settings.js";
import { apisOf } from "../../wire/apis.js";
import type { Catalog } from "../../contract/catalog.js";
import { apiVariable } from "../../conventions/variables.js";
import type { ServerDefinition } from "../core/definition.js";
import type { Stub } from "./stub.js";

/** The same server, with no login and no token service. */
export function isolated(definition: ServerDefinition): ServerDefinition {
  const { catalog, hooks } = definition;
  const apis = Object.fromEntries(
    Object.entries(catalog.apis ?? {}).map(([name, api]) => [name, withoutIdentity(api)]),
  );
  return {
    ...definition,
    hooks: { ...hooks, login: undefined },
    catalog: { ...catalog, api: catalog.api && withoutIdentity(catalog.api), apis },
  };
}

/** Sends every call to the stub, once, without asking. */
export function testEnvironment(catalog: Catalog, stub: Stub): Record<string, string> {
  const ofApis = apisOf(catalog).flatMap(([name, api]) => [
    ...Object.values(api.headers ?? {}).flatMap((header) =>
      "env" in header ? [[header.env, "test"]] : [],
    ),
    ...Object.entries(api.argumentVariables ?? {}),
    [apiVariable("API_BASE_URL", name), stub.url],
    [apiVariable("API_RETRIES", name), "0"],
    [apiVariable("API_BREAKER_THRESHOLD", name), "0"],
  ]);
  return {
    // A handler of a server that wraps no API may still read it.
    API_BASE_URL: stub.url,
    ...Object.fromEntries(ofApis),
    MCP_CONFIRM: "host",
    MCP_TOOLS: "list",
  };
}

/** Tests have no signed-in caller, and must not reach a real token service. */
function withoutIdentity(api: ApiSettings): ApiSettings {
  const isStatic = ["bearer", "basic", "header"].includes(api.auth?.type ?? "");
  const headers = Object.entries(api.headers ?? {}).filter(([, header]) => !("claim" in header));
  const schemes = Object.entries(api.schemes ?? {}).map(([name, scheme]) => [
    name,
    { ...scheme, tokenUrl: undefined },
  ]);
  return {
    ...api,
    schemes: Object.fromEntries(schemes) as ApiSettings["schemes"],
    auth: isStatic ? api.auth : undefined,
    headers: Object.fromEntries(headers),
  };
}
