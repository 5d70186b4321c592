import type { Catalog } from "../../contract/catalog.js";
import { reworded, ToolError } from "../../base/errors.js";
import { own } from "../../base/fields.js";
import { apiVariable } from "../../conventions/variables.js";
import { StepUpError } from "../base/caller.js";
import { ApiClient, type UpstreamOptions } from "./api-client.js";
import type { Transport } from "./net/transport.js";
import type { Upstream } from "./sending.js";

/** Sends each operation to the client of its API, which is made on that API's first call. */
export function createUpstream(
  catalog: Pick<Catalog, "api" | "apis">,
  options: UpstreamOptions,
): Upstream {
  const { settings, platform, log, onSecret } = options;
  const clients = new Map<string | undefined, Promise<ApiClient>>();
  const transports: Transport[] = [];

  // Connections are not shared, so that a client certificate reaches only its own API.
  async function open(name: string | undefined): Promise<ApiClient> {
    const api = name === undefined ? (catalog.api ?? {}) : own(catalog.apis, name);
    if (api === undefined) throw new Error(`The catalog has no API named "${name}".`);
    const upstream = settings.api(name);
    const { clientCertificate } = upstream;
    const { network } = settings;
    const transport = await platform.openTransport({ network, clientCertificate, log, onSecret });
    transports.push(transport);
    return new ApiClient(api, upstream, transport, options);
  }

  function clientOf(api: string | undefined): Promise<ApiClient> {
    const client = clients.get(api) ?? open(api);
    clients.set(api, client);
    return client;
  }

  return {
    authContext: async (api) => (await clientOf(api)).authContext,
    async call(operation, args, call) {
      const { api } = operation;
      try {
        return await (await clientOf(api)).call(operation, args, call);
      } catch (error) {
        if (api === undefined || error instanceof StepUpError) throw error;
        throw error instanceof ToolError ? withVariablesOf(api, error) : error;
      }
    },
    async close() {
      await Promise.allSettled(clients.values());
      await Promise.all(transports.map((transport) => transport.close()));
    },
  };
}

/** Messages name the unnamed API's variables, and setting those would not help a named one. */
function withVariablesOf(api: string, error: ToolError): ToolError {
  const rename = (text: string): string =>
    text.replace(/\bAPI_(?:AUTH|BASE_URL|CLIENT_|HEADERS|TIMEOUT_MS)/g, (name) =>
      apiVariable(name, api),
    );
  return reworded(error, {
    message: rename(error.message),
    hint: error.hint && rename(error.hint),
  });
}
