import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import type { Workspace } from "./project.js";

export const ID_NUMBER = "11010519491231002X";
export const ROWS = 250;

const id = { name: "id", in: "path", required: true, schema: { type: "string" } };
const responses = { 200: { description: "OK", content: { "application/json": { schema: {} } } } };
const spec = (paths: object) => ({
  openapi: "3.1.0",
  info: { title: "Desk", version: "1" },
  paths,
});

const MANIFEST = `name: desk
serverVersion: 2.3.4
api:
  source: claims.json
  baseUrl: http://127.0.0.1:9
  auth: { type: bearer }
apis:
  policy: { source: policy.json }
redact:
  everywhere: [{ field: idCard, style: token }]
tools:
  get_claim: GET /claims/{id}
  list_claims: GET /claims
  file_claim: POST /claims
  delete_claim: DELETE /claims/{id}
  get_policy: policy GET /policies/{id}
resources:
  rules: { uri: "desk://rules", file: rules.md }
prompts:
  review:
    description: Review a claim.
    input: { id: { type: string } }
    messages: [{ role: user, content: "审核 {{id}}" }]
`;

/** A project over two small APIs, for the suites that run a server outside its own folder. */
export function createDesk(space: Workspace, builtins = ["call_read_tool"]): Promise<string> {
  const claims = {
    "/claims": { get: { summary: "List claims", responses }, post: { responses } },
    "/claims/{id}": {
      parameters: [id],
      get: { summary: "Get a claim", responses },
      delete: { responses },
    },
  };
  space.write("source/claims.json", spec(claims));
  space.write(
    "source/policy.json",
    spec({ "/policies/{id}": { get: { parameters: [id], responses } } }),
  );
  space.write("source/rules.md", "理赔规则");
  const manifest = space.write(
    "source/mcp.yaml",
    `${MANIFEST}builtins: [${builtins.join(", ")}]\n`,
  );
  return space.create("desk", ["--from", manifest]);
}

export interface DeskApi {
  /** The variables that lead a server to it. */
  env: Record<string, string>;
  /** Each request, as `METHOD /path Authorization`. */
  requests: string[];
  close(): void;
}

/** Both APIs on loopback. Replies are compressed, and a POST loses its connection. */
export async function startDeskApi(): Promise<DeskApi> {
  const requests: string[] = [];
  const claim = (id: string) => ({
    id,
    idCard: ID_NUMBER,
    note: "门诊医疗费用报销申请已受理".repeat(5),
  });
  const server = createServer(({ method, url = "", headers, socket }, response) => {
    requests.push(`${method} ${url} ${headers.authorization ?? ""}`.trim());
    if (method === "POST") return void socket.destroy();
    const id = url.split("/")[2];
    const all = Array.from({ length: ROWS }, (_, index) => claim(`row-${index}`));
    const body = id === "missing" ? { message: "理赔不存在" } : id ? claim(id) : all;
    response.writeHead(id === "missing" ? 404 : 200, {
      "content-type": "application/json",
      "content-encoding": "gzip",
    });
    response.end(gzipSync(JSON.stringify(body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    env: { API_BASE_URL: url, API_AUTH: "desk-token", POLICY_API_BASE_URL: url },
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
