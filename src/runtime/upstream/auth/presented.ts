import type { Auth } from "../../../contract/api-settings.js";
import type { Catalog } from "../../../contract/catalog.js";
import type { Identity } from "../../base/caller.js";
import { withoutScheme } from "../secrets.js";

/** The header in which a caller sends their own credential. Each named API has one to itself. */
export function credentialHeader(
  auth: Extract<Auth, { type: "caller" }>,
  apiName?: string,
): string {
  return auth.from ?? `X-Upstream-Authorization${apiName === undefined ? "" : `-${apiName}`}`;
}

/** The credentials that came with a request. They are masked in that call, however weak they are. */
export function presentedSecrets(
  { token, header }: Identity,
  { api, apis = {} }: Pick<Catalog, "api" | "apis">,
): string[] {
  const own = [[undefined, api] as const, ...Object.entries(apis)].map(([name, each]) =>
    each?.auth?.type === "caller"
      ? withoutScheme(header?.(credentialHeader(each.auth, name).toLowerCase())?.trim() ?? "")
      : "",
  );
  return [token, ...own].flatMap((secret) => secret || []);
}
