import { credentialHeader } from "../../contract/api-settings.js";
import { apisOf } from "../../contract/apis.js";
import { fail, UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { publicUrl } from "../../compiler/input/url.js";
import type { Manifest } from "../../compiler/manifest/manifest.js";
import { snakeCase } from "../../base/case.js";
import type { JsonObject } from "../../base/json.js";
import { serverEntry } from "../client/build.js";
import { parseEndpoint } from "../client/endpoint.js";
import { LIMIT } from "./edits.js";
import type { Credentials, Host } from "./hosts.js";

/** Hosts start servers from any folder, and a desktop app may lack the shell's PATH. */
export function localEntry(
  host: Host,
  root: string,
  { isShared, hostConfirms }: { isShared: boolean; hostConfirms?: boolean },
): JsonObject {
  const env = {
    ...(host.maxResultBytes && { [LIMIT]: String(host.maxResultBytes) }),
    ...(hostConfirms && { MCP_CONFIRM: "host" }),
  };
  return {
    ...host.stdio(isShared ? "node" : process.execPath, serverEntry(root)),
    ...(Object.keys(env).length > 0 && { [host.envKey ?? "env"]: env }),
  };
}

export function remoteEntry(host: Host, url: string, credentials: Credentials): JsonObject {
  const { href } = parseEndpoint(url);
  if (publicUrl(href) !== href) {
    fail({
      code: "secret-in-url",
      message: "--url seems to hold a credential, and mcpkiln never writes one.",
      fix: "Take it out. --token-env names a variable that holds a bearer token.",
    });
  }
  if (credentials.token !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(credentials.token)) {
    throw new UsageError(
      "--token-env takes the name of a variable, in capitals, and not the token.",
      "For example: --token-env CLAIMS_MCP_TOKEN",
    );
  }
  return (
    host.http?.(href, credentials) ??
    fail({
      code: "no-remote-entry",
      message: `${host.title}'s file takes only servers that it starts itself.`,
      fix: "Add the URL under Settings > Connectors, or leave out --url.",
    })
  );
}

/** For each API with `auth: caller`, its header and a variable for the caller's own credential. */
export function upstreamVariables(name: string, manifest?: Manifest): Credentials["upstream"] {
  const entries = apisOf(manifest ?? {}).flatMap(([api, { auth }]) => {
    const variable = snakeCase([name, api, "api token"].join(" ")).toUpperCase();
    return auth?.type === "caller" ? [[credentialHeader(auth, api), variable] as const] : [];
  });
  return Object.fromEntries(entries);
}
