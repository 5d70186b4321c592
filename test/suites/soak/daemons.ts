import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { freePort } from "../../support/free-port.js";

export async function stop(child: ChildProcess, signal: NodeJS.Signals): Promise<number | null> {
  if (child.exitCode === null && child.signalCode === null) {
    child.kill(signal);
    await once(child, "exit");
  }
  return child.exitCode;
}

async function startDaemon(command: string, args: string[], port: number): Promise<ChildProcess> {
  const env = { ...process.env, PATH: [process.env.PATH, "/usr/sbin"].join(delimiter) };
  const child = spawn(command, args, { env, stdio: ["ignore", "ignore", "inherit"] });
  await once(child, "spawn").catch((cause: unknown) => {
    throw new Error(`${command} is missing: apt-get install nginx-light redis-server`, { cause });
  });
  onTestFinished(async () => {
    await stop(child, "SIGKILL");
  });
  await vi.waitFor(
    async () => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      socket.destroy();
    },
    { timeout: 20_000 },
  );
  return child;
}

export const REDIS_PASSWORD = "redis-password-7c1e";

export const redisUrl = (port: number): string => `redis://:${REDIS_PASSWORD}@127.0.0.1:${port}`;

export function startRedis(port: number): Promise<ChildProcess> {
  const settings = {
    bind: "127.0.0.1",
    port,
    save: "",
    requirepass: REDIS_PASSWORD,
    dir: tmpdir(),
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  return startDaemon("redis-server", args, port);
}

/** Routes as docs/deployment.md advises: older clients by their token, and newer ones anywhere. */
export async function startNginx(replicaPorts: number[]): Promise<string> {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "mcpkiln-nginx-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off;
    master_process off;
    pid nginx.pid;
    error_log error.log;
    events { worker_connections 1024; }
    http {
      access_log off;
      ${temporary.map((name) => `${name}_temp_path ${name};`).join("\n")}
      map $http_mcp_protocol_version $mcp_route {
        2026-07-28 $request_id;
        default $http_authorization;
      }
      upstream mcp {
        hash $mcp_route consistent;
        ${replicaPorts.map((replica) => `server 127.0.0.1:${replica} fail_timeout=2s;`).join("\n")}
        keepalive 64;
      }
      server {
        listen 127.0.0.1:${port};
        location / {
          proxy_pass http://mcp;
          proxy_http_version 1.1;
          proxy_set_header Connection "";
          proxy_set_header Host $host;
        }
      }
    }`,
  );
  await startDaemon("nginx", ["-p", folder, "-e", "error.log", "-c", "nginx.conf"], port);
  return `http://127.0.0.1:${port}/mcp`;
}
