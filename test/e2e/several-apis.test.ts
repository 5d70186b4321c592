import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { selfSignedCertificate } from "../runtime/upstream/certificate.js";
import { type Connection, connect } from "../support/clients.js";
import { build, mcpkiln, runTests, succeed, typecheck, workspace } from "../support/project.js";

const parameter = (name: string, place: string, type = "string") => ({
  name,
  in: place,
  required: place === "path",
  schema: { type },
});
const record = {
  200: {
    description: "",
    content: { "application/json": { schema: { $ref: "#/components/schemas/Item" } } },
  },
};

/** Both services have `GET /records/{id}`, a schema `Item` and a scheme `key`. */
const spec = (fields: object, paths: object) => ({
  openapi: "3.1.0",
  info: { title: "", version: "" },
  security: [{ key: [] }],
  paths: {
    "/records/{id}": {
      get: { operationId: "getRecord", parameters: [parameter("id", "path")], responses: record },
    },
    ...paths,
  },
  components: {
    schemas: { Item: { type: "object", properties: fields } },
    securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } },
  },
});

const POLICY = spec(
  { holder: { type: "string" } },
  {
    "/orgs/{org}/policies": {
      get: {
        operationId: "listPolicies",
        parameters: [parameter("org", "path", "integer"), parameter("limit", "query", "integer")],
        responses: record,
      },
    },
    "/cache": { delete: { operationId: "flushCache", "x-internal": true, responses: {} } },
  },
);
const PAYMENT = spec({ cents: { type: "integer" } }, {});

const overlay = (name: string) => `overlay: 1.0.0
actions:
  - target: $.paths['/orgs/{org}/policies'].get
    update: { description: ${name}, x-gram: { name: findPolicies } }
`;

const SETTINGS = `
  paid_policy:
    uses: ["policy GET /records/{id}", payment getRecord]
    input: { id: { type: string } }
    readOnly: true
rules:
  - match: policy GET /**
    args: { org: { env: ORG }, limit: { fallback: 20 } }
`;

const HANDLER = `import type { Handler } from "../generated/handlers/paid_policy.js";

const handler: Handler = async ({ id }, { api }) => {
  const { holder } = await api["policy GET /records/{id}"]({ id });
  const { cents } = await api["payment GET /records/{id}"]({ id });
  return { holder, cents };
};

export default handler;
`;

const space = workspace();
const [serverCertificate, clientCertificate] = [selfSignedCertificate(), selfSignedCertificate()];
const paid: unknown[] = [];
const payment = createServer(
  { ...serverCertificate, ca: clientCertificate.cert, requestCert: true },
  ({ headers }, response) => {
    paid.push(headers["x-key"]);
    response.setHeader("content-type", "application/json").end('{"cents":500}');
  },
);
let project: string;
let drafted: string;
let policy: Stub;
let env: Record<string, string>;
const connections: Connection[] = [];

async function call(name: string, args: object, changes: Record<string, string> = {}) {
  const connection = await connect(project, { ...env, ...changes });
  connections.push(connection);
  policy.reply({ json: { holder: "王芳" } });
  return connection.client.callTool({ name, arguments: { ...args } });
}

beforeAll(async () => {
  space.write("policy.json", POLICY);
  space.write("payment.json", PAYMENT);
  space.write("mend.yaml", overlay("First."));
  const flags = "--from policy=policy.json --from payment=payment.json --overlay policy=mend.yaml";
  project = await space.create("desk", flags.split(" "));
  drafted = readFileSync(join(project, "mcp.yaml"), "utf8");
  space.write("desk/mcp.yaml", drafted.replace("\nskip:", `${SETTINGS}skip:`));
  space.write("desk/src/handlers/paid_policy.ts", HANDLER);
  space.write("desk/ca.pem", serverCertificate.cert);
  space.write("desk/client.pem", `${clientCertificate.cert}\n${clientCertificate.key}`);
  space.write("mend.yaml", overlay("Second."));
  await succeed(mcpkiln(["generate", "--offline"], { cwd: project }));
  await succeed(build(project));

  policy = await startStub();
  await new Promise<void>((resolve) => payment.listen(0, "127.0.0.1", resolve));
  env = {
    ORG: "9007199254740993",
    NODE_EXTRA_CA_CERTS: "ca.pem",
    POLICY_API_BASE_URL: policy.url,
    POLICY_API_AUTH_KEY: "policy-secret",
    PAYMENT_API_BASE_URL: `https://127.0.0.1:${(payment.address() as AddressInfo).port}`,
    PAYMENT_API_AUTH_KEY: "payment-secret",
    PAYMENT_API_CLIENT_CERT: "client.pem",
    PAYMENT_API_RETRIES: "0",
  };
});

afterAll(async () => {
  await Promise.all(connections.map(({ client }) => client.close()));
  await policy?.close();
  payment.close().closeAllConnections();
  space.remove();
});

it("drafts names that say their API only where they clash, and follows the spec's curation", () => {
  expect(drafted).toContain("policy_get_record: policy GET /records/{id}");
  expect(drafted).toContain("payment_get_record: payment GET /records/{id}");
  expect(drafted).toContain("find_policies: policy GET /orgs/{org}/policies");
  expect(drafted).toContain("- policy DELETE /cache # x-internal");
});

it("type-checks, passes its emitted tests, and is the same online as offline", async () => {
  await succeed(typecheck(project));
  await succeed(runTests(project, "tools"));
  await succeed(mcpkiln(["generate", "--check"], { cwd: project }));
});

it("gives each API its own credential and client certificate, from one handler", async () => {
  const result = await call("paid_policy", { id: "7" });
  expect(result.structuredContent).toEqual({ holder: "王芳", cents: 500 });
  expect(policy.requests.map(({ headers }) => headers["x-key"])).toEqual(["policy-secret"]);
  expect(paid).toEqual(["payment-secret"]);
});

it("fills arguments from the environment and a fallback, under the newest overlay", async () => {
  await call("find_policies", {});
  expect(policy.requests[0]?.url).toBe("/orgs/9007199254740993/policies?limit=20");
  const { tools } = await connections.at(-1)!.client.listTools();
  const tool = tools.find(({ name }) => name === "find_policies");
  expect(tool?.description).toContain("Second.");
  expect(tool?.inputSchema.properties).toEqual({ limit: expect.objectContaining({ default: 20 }) });
});

it.each([
  ["find_policies", {}, { ORG: "north" }, /ORG, which is not a whole number/],
  ["payment_get_record", { id: "7" }, { PAYMENT_API_CLIENT_CERT: "" }, /PAYMENT_API_CLIENT_CERT/],
  [
    "policy_get_record",
    { id: "7" },
    { POLICY_API_BASE_URL: "", API_BASE_URL: "http://127.0.0.1:1" },
    /Set POLICY_API_BASE_URL/,
  ],
])("%s names the variable that it lacks", async (name, args, changes, advice) => {
  expect(JSON.stringify(errorOf(await call(name, args, changes)))).toMatch(advice);
  expect(policy.requests).toEqual([]);
});

it.each([
  ["--from policy.json --from payment.json", "--from is given twice"],
  ["--from a=policy.json --base-url b=http://127.0.0.1", 'given for "b"'],
  ["--from policy.json --prefix a --prefix b", "--prefix is given twice"],
])("refuses create %s", async (flags, message) => {
  const ran = await mcpkiln(["create", "x", "--yes", ...flags.split(" ")], { cwd: space.dir });
  expect([ran.status, ran.stderr]).toEqual([2, expect.stringContaining(message)]);
});
