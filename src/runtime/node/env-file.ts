import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { SettingsError } from "../../contract/errors.js";
import { decodeFile } from "./encoding.js";

/** Adds the project's `.env` to `env`. A variable that is already set wins. */
export function loadEnvFile(root: string, env: Record<string, string | undefined>): void {
  const file = join(root, ".env");
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    // A folder named .env is a Python virtual environment.
    if (code === "ENOENT" || code === "EISDIR") return;
    throw new SettingsError(`${file} cannot be read (${code}). Check its permissions.`);
  }
  const text = decodeFile(bytes) ?? Buffer.from(bytes).toString();
  const values: typeof env = { ...parseEnv(text.replace(/\r\n?/g, "\n")) };
  values.MCP_FILES_DIR &&= resolve(root, values.MCP_FILES_DIR);
  // The blanks of a copied .env.example mean "not set".
  for (const [name, value] of Object.entries(values)) if (value) env[name] ??= value;
}
