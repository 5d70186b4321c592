import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { UsageError } from "../../compiler/diagnostics/diagnostic.js";
import { suggest } from "../../compiler/diagnostics/suggest.js";
import type { JsonObject } from "../../base/json.js";

export interface Host {
  name: string;
  title: string;
  aliases?: string[];
  /** Its file is JSON otherwise. */
  isToml?: true;
  /** The key that servers stand under. */
  section: string;
  /** From the project's folder. Absent where the host has no such scope. */
  projectFile?: string;
  userFile(): string;
  /** The entry for a local server. */
  stdio(command: string, script: string): JsonObject;
  /** The key of a local server's variables. */
  envKey?: string;
  /** The entry for a remote server. It names variables, never the secrets in them. */
  http?(url: string, credentials: HostCredentials): JsonObject;
  /** It cannot show a server's question to the user. */
  cannotConfirm?: true;
  /** The largest result that it gives a model whole, where that is less than a server may send. */
  maxResultBytes?: number;
  /** Keys that the host refuses beside a URL, or beside a command. */
  refuses?: { remote: string[]; local: string[] };
  /** What the user must still do, or know. */
  advice: string;
}

/** The names of variables in the host's environment. */
export interface HostCredentials {
  /** The one that holds the bearer token. */
  token?: string;
  /** By header, those that hold the caller's own credentials for the APIs. */
  upstream: Record<string, string>;
}

const launch = (command: string, script: string): JsonObject => ({ command, args: [script] });
const typedLaunch: Host["stdio"] = (...given) => ({ type: "stdio", ...launch(...given) });

/** `opening` starts the host's reference to a variable, and `}` ends it. */
function headers({ token, upstream }: HostCredentials, opening = "${"): JsonObject {
  const entries = [
    ...(token === undefined ? [] : [["Authorization", `Bearer ${opening}${token}}`]]),
    ...Object.entries(upstream).map(([name, variable]) => [name, `${opening}${variable}}`]),
  ];
  return entries.length > 0 ? { headers: Object.fromEntries(entries) } : {};
}

export const HOSTS: Host[] = [
  {
    name: "claude-code",
    title: "Claude Code",
    aliases: ["claude", "claudecli"],
    section: "mcpServers",
    projectFile: ".mcp.json",
    userFile: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
    stdio: typedLaunch,
    http: (url, credentials) => ({ type: "http", url, ...headers(credentials) }),
    advice: "Start a new session, and approve the server when asked.",
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    aliases: ["desktop"],
    section: "mcpServers",
    userFile: () => join(claudeDesktopFolder(), "claude_desktop_config.json"),
    stdio: launch,
    cannotConfirm: true,
    advice: "Quit Claude Desktop and start it again.",
  },
  {
    name: "cursor",
    title: "Cursor",
    section: "mcpServers",
    projectFile: ".cursor/mcp.json",
    userFile: () => join(homedir(), ".cursor", "mcp.json"),
    stdio: launch,
    http: (url, credentials) => ({ url, ...headers(credentials, "${env:") }),
    advice: "Switch the server on in Cursor's MCP settings.",
  },
  {
    name: "vscode",
    title: "VS Code",
    aliases: ["code", "visualstudiocode", "copilot"],
    section: "servers",
    projectFile: ".vscode/mcp.json",
    userFile: () => join(applicationData(), "Code", "User", "mcp.json"),
    stdio: typedLaunch,
    http: (url, credentials) => ({ type: "http", url, ...headers(credentials, "${env:") }),
    advice: 'Start the server with the command "MCP: List Servers".',
  },
  {
    name: "codex",
    title: "Codex",
    aliases: ["codexcli", "openaicodex"],
    isToml: true,
    section: "mcp_servers",
    projectFile: ".codex/config.toml",
    userFile: () => join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"),
    stdio: launch,
    http: (url, { token, upstream }) => ({
      url,
      ...(token && { bearer_token_env_var: token }),
      ...(Object.keys(upstream).length > 0 && { env_http_headers: upstream }),
    }),
    // It cuts at 12,000 bytes for a model that it has no metadata for, and adds a heading of its own.
    maxResultBytes: 11_000,
    refuses: {
      remote: ["env", "env_vars", "cwd"],
      local: ["bearer_token_env_var", "http_headers", "env_http_headers"],
    },
    advice: "Start a new session. Codex reads a project's file only if you trust the project.",
  },
  {
    name: "gemini",
    title: "Gemini CLI",
    aliases: ["geminicli"],
    section: "mcpServers",
    projectFile: ".gemini/settings.json",
    userFile: () => join(homedir(), ".gemini", "settings.json"),
    stdio: launch,
    http: (httpUrl, credentials) => ({ httpUrl, ...headers(credentials) }),
    cannotConfirm: true,
    advice:
      "Start a new session. Gemini CLI starts a project's servers only in a folder that you trust.",
  },
  {
    name: "opencode",
    title: "opencode",
    section: "mcp",
    projectFile: "opencode.json",
    userFile: () =>
      join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode", "opencode.json"),
    stdio: (command, script) => ({ type: "local", command: [command, script] }),
    envKey: "environment",
    http: (url, credentials) => ({ type: "remote", url, ...headers(credentials, "{env:") }),
    refuses: { remote: ["environment"], local: ["headers", "oauth"] },
    cannotConfirm: true,
    // It cuts at 50 KB, which a result in Chinese can pass.
    maxResultBytes: 50_000,
    advice: "Start a new session.",
  },
];

/** Case and punctuation do not count: `VS-Code` is `vscode`. */
export function findHost(name: string): Host | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[\s_.-]/g, "");
  return HOSTS.find((host) => [bare(host.name), ...(host.aliases ?? [])].includes(bare(name)));
}

export function hostNamed(name: string): Host {
  const host = findHost(name);
  if (host) return host;
  const names = HOSTS.map((each) => each.name);
  throw new UsageError(`"${name}" is not a host that mcpkiln knows.`, suggest(name, names));
}

/** Installed as a Windows package, it reads a folder of its own and ignores the one in `%APPDATA%`. */
function claudeDesktopFolder(): string {
  const { LOCALAPPDATA } = process.env;
  const packages = process.platform === "win32" && LOCALAPPDATA && join(LOCALAPPDATA, "Packages");
  const own =
    packages &&
    existsSync(packages) &&
    readdirSync(packages).find((name) => name.startsWith("Claude_"));
  return own
    ? join(packages, own, "LocalCache", "Roaming", "Claude")
    : join(applicationData(), "Claude");
}

function applicationData(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === "win32") return APPDATA || join(homedir(), "AppData", "Roaming");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return XDG_CONFIG_HOME || join(homedir(), ".config");
}
