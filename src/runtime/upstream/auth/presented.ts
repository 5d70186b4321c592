import type { Auth } from "../../../contract/api-settings.js";
import type { Identity } from "../../base/caller.js";
import { withoutScheme } from "./secrets.js";

/** Where a caller sends their own credential for the API, unless `api.auth.from` says otherwise. */
export const CREDENTIAL_HEADER = "X-Upstream-Authorization";

/** The credentials that came with a request. They are masked in that call, however weak they are. */
export function presentedSecrets({ token, header }: Identity, auth: Auth | undefined): string[] {
  const own = auth?.type === "caller" && header?.((auth.from ?? CREDENTIAL_HEADER).toLowerCase());
  return [token, own && withoutScheme(own.trim())].flatMap((secret) => secret || []);
}
