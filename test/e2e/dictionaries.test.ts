import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { type Stub, startStub } from "../../src/runtime/testing/stub.js";
import { errorOf } from "../../src/runtime/testing/test-server.js";
import { type Connection, connect } from "../support/clients.js";
import { build, mcpkiln, runTests, succeed, typecheck, workspace } from "../support/project.js";

const SERVICE = `package demo;
@RestController class Api {
  @GetMapping("/dict/{kind}") Reply dictionary(@PathVariable String kind) { return null; }
  @PostMapping("/members") Reply add(@Valid @RequestBody Member member) { return null; }
}
class Reply { public int code; public Object data; public long timestamp; }
class Member {
  @NotNull public String city;
  public List<Visit> visits;
  /** 证件类型 {@link IdType} */ public Integer idType;
}
class Visit { public String city; }
enum IdType { ID_CARD(1, "身份证"), PASSPORT(2, "护照"); final int value; final String label; }
`;
const MANIFEST = `name: members
api:
  source: service
  envelope: { field: code, success: 200, data: data, ignore: [timestamp] }
tools:
  add_member:
    operation: POST /members
    args:
      city: &city { enumFrom: { operation: "GET /dict/{kind}", args: { kind: city }, value: code, label: name } }
      visits.city: *city
  add_by_handler: { description: Adds one., uses: [POST /members], input: { type: { type: integer } } }
`;

const space = workspace();
let project: string;
let stub: Stub;
let server: Connection;
let cities: object[] | undefined;
const add = (args: Record<string, unknown>) =>
  server.client.callTool({ name: "add_member", arguments: args });
const requests = () => stub.requests.splice(0).map(({ method, url }) => `${method} ${url}`);

beforeAll(async () => {
  space.write("service/src/main/java/demo/Api.java", SERVICE);
  project = await space.create("members", ["--from", space.write("mcp.yaml", MANIFEST)]);
  await succeed(build(project));
  stub = await startStub();
  stub.reply(({ method }) => ({
    json:
      method === "POST" || cities ? { code: 200, data: cities } : { code: 500, data: "字典不存在" },
  }));
  server = await connect(project, { API_BASE_URL: stub.url });
});
afterAll(async () => {
  await server.client.close();
  await stub.close();
  space.remove();
});

it("sends nothing when the dictionary cannot be read, and gives the message in the data", async () => {
  expect(errorOf(await add({ city: "LUO_YANG" }))?.error).toMatch(/not sent.*字典不存在/);
  expect(requests()).toEqual(["GET /dict/city"]);
});

it("refuses a label, and lists its code first", async () => {
  cities = [{ code: "HE_NAN", name: "河南", children: [{ code: "LUO_YANG", name: "洛阳" }] }];
  expect(errorOf(await add({ city: "洛阳" }))).toMatchObject({
    code: "INVALID_ARGUMENTS",
    details: { allowed: [{ code: "LUO_YANG", name: "洛阳" }, { code: "HE_NAN" }] },
  });
  expect(requests()).toEqual(["GET /dict/city"]);
});

it("keeps the codes, and reads them again for a value that is new", async () => {
  await add({ city: "LUO_YANG" });
  expect(requests()).toEqual(["POST /members"]);
  cities?.push({ code: "AN_YANG", name: "安阳" });
  await add({ city: "AN_YANG" });
  expect(requests()).toEqual(["GET /dict/city", "POST /members"]);
});

it("checks a field inside a list", async () => {
  const result = await add({ city: "LUO_YANG", visits: [{ city: "AN_YANG" }, { city: "安阳" }] });
  expect(errorOf(result)?.error).toContain('visits.city: "安阳"');
});

it("passes its own tests, and lets a handler give a code as a number", async () => {
  await succeed(runTests(project, "test/generated/tools"));
  space.write(
    "members/src/handlers/add_by_handler.ts",
    readFileSync(join(project, "src/handlers/add_by_handler.ts"), "utf8").replace(
      /const handler[^]*/,
      'const handler: Handler = ({ type }, { api }) => api["POST /members"]({ city: "X", idType: type });\nexport default handler;\n',
    ),
  );
  await succeed(typecheck(project));
});

it("reports a code that the service adds", async () => {
  space.write(
    "service/src/main/java/demo/Api.java",
    SERVICE.replace('"护照")', '"护照"), OTHER(9, "其他")'),
  );
  expect((await mcpkiln(["generate", "--check"], { cwd: project })).stdout).toMatch(
    /idType.*can now also be 9/,
  );
});
