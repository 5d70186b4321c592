import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { parse, stringify } from "yaml";
import { build, succeed, type Workspace } from "../../support/project.js";

const fixture = (name: string): string =>
  readFileSync(new URL(`fixtures/claims/${name}`, import.meta.url), "utf8");

/** Emits and builds the claims server, with more settings under `api`. */
export async function emitClaims(
  space: Workspace,
  name: string,
  api: object = {},
): Promise<string> {
  const manifest = parse(fixture("mcp.yaml"));
  Object.assign(manifest.api, api);
  space.write(`${name}-input/openapi.yaml`, fixture("openapi.yaml"));
  const from = space.write(`${name}-input/mcp.yaml`, stringify(manifest));
  const project = await space.create(name, ["--from", from]);
  await succeed(build(project));
  return project;
}

/** The API behind it. `identify` adds to a reply, or throws to refuse the request with a 401. */
export async function startClaimsApi(
  identify: (headers: IncomingHttpHeaders) => Promise<object> = () => Promise.resolve({}),
) {
  const requests: { line: string; headers: IncomingHttpHeaders }[] = [];
  const server = createServer(({ method, url = "", headers }, response) => {
    requests.push({ line: `${method} ${url}`, headers });
    const reply = (status: number, body?: object): void => {
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    };
    const id = decodeURIComponent(url.replace("/claims/", ""));
    identify(headers).then(
      (identity) => {
        if (id === "missing") reply(404, { message: "No such claim" });
        else if (method === "DELETE") reply(204);
        else reply(200, { id, status: "open", ...identity });
      },
      () => reply(401, { message: "Bad token" }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
