import type { Catalog } from "../../contract/catalog.js";
import { ToolError } from "../../contract/errors.js";
import { own } from "../../contract/fields.js";
import { apiVariable } from "../../contract/variables.js";
import { ApiClient, type UpstreamOptions } from "./api-client.js";
import type { Transport } from "./net/transport.js";
import type { Upstream } from "./types.js";

/** Sends each operation to the client of its API, which is made on that API's first call. */
export function createUpstream(
  catalog: Pick<Catalog, "api" | "apis">,
  options: UpstreamOptions,
): Upstream {
  const { settings, platform, log, onSecret } = options;
  const clients = new Map<string | undefined, ApiClient>();
  let transport: Promise<Transport> | undefined;

  function clientOf(name: string | undefined, connections: Transport): ApiClient {
    const api = name === undefined ? (catalog.api ?? {}) : own(catalog.apis, name);
    if (api === undefined) throw new Error(`The catalog has no API named "${name}".`);
    const client =
      clients.get(name) ?? new ApiClient(api, settings.api(name), connections, options);
    clients.set(name, client);
    return client;
  }

  return {
    async call(operation, args, call) {
      transport ??= platform.openTransport({ network: settings.network, log, onSecret });
      const { api } = operation;
      try {
        return await clientOf(api, await transport).call(operation, args, call);
      } catch (error) {
        throw api !== undefined && error instanceof ToolError ? withVariablesOf(api, error) : error;
      }
    },
    close: async () => (await transport)?.close(),
  };
}

/** Messages name the unnamed API's variables, and setting those would not help a named one. */
function withVariablesOf(api: string, error: ToolError): ToolError {
  const rename = (text: string): string =>
    text.replace(/\bAPI_(?:AUTH|BASE_URL|HEADERS|TIMEOUT_MS)/g, (name) => apiVariable(name, api));
  const { code, message, hint, retryable, status, details, reply, cause } = error;
  const options = { hint: hint && rename(hint), retryable, status, details, reply, cause };
  return new ToolError(code, rename(message), options);
}
