import { credentialHeader } from "../../../wire/apis.js";
import type { Catalog } from "../../../contract/catalog.js";
import type { Identity } from "../../base/caller.js";
import { withoutScheme } from "../secrets.js";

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
