import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { snakeCase } from "../../base/case.js";
import type { JsonObject } from "../../base/json.js";
import { UsageError, fail } from "../../compiler/diagnostics/diagnostic.js";
import { packageName } from "../../compiler/emit/project-files.js";
import { publicUrl } from "../../compiler/input/url.js";
import type { Manifest } from "../../compiler/manifest/manifest.js";
import { MANIFEST } from "../../compiler/write/disk.js";
import { credentialHeader, apisOf } from "../../wire/apis.js";
import { serverEntry } from "../client/build.js";
import { parseEndpoint } from "../client/session.js";
import { projectPackageManager } from "../project/workspace.js";
import { readManifest } from "../project/read-manifest.js";
import { tell } from "../terminal.js";
import { LIMIT } from "./edits.js";
import { type Host, hostNamed, type HostCredentials } from "./hosts.js";
import { mergeEntry, register } from "./merge.js";

export interface ConnectFlags {
  write?: boolean;
  dir?: string;
  url?: string;
  tokenEnv?: string;
  hostConfirms?: boolean;
  name?: string;
  scope?: "project" | "user";
  file?: string;
}

const VERBS = { added: "Added", updated: "Updated", unchanged: "Nothing to change for" };

/** Prints a host's entry for the server, or merges it in, and tells the user what is left to do. */
export function connect(hostName: string, flags: ConnectFlags): void {
  const host = hostNamed(hostName);
  const root = resolve(flags.dir ?? ".");
  const projectFile = flags.scope === "user" ? undefined : host.projectFile;
  if (flags.scope === "project" && projectFile === undefined)
    throw new UsageError(`${host.title} has no project scope.`, "Leave out --scope.");
  const file = resolve(flags.file ?? (projectFile ? join(root, projectFile) : host.userFile()));
  const { url, tokenEnv, hostConfirms } = flags;
  if (url === undefined && tokenEnv !== undefined)
    throw new UsageError("--token-env goes with --url.");
  if (url !== undefined && hostConfirms)
    throw new UsageError(
      "--host-confirms is for a local server.",
      "A remote one decides with its own MCP_CONFIRM.",
    );
  const isElsewhere = url !== undefined && !existsSync(join(root, MANIFEST));
  const manifest = isElsewhere ? undefined : readManifest(root).manifest;
  const name = nameOf(manifest, flags);
  const upstream = upstreamVariables(name, manifest);
  const entry =
    url === undefined
      ? localEntry(host, root, { isShared: projectFile !== undefined, hostConfirms })
      : remoteEntry(host, url, { token: tokenEnv, upstream });
  const registration = { host, file, name, entry };

  if (flags.write) {
    process.stdout.write(`${VERBS[register(registration)]} ${name} in ${file}\n`);
    tell(host.advice);
  } else {
    process.stdout.write(mergeEntry("", registration));
    tell(`For ${host.title}, this goes in ${file}. --write merges it in.`);
  }
  if (url === undefined) {
    tell(`Credentials go in ${join(root, ".env")}, which the server reads by itself.`);
    if (!existsSync(serverEntry(root)))
      tell(`The server is not built yet: run \`${projectPackageManager(root)} run build\` first.`);
  } else {
    for (const variable of Object.values(upstream))
      tell(`Set ${variable} where ${host.title} starts, to your own credential for the API.`);
  }
  for (const line of limitsOf(host, flags)) tell(line);
}

/** What the host cannot do, which would otherwise show only when a call goes wrong. */
function limitsOf({ title, cannotConfirm, maxResultBytes }: Host, flags: ConnectFlags): string[] {
  const isLocal = flags.url === undefined;
  const remedy = isLocal
    ? "The server asks on a page in your browser instead, unless the entry had another MCP_CONFIRM. To rely on the host's own approval, add --host-confirms."
    : "Such a tool is refused, unless the server's operator sets MCP_CONFIRM to page or host.";
  return [
    cannotConfirm && !flags.hostConfirms
      ? `${title} cannot ask you to confirm a tool such as a DELETE. ${remedy}`
      : [],
    flags.hostConfirms
      ? `The server will not ask. Set ${title} to ask before it runs a tool that writes.`
      : [],
    maxResultBytes && !isLocal
      ? `${title} cuts a result of over ${maxResultBytes} bytes by itself. Set MCP_MAX_RESULT_BYTES=${maxResultBytes} on the server, which says what it leaves out.`
      : [],
  ].flat();
}

function nameOf(manifest: Manifest | undefined, { name, url = "" }: ConnectFlags): string {
  if (name !== undefined && !/^[A-Za-z\d][\w-]*$/.test(name))
    throw new UsageError("--name may have only letters, digits, - and _, as hosts require.");
  return name ?? packageName(manifest?.name ?? parseEndpoint(url).hostname);
}

export async function run(host: string, flags: ConnectFlags): Promise<number> {
  connect(host, flags);
  return 0;
}

/** Hosts start servers from any folder, and a desktop app may lack the shell's PATH. */
function localEntry(
  host: Host,
  root: string,
  { isShared, hostConfirms }: { isShared: boolean; hostConfirms?: boolean },
): JsonObject {
  const env = {
    ...(host.maxResultBytes && { [LIMIT]: String(host.maxResultBytes) }),
    ...(host.cannotConfirm && { MCP_CONFIRM: "page" }),
    ...(hostConfirms && { MCP_CONFIRM: "host" }),
  };
  return {
    ...host.stdio(isShared ? "node" : process.execPath, serverEntry(root)),
    ...(Object.keys(env).length > 0 && { [host.envKey ?? "env"]: env }),
  };
}

function remoteEntry(host: Host, url: string, credentials: HostCredentials): JsonObject {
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
function upstreamVariables(name: string, manifest?: Manifest): HostCredentials["upstream"] {
  const entries = apisOf(manifest ?? {}).flatMap(([api, { auth }]) => {
    const variable = snakeCase([name, api, "api token"].join(" ")).toUpperCase();
    return auth?.type === "caller" ? [[credentialHeader(auth, api), variable] as const] : [];
  });
  return Object.fromEntries(entries);
}
