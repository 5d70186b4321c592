import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { freePort } from "../../support/free-port.js";
import { mcpkiln, REPO, workspace } from "../../support/project.js";
import { type MockApi, Raw } from "./mock-api.js";
import { projectOver, verify } from "./project.js";
import { cursorPaged, plainRest, ruoyiLike } from "./sound-apis.js";

const ENV = { API_AUTH_KEY: "made-up-token", FEED_API_AUTH_LOGIN: "ann:made-up-password" };
const HTML = { "content-type": "text/html" };

const space = workspace();
let [api, hr, feed]: MockApi[] = [];
let project: string;
const sent = () => [api, hr, feed].flatMap(({ requests }) => requests);

beforeAll(async () => {
  [api, hr, feed] = await Promise.all([plainRest(), ruoyiLike(), cursorPaged()]);
  project = await projectOver(space, { api, hr, feed });
});
beforeEach(() => {
  for (const each of [api, hr, feed]) Object.assign(each, { requests: [], gate: undefined });
});
afterAll(() => {
  for (const each of [api, hr, feed]) each.close();
  space.remove();
});

it("finds nothing in sound services, sends only reads, and has nothing to fix", async () => {
  const manifest = readFileSync(join(project, "mcp.yaml"), "utf8");
  const result = await verify(project, ["--fix"], { ...ENV, MCP_TOOLS: "search" });
  expect(result).toMatchObject({ status: 0, ok: true, findings: [], requests: sent().length });
  expect(result.statuses).toEqual({
    get_health: "passed",
    list_orders: "passed",
    get_order: "passed",
    list_stores: "passed",
    list_notices: "passed",
    list_users: "passed",
    get_user: "passed",
    list_events: "passed",
    list_kinds: "passed",
    get_invoice: "unreached",
    get_coupon: "unreached",
    get_label: "skipped",
    cancel_order: "skipped",
    kick: "skipped",
    create_order: "skipped",
  });
  expect(result.tools).toContainEqual(
    expect.objectContaining({ name: "get_coupon", missing: ["code"] }),
  );
  expect(result.tools).toContainEqual({
    name: "get_user",
    status: "passed",
    masked: ["idCard", "password"],
  });
  expect(JSON.stringify(result.notes)).not.toContain("_files");
  expect(result.notes).toContainEqual(
    expect.objectContaining({ code: "extra-field", field: "etag" }),
  );
  expect(result.notes).toContainEqual(
    expect.objectContaining({ code: "null-field", field: "note" }),
  );
  expect(result.stderr).toContain(api.url);
  expect(sent().filter((request) => /^POST|cancel|kick/.test(request))).toEqual([]);
  expect(readFileSync(join(project, "mcp.yaml"), "utf8")).toBe(manifest);
});

it("takes values from --set, and outlasts a passing failure and a rate limit", async () => {
  api.gate = () =>
    [new Raw(503), new Raw(429, {}, { "retry-after": "0" })][api.requests.length - 1];
  const result = await verify(
    project,
    ["--include", "/coupons/*", "--set", "code=SPRING-SALE-9", "--set", "cod=1"],
    ENV,
  );
  expect(result).toMatchObject({
    status: 0,
    requests: 3,
    statuses: { get_coupon: "passed", get_order: "skipped" },
  });
  expect(result.stderr).toContain("No argument takes what --set gives for cod.");
  expect(result.stdout + result.stderr).not.toContain("SPRING-SALE");
});

it("proves nothing on the project's own mock, and says so", async () => {
  const manifest = readFileSync(join(project, "mcp.yaml"), "utf8");
  const items = [1, 2].map((id) => ({ id, status: `s${id}`, amount: "much", email: "a@b.cn" }));
  api.gate = ({ url }) =>
    new Raw(url === "/api/stores" ? 500 : 200, { items, total: 9 }, { "x-sample-data": "true" });
  const result = await verify(project, ["--fix"], ENV);
  expect(result).toMatchObject({ status: 0, isMock: true, findings: [] });
  expect(result.statuses).toMatchObject({ list_orders: "passed", list_stores: "unreached" });
  expect(result.stderr).toContain("mock, so the run proves nothing about the API.");
  expect(readFileSync(join(project, "mcp.yaml"), "utf8")).toBe(manifest);
});

