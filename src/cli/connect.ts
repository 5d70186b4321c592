import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { serverEntry } from "../commands/client/build.js";
import { parseEndpoint } from "../commands/client/endpoint.js";
import { fail, UsageError } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import { packageName } from "../emit/project-files.js";
import { findHost, type Host, HOSTS } from "../commands/connect/hosts.js";
import { mergeEntry, register } from "../commands/connect/merge.js";
import { projectPackageManager } from "../commands/project/package-manager.js";
import { readManifest } from "../commands/project/read-manifest.js";
import { publicUrl } from "../input/url.js";
import { MANIFEST } from "../write/paths.js";
import type { JsonObject } from "../text/json.js";
import { tell } from "../commands/terminal.js";

export interface ConnectFlags {
  write?: boolean;
  dir?: string;
  url?: string;
  tokenEnv?: string;
  name?: string;
  scope?: "project" | "user";
  file?: string;
}

export async function run(hostName: string, flags: ConnectFlags): Promise<number> {
  const host = findHost(hostName);
  if (!host) {
    const names = HOSTS.map(({ name }) => name);
    throw new UsageError(
      `"${hostName}" is not a host that mcpkiln knows.`,
      suggest(hostName, names),
    );
  }
  const root = resolve(flags.dir ?? ".");
  const projectFile = flags.scope === "user" ? undefined : host.projectFile;
  if (flags.scope === "project" && projectFile === undefined)
    throw new UsageError(`${host.title} has no project scope.`, "Leave out --scope.");
  const file = resolve(flags.file ?? (projectFile ? join(root, projectFile) : host.userFile()));
  const entry =
    flags.url === undefined
      ? localEntry(host, root, flags, projectFile !== undefined)
      : remoteEntry(host, flags.url, flags.tokenEnv);
  const name = nameOf(root, flags);
  const registration = { host, file, name, entry };

  if (flags.write) {
    const outcome = register(registration);
    const verb = { added: "Added", updated: "Updated", unchanged: "Nothing to change for" }[
      outcome
    ];
    process.stdout.write(`${verb} ${name} in ${file}\n`);
    tell(host.advice);
  } else {
    process.stdout.write(mergeEntry("", registration));
    tell(`For ${host.title}, this goes in ${file}. --write merges it in.`);
  }
  if (flags.url === undefined) {
    tell(`Credentials go in ${join(root, ".env")}, which the server reads by itself.`);
    if (!existsSync(serverEntry(root)))
      tell(`The server is not built yet: run \`${projectPackageManager(root)} run build\` first.`);
  }
  return 0;
}

/** Hosts start servers from any folder, and a desktop app may lack the shell's PATH. */
function localEntry(host: Host, root: string, flags: ConnectFlags, isShared: boolean): JsonObject {
  if (flags.tokenEnv !== undefined) throw new UsageError("--token-env goes with --url.");
  return {
    ...host.stdio,
    command: isShared ? "node" : process.execPath,
    args: [serverEntry(root)],
  };
}

function remoteEntry(host: Host, url: string, tokenVariable: string | undefined): JsonObject {
  const { href } = parseEndpoint(url);
  if (publicUrl(href) !== href) {
    fail({
      code: "secret-in-url",
      message: "--url seems to hold a credential, and mcpkiln never writes one.",
      fix: "Take it out. --token-env names a variable that holds a bearer token.",
    });
  }
  if (tokenVariable !== undefined && !/^[A-Z_][A-Z\d_]*$/.test(tokenVariable)) {
    throw new UsageError(
      "--token-env takes the name of a variable, in capitals, and not the token.",
      "For example: --token-env CLAIMS_MCP_TOKEN",
    );
  }
  return (
    host.http?.(href, tokenVariable) ??
    fail({
      code: "no-remote-entry",
      message: `${host.title}'s file takes only servers that it starts itself.`,
      fix: "Add the URL under Settings > Connectors, or leave out --url.",
    })
  );
}

function nameOf(root: string, { name, url }: ConnectFlags): string {
  if (name !== undefined && !/^[A-Za-z\d][\w-]*$/.test(name))
    throw new UsageError("--name may have only letters, digits, - and _, as hosts require.");
  if (url !== undefined && !existsSync(join(root, MANIFEST)))
    return name ?? packageName(new URL(url).hostname);
  const { manifest } = readManifest(root);
  return name ?? packageName(manifest.name);
}
