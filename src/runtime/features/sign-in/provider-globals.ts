// What the OAuth provider takes from workerd. `scripts/oauth-provider.js` gives it these instead.
import type { FetchPublic } from "./host.js";

let fetchPublic: FetchPublic | undefined;

/** All that the provider fetches is at an address that a stranger chose. */
export function fetchDocumentsWith(guarded: FetchPublic): void {
  fetchPublic = guarded;
}

export const fetch: FetchPublic = async (url, init) => {
  if (!fetchPublic) throw new Error("This server fetches no client's documents.");
  return fetchPublic(url, init);
};

/** The flag promises that `fetch` reaches only public addresses. */
export const Cloudflare = { compatibilityFlags: { global_fetch_strictly_public: true } };

/** Its warnings would pass by masking. Those that matter reach the log through `onError`. */
export const console = { warn(): void {} };

/** It is only ever compared with. */
export const WorkerEntrypoint = Object;
