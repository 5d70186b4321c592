import { fork } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { succeed } from "../../support/project.js";
import type { Npm } from "./npm.js";
import { freePort } from "../../support/free-port.js";

const VERDACCIO = join(import.meta.dirname, "node_modules", "verdaccio", "bin", "verdaccio");

export interface Registry {
  /** The settings that point npm at it. */
  env: Record<string, string>;
  stop(): void;
}

/** Verdaccio on loopback. It passes every name on to the usual registry but this package's own. */
export async function startRegistry(home: string, npm: Npm): Promise<Registry> {
  if (!existsSync(VERDACCIO)) await succeed(npm(["ci"], { cwd: import.meta.dirname }));
  const usual = (await succeed(npm(["config", "get", "registry"]))).stdout.trim();
  const host = `127.0.0.1:${await freePort()}`;
  const config = join(home, "verdaccio.yaml");
  writeFileSync(
    config,
    JSON.stringify({
      storage: join(home, "storage"),
      listen: host,
      web: { enable: false },
      log: { type: "stdout", level: "fatal" },
      uplinks: { usual: { url: usual, cache: false, timeout: "120s", max_fails: 100 } },
      packages: {
        "*mcpkiln*": { access: "$all", publish: "$all" },
        "**": { access: "$all", proxy: "usual" },
      },
    }),
  );
  const server = fork(VERDACCIO, ["--config", config], { execArgv: [] });
  await new Promise((resolve, reject) => {
    server.once("message", resolve);
    server.once("exit", (status) => reject(new Error(`Verdaccio exited with ${status}.`)));
  });

  // npm will not publish without a token, though this registry wants none.
  const userconfig = join(home, "npmrc");
  writeFileSync(userconfig, `//${host}/:_authToken=unused\n`);
  return {
    env: { npm_config_registry: `http://${host}/`, npm_config_userconfig: userconfig },
    stop: () => void server.kill("SIGKILL"),
  };
}