it("stops when a rate limit outlasts the run", async () => {
  api.gate = () => new Raw(429, {}, { "retry-after": "3600" });
  expect(await verify(project, [], ENV)).toMatchObject({
    status: 1,
    stopped: "rate-limit",
    requests: 1,
  });
});

it("keeps to its budget, even inside a call that is redirected", async () => {
  api.gate = () => new Raw(302, "", { location: `/api/moved-${api.requests.length}` });
  expect(await verify(project, ["--max-requests", "3"], ENV)).toMatchObject({
    stopped: "budget",
    requests: 3,
  });
  expect(sent()).toHaveLength(3);
});

it.skipIf(process.platform === "win32")("gives a partial report after Ctrl-C", async () => {
  const args = [join(REPO, "bin", "mcpkiln.js"), "verify", project, "--json"];
  const child = spawn(process.execPath, args, { env: { ...process.env, ...ENV }, detached: true });
  // As a terminal does, this signals the server too. The request is never answered.
  hr.gate = () => new Promise(() => process.kill(-child.pid!, "SIGINT"));
  const [output, [status]] = await Promise.all([child.stdout.toArray(), once(child, "close")]);
  const { stopped, tools } = JSON.parse(output.join(""));
  expect({ status, stopped }).toEqual({ status: 130, stopped: "interrupted" });
  expect(tools).toContainEqual({ name: "list_orders", status: "passed" });
});

it("refuses a selector that matches nothing, before any request", async () => {
  const { status, stderr } = await mcpkiln(["verify", project, "--include", "list_order"]);
  expect({ status, sent: sent() }).toEqual({ status: 2, sent: [] });
  expect(stderr).toContain("list_orders");
});

describe("the connection", () => {
  const said = ({ findings }: Awaited<ReturnType<typeof verify>>) =>
    findings.map(({ code, message, fix }) => `${code}: ${message} ${fix}`);

  it("tells a wrong address, a wrong base path and a refused login apart", async () => {
    feed.gate = () => new Raw(401);
    const result = await verify(project, [], {
      ...ENV,
      API_BASE_URL: `http://127.0.0.1:${await freePort()}`,
      HR_API_BASE_URL: hr.url.replace("/api", ""),
    });
    expect(said(result).sort()).toEqual([
      expect.stringMatching(/^connection: Nothing answers at .*ECONNREFUSED/),
      expect.stringMatching(/^connection: hr: .*base path \/api has them.*HR_API_BASE_URL/),
      expect.stringMatching(/^credentials: feed: .*login was refused/),
    ]);
    expect(result).toMatchObject({ status: 1, stopped: "connection" });
    expect(result.findings.map(({ code }) => code).sort()).toEqual([
      "connection",
      "connection",
      "credentials",
    ]);
    expect([feed.requests.length, hr.requests.length]).toEqual([1, 2]);
    expect(Object.values(result.statuses)).not.toContain("failed");
  });

  it("tells a missing credential, a missing header and a login page apart", async () => {
    api.gate = ({ url }) => (url === "/api/health" ? undefined : new Raw(401));
    hr.gate = () =>
      new Raw(400, { message: "Required request header 'X-Tenant-Id' is not present" });
    feed.gate = () => new Raw(200, '<html><form><input type="password"></form></html>', HTML);
    const result = await verify(project, []);
    expect(said(result).sort()).toEqual([
      expect.stringMatching(
        /^credentials: The API answered 401, and no credential is set.*API_AUTH_KEY/,
      ),
      expect.stringMatching(/^credentials: feed: .*login page/),
      expect.stringMatching(/^credentials: hr: .*header X-Tenant-Id is missing/),
    ]);
    expect(result.requests).toBeLessThan(9);
  });

  it("finds the header that a token belongs in, and knows a front end from an API", async () => {
    hr.gate = ({ headers }) =>
      headers.token === "made-up" ? undefined : new Raw(200, { code: 401, msg: "请先登录" });
    feed.gate = () => new Raw(200, '<!doctype html><html><div id="app"></div></html>', HTML);
    const result = await verify(project, ["--include", "list_users", "--include", "list_events"], {
      ...ENV,
      HR_API_AUTH: "made-up",
    });
    expect(said(result).sort()).toEqual([
      expect.stringMatching(/^connection: feed: A web page answers/),
      expect.stringMatching(
        /^credentials: hr: HR_API_AUTH is not sent, and works as "token: <credential>"/,
      ),
    ]);
  });
});
