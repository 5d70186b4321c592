import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "dotenv";
import { isFile, readIfPresent, STATE_FOLDER } from "../../compiler/write/disk.js";
import { byteOrderMark } from "../../wire/charset.js";

/** The variables that have a value in the project's `.env`. */
export function readEnv(root: string): Record<string, string> {
  const bytes = isFile(join(root, ".env")) && readIfPresent(root, ".env");
  const values = bytes ? parse(new TextDecoder(byteOrderMark(bytes)).decode(bytes)) : {};
  return Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim()));
}

/**
 * Each command starts a server of its own, so tokens pass from one to the next only if they share
 * a key. Unless the project sets `MCP_SECRET`, a random one is kept where git and Docker ignore it.
 */
export function tokenKey(root: string): { MCP_SECRET?: string } {
  if (process.env.MCP_SECRET?.trim() || readEnv(root).MCP_SECRET) return {};
  const [folder, file] = [join(root, STATE_FOLDER), join(root, STATE_FOLDER, "tokens.key")];
  try {
    if (!existsSync(file)) {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, ".gitignore"), "*\n");
      writeFileSync(file, randomBytes(32).toString("base64url"), { flag: "wx", mode: 0o600 });
    }
  } catch {
    // Another command has just made the key, or the folder is read-only and tokens last for one command.
  }
  return existsSync(file) ? { MCP_SECRET: readFileSync(file, "utf8") } : {};
}
