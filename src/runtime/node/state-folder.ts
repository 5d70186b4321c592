import { createHash, randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { SettingsError, ToolError } from "../../base/errors.js";
import type { Records } from "../base/store.js";

const SWEEP_MS = 3600_000;
const RECORD_FILE = /^[\da-f]{64}$/;

/**
 * Records in `MCP_STATE_DIR`, one file each, whose first line is when it expires. The files are
 * small, and work that never pauses cannot interleave, so the calls are synchronous.
 */
export function createFolderRecords(folder: string, namespace: string): Records {
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
    // A folder that is new, and perhaps inside a project, stays out of git.
    if (fs.readdirSync(folder).length === 0) fs.writeFileSync(join(folder, ".gitignore"), "*\n");
  } catch (cause) {
    const problem = `MCP_STATE_DIR must be a folder that the server can write to (${codeOf(cause)}).`;
    throw new SettingsError(problem, { cause });
  }
  let sweptAt = 0;

  /** Removes a file that has expired. */
  function read(path: string): string | undefined {
    const text = unless("ENOENT", () => fs.readFileSync(path, "utf8"));
    // Another process may have made the file, and not yet filled it.
    if (text === undefined || (text === "" && Date.now() - fs.statSync(path).mtimeMs < 10_000))
      return text;
    const end = text.indexOf("\n");
    if (Number(text.slice(0, end)) > Date.now()) return text.slice(end + 1);
    fs.rmSync(path, { force: true });
    return undefined;
  }

  /** Fails if the file exists. */
  function create(path: string, value: string, ttlMs: number, flush = false): true {
    fs.writeFileSync(path, `${Date.now() + ttlMs}\n${value}`, { flag: "wx", mode: 0o600, flush });
    return true;
  }

  /** A crash leaves the old file or the new one, whole. */
  function replace(path: string, value: string, ttlMs: number): void {
    const draft = `${path}.${randomUUID()}`;
    create(draft, value, ttlMs, true);
    fs.renameSync(draft, path);
    if (Date.now() - sweptAt > SWEEP_MS) void sweep().catch(() => {});
  }

  async function sweep(): Promise<void> {
    sweptAt = Date.now();
    for await (const { name } of await fs.promises.opendir(folder))
      if (RECORD_FILE.test(name)) read(join(folder, name));
  }

  async function at<Value>(key: string, work: (path: string) => Value): Promise<Value> {
    try {
      return work(join(folder, createHash("sha256").update(`${namespace}:${key}`).digest("hex")));
    } catch (cause) {
      const problem = `The server cannot use MCP_STATE_DIR (${codeOf(cause)}).`;
      throw new ToolError("UPSTREAM_UNAVAILABLE", problem, { cause });
    }
  }

  return {
    isDurable: true,
    get: (key) => at(key, read),
    put: (key, value, ttlMs) => at(key, (path) => replace(path, value, ttlMs)),
    add: (key, value, ttlMs) =>
      at(key, (path) => {
        if (read(path) !== undefined) return false;
        return unless("EEXIST", () => create(path, value, ttlMs)) ?? false;
      }),
    delete: (key) => at(key, (path) => fs.rmSync(path, { force: true })),
  };
}

const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

function unless<Value>(code: string, work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (codeOf(error) === code) return undefined;
    throw error;
  }
}
