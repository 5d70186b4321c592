import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";

export interface HttpServer {
  url: string;
  process: ChildProcess;
  /** What the server has written to stderr. */
  log(): string;
  /** Sends SIGTERM, and gives the exit status. */
  stop(): Promise<number | null>;
}

/** Starts a built project with `--http` on loopback. It gets no variable but those in `env`. */
export async function serveOverHttp(
  project: string,
  env: Record<string, string> = {},
  { port = 0, nodeFlags = [] }: { port?: number; nodeFlags?: string[] } = {},
): Promise<HttpServer> {
  const args = [...nodeFlags, join(project, "dist", "server.js"), "--http", "--port", String(port)];
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "ignore", "pipe", "ipc"] });
  const exited = once(child, "close");
  let log = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => (log += text));

  const url = await new Promise<string>((resolve, reject) => {
    child.stderr?.on("data", function findUrl() {
      const found = /"url":"(.*?)"/.exec(log)?.[1];
      if (!found) return;
      child.stderr?.off("data", findUrl);
      resolve(found);
    });
    exited.then(() => reject(new Error(`The server did not start:\n${log}`)), reject);
  });
  return {
    url,
    process: child,
    log: () => log,
    async stop() {
      child.kill("SIGTERM");
      await exited;
      return child.exitCode;
    },
  };
}
