import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { freePort } from "../../support/free-port.js";

const NOBODY = 65_534;

export interface Gitea {
  url: string;
  /** The administrator's, whose name is `admin`. */
  token: string;
  /** Calls the API directly, as the administrator. */
  api: <Reply>(method: string, path: string, body?: unknown) => Promise<Reply>;
  stop: () => Promise<void>;
}

/** Starts the `gitea` on the PATH with an empty SQLite database, offline and on loopback. */
export async function startGitea(moreSettings = ""): Promise<Gitea> {
  const folder = mkdtempSync(join(tmpdir(), "mcpkiln-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const config = join(folder, "app.ini");
  writeFileSync(config, configuration(folder, port) + moreSettings);
  // Gitea refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;
  if (user) for (const path of [folder, config]) chownSync(path, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { PATH: process.env.PATH, HOME: folder } };
  const flags = ["--work-path", folder, "--config", config];
  const gitea = async (command: string): Promise<string> =>
    (await promisify(execFile)("gitea", [...flags, ...command.split(" ")], options)).stdout.trim();

  await gitea("migrate").catch((cause: unknown) => {
    throw new Error("This suite needs gitea and git on the PATH. conda-forge has both.", { cause });
  });
  await gitea(
    "admin user create --admin --username admin --email admin@example.com --random-password --must-change-password=false",
  );
  const token = await gitea("admin user generate-access-token --username admin --scopes all --raw");

  const server = spawn("gitea", [...flags, "web"], { ...options, stdio: "ignore" });
  const api: Gitea["api"] = async (method, path, body) => {
    const reply = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { authorization: `token ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`${method} ${path}: ${reply.status} ${text}`);
    return JSON.parse(text || "null");
  };
  const stop = async (): Promise<void> => {
    if (server.kill("SIGKILL")) await once(server, "exit");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };
  const ready = (triesLeft: number): Promise<unknown> =>
    api("GET", "/version").catch(async (error: unknown) => {
      if (triesLeft > 0) return setTimeout(200).then(() => ready(triesLeft - 1));
      await stop();
      throw error;
    });
  await ready(300);
  return { url, token, api, stop };
}

const configuration = (folder: string, port: number): string => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true

[database]
DB_TYPE = sqlite3
PATH = ${join(folder, "gitea.db")}
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000

[security]
INSTALL_LOCK = true

[cron.update_checker]
ENABLED = false

[log]
LEVEL = Error
`;
