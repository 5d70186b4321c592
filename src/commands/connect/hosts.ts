import { homedir } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "../../text/json.js";

export interface Host {
  name: string;
  title: string;
  aliases: string[];
  format: "json" | "toml";
  /** The key that servers stand under. */
  section: string;
  /** From the project's folder. Absent where the host has no such scope. */
  projectFile?: string;
  userFile(): string;
  /** What an entry for a local server has beside its command. */
  stdio?: JsonObject;
  /** The entry for a remote server. It names the token's variable, never the token. */
  http?(url: string, tokenVariable: string | undefined): JsonObject;
  /** Keys that the host refuses beside a URL, or beside a command. */
  refuses?: { remote: string[]; local: string[] };
  /** What the user must still do, or know. */
  advice: string;
}

const bearer = (variable: string | undefined, prefix = ""): JsonObject =>
  variable === undefined ? {} : { headers: { Authorization: `Bearer \${${prefix}${variable}}` } };

export const HOSTS: Host[] = [
  {
    name: "claude-code",
    title: "Claude Code",
    aliases: ["claude", "claudecli"],
    format: "json",
    section: "mcpServers",
    projectFile: ".mcp.json",
    userFile: () => join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
    stdio: { type: "stdio" },
    http: (url, variable) => ({ type: "http", url, ...bearer(variable) }),
    advice: "Start a new session, and approve the server when asked.",
  },
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    aliases: ["desktop"],
    format: "json",
    section: "mcpServers",
    userFile: () => join(applicationData(), "Claude", "claude_desktop_config.json"),
    advice: "Quit Claude Desktop and start it again.",
  },
  {
    name: "cursor",
    title: "Cursor",
    aliases: [],
    format: "json",
    section: "mcpServers",
    projectFile: ".cursor/mcp.json",
    userFile: () => join(homedir(), ".cursor", "mcp.json"),
    http: (url, variable) => ({ url, ...bearer(variable, "env:") }),
    advice: "Switch the server on in Cursor's MCP settings.",
  },
  {
    name: "vscode",
    title: "VS Code",
    aliases: ["code", "visualstudiocode", "copilot"],
    format: "json",
    section: "servers",
    projectFile: ".vscode/mcp.json",
    userFile: () => join(applicationData(), "Code", "User", "mcp.json"),
    stdio: { type: "stdio" },
    http: (url, variable) => ({ type: "http", url, ...bearer(variable, "env:") }),
    advice: 'Start the server with the command "MCP: List Servers".',
  },
  {
    name: "codex",
    title: "Codex",
    aliases: ["codexcli", "openaicodex"],
    format: "toml",
    section: "mcp_servers",
    projectFile: ".codex/config.toml",
    userFile: () => join(process.env.CODEX_HOME || join(homedir(), ".codex"), "config.toml"),
    http: (url, variable) => ({ url, ...(variable && { bearer_token_env_var: variable }) }),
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
    format: "json",
    section: "mcpServers",
    projectFile: ".gemini/settings.json",
    userFile: () => join(homedir(), ".gemini", "settings.json"),
    http: (httpUrl, variable) => ({ httpUrl, ...bearer(variable) }),
    advice:
      "Start a new session. Gemini CLI cannot show a server's confirmation: MCP_CONFIRM=host relies on its own approval.",
  },
];

/** Case and punctuation do not count: `VS-Code` is `vscode`. */
export function findHost(name: string): Host | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[\s_.-]/g, "");
  return HOSTS.find((host) => [bare(host.name), ...host.aliases].includes(bare(name)));
}

function applicationData(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  if (process.platform === "win32") return APPDATA || join(homedir(), "AppData", "Roaming");
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support");
  return XDG_CONFIG_HOME || join(homedir(), ".config");
}
