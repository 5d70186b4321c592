// Built-in sign-in. It is an entry point of the runtime, which only a project with `perUser` gets.
import type { ApiSettings } from "../../../contract/api-settings.js";
import { fingerprintOf } from "../../base/cryptography.js";
import { SealedRecords } from "../../base/sealed-records.js";
import { createUpstream } from "../../upstream/upstream.js";
import { Accounts } from "./accounts.js";
import { callbackPath, Consent } from "./consent.js";
import type { SignIn, SignInHost } from "./host.js";
import { Links } from "./links.js";
import { Provider, signInUrl } from "./provider.js";

export function createSignIn(host: SignInHost): SignIn {
  const { catalog, settings, platform, hooks, log } = host;
  const named = Object.entries(catalog.apis ?? {}).map(([name, api]) => [name, forStrangers(api)]);
  const upstream = createUpstream(
    { api: forStrangers(catalog.api ?? {}), apis: Object.fromEntries(named) },
    // What a visitor types must not be masked for everyone: it could be any word.
    { settings, platform, log, hooks, onSecret: () => {}, records: async () => host.store.records },
  );
  const apis = host.apis.map((linked) => new Accounts(linked, upstream, log));
  // Each record is also sealed with a key that only a host or a browser holds.
  const secret = JSON.stringify(["sign-in", catalog.name, host.secret]);
  const records = new SealedRecords(host.store.records, secret);
  const links = new Links(records, apis, log);
  const provider = new Provider(host, links);
  const consent = new Consent(host, provider, records, links, apis);

  for (const { name, method } of host.apis) {
    const callback = signInUrl(host, callbackPath(name));
    if (method.kind === "oauth")
      log.info({ api: name, callback }, "The OAuth client's redirect URI");
  }

  return {
    async verify(token) {
      const key = await provider.linkOf(token);
      const link = key && (await links.open(key));
      if (!link) return "The token has expired or was revoked.";
      if (!host.allows(link.user)) return "This user may no longer sign in.";
      const { user, secrets, authenticate } = link;
      // In one folder, a user could upload what another had downloaded.
      const filesDir =
        settings.filesDir && `${settings.filesDir}/user-${await fingerprintOf(user)}`;
      return { caller: host.callerNamed(user), secrets, authenticate, filesDir };
    },
    metadata: () => provider.metadata(),
    async serve(request, path, address) {
      if (path === "/oauth/authorize") return consent.authorize(request, address);
      if (path === "/oauth/token") return provider.token(request);
      if (path === "/oauth/register") return provider.register(request, address);
      const api = apis.find(({ linked }) => path === callbackPath(linked.name));
      return api && consent.callback(request, api, address);
    },
    requireUser: (...args) => consent.requireUser(...args),
    close: () => upstream.close(),
  };
}

/** Someone who is signing in has no claims yet. */
function forStrangers(api: ApiSettings): ApiSettings {
  const headers = Object.entries(api.headers ?? {}).filter(([, source]) => !("claim" in source));
  return { ...api, headers: Object.fromEntries(headers) };
}
