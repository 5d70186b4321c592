import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { freePort } from "../../support/free-port.js";
import { serveOverHttp } from "../../support/http-server.js";
import { redisUrl, startRedis } from "../soak/daemons.js";
import { startWorker } from "../shipping/workerd.js";

export interface Running {
  stop(): Promise<unknown>;
  log(): string;
}

/** Prepares what outlasts a restart, and gives the function that starts the server on `port`. */
type Deployment = (
  project: string,
  env: Record<string, string>,
  port: number,
  stateDir: string,
) => Promise<() => Promise<Running>>;

export const DEPLOYMENTS: Record<string, Deployment> = {
  async "one process with MCP_STATE_DIR"(project, env, port, MCP_STATE_DIR) {
    return () => replica(project, { ...env, MCP_STATE_DIR }, port);
  },

  /** Each request goes to the other replica than the last, so no step can rely on memory. */
  async "two replicas with Redis"(project, env, port) {
    const [redis, ...ports] = [await freePort(), await freePort(), await freePort()];
    await startRedis(redis);
    let turn = 0;
    const balancer = createServer((incoming, outgoing) => {
      const { method, url: path, headers } = incoming;
      const to = {
        host: "127.0.0.1",
        port: ports[turn++ % 2],
        method,
        path,
        headers,
        agent: false,
      };
      const onward = request(to, (reply) =>
        reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
      );
      incoming.pipe(onward.on("error", () => outgoing.destroy()));
    });
    await once(balancer.listen(port, "127.0.0.1"), "listening");
    onTestFinished(() => balancer.close().closeAllConnections());
    const own = {
      ...env,
      MCP_REDIS_URL: redisUrl(redis),
      MCP_PUBLIC_URL: `http://127.0.0.1:${port}`,
    };
    return async () => {
      const both = await Promise.all(ports.map((each) => replica(project, own, each)));
      return {
        stop: () => Promise.all(both.map((each) => each.stop())),
        log: () => both.map((each) => each.log()).join(""),
      };
    };
  },

  async workerd(project, env, port, durableObjectsPersist) {
    const bindings = { ...env, MCP_PUBLIC_URL: `http://127.0.0.1:${port}` };
    return () => startWorker(join(project, "worker"), bindings, { port, durableObjectsPersist });
  },
};

async function replica(
  project: string,
  env: Record<string, string>,
  port: number,
): Promise<Running> {
  const server = await serveOverHttp(project, env, { port });
  onTestFinished(() => server.stop().then(() => {}));
  return server;
}
