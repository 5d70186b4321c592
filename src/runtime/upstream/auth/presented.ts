import { credentialHeader } from "../../../wire/apis.js";
import type { Catalog } from "../../../contract/catalog.js";
import type { Identity } from "../../base/caller.js";
import { withoutScheme } from "../secrets.js";
import { isSignedIn } from "./credentials.js";

/** The credentials that came with a request. They are masked in that call, however weak they are. */
export function presentedSecrets(
  identity: Identity,
  { api, apis = {} }: Pick<Catalog, "api" | "apis">,
): string[] {
  const { token, header } = identity;
  const own = [[undefined, api] as const, ...Object.entries(apis)].map(([name, each]) =>
    each?.auth?.type === "caller"
      ? withoutScheme(header?.(credentialHeader(each.auth, name).toLowerCase())?.trim() ?? "")
      : "",
  );
  const secrets = [token, ...own].flatMap((secret) => secret || []);
  if (!isSignedIn(identity)) return secrets;
  // The list itself is given, since a renewal adds to it during the call.
  identity.secrets.push(...secrets.filter((secret) => !identity.secrets.includes(secret)));
  return identity.secrets;
}
