import { resolve } from "node:path";
import type { Environment } from "./caller.js";
import { SettingsError } from "../../contract/errors.js";
import { LOG_LEVELS, type LogLevel } from "./logger.js";
import type { ToolMode } from "../../contract/tool-mode.js";

export interface Settings {
  toolMode: ToolMode | "auto";
  readOnly: boolean;
  /** In lower case. Absent when every tag is served. */
  tags: ReadonlySet<string> | undefined;
  confirm: "ask" | "host";
  secret: string | undefined;
  filesDir: string | undefined;
  logLevel: LogLevel;
  logResults: boolean;
}

const ON = ["1", "true", "yes", "on"];
const OFF = ["0", "false", "no", "off"];

/** An empty variable counts as unset. A mistyped one stops the server rather than lift a guard. */
export function readSettings(env: Environment): Settings {
  const choice = <Value extends string>(
    name: string,
    values: readonly Value[],
  ): Value | undefined => {
    const given = env[name]?.trim().toLowerCase();
    const value = values.find((each) => each === given);
    if (!given || value) return value;
    throw new SettingsError(`${name} is "${env[name]}". Set it to one of: ${values.join(", ")}.`);
  };
  const isOn = (name: string): boolean => ON.includes(choice(name, [...ON, ...OFF]) ?? "");
  const tags = (env.MCP_TAGS ?? "")
    .split(/[,，]/)
    .map((tag) => tag.trim().toLowerCase())
    .filter(Boolean);

  return {
    toolMode: choice("MCP_TOOLS", ["auto", "list", "search"]) ?? "auto",
    readOnly: isOn("MCP_READ_ONLY"),
    tags: tags.length > 0 ? new Set(tags) : undefined,
    confirm: choice("MCP_CONFIRM", ["ask", "host"]) ?? "ask",
    secret: env.MCP_SECRET || undefined,
    filesDir: env.MCP_FILES_DIR ? resolve(env.MCP_FILES_DIR) : undefined,
    logLevel: choice("LOG_LEVEL", LOG_LEVELS) ?? "info",
    logResults: isOn("LOG_RESULTS"),
  };
}
