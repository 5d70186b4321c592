import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { createProject, generateProject, lintProject } from "../../../src/index.js";
import { change, put, read, scratch } from "../../compiler/write/support.js";
import { shop, specOf } from "./support.js";

const listings = (root: string, tag: string) =>
  Object.fromEntries(
    JSON.parse(read(root, `src/generated/listings/${tag}.json`)).map((each) => [each.route, each]),
  );

describe("from a spec's words", () => {
  const WORDS = {
    "GET /cashier/dailySettle": ["dailySettle", "", "confirm"],
    "GET /cashier/rj": ["rj", "收费员日结", "confirm"],
    "GET /cashier/rjList": ["rjList", "日结记录", "read"],
    "GET /policy/surrender/{id}": ["", "", "confirm"],
    "GET /policy/surrender/{id}/quote": ["", "", "read"],
    "GET /保单/退保": ["", "", "confirm"],
    "GET /pay/reversal/{id}": ["reversal", "", "confirm"],
    "GET /transfers/{id}": ["", "", "read"],
    "GET /claim/zap": ["zap", "", "unsure"],
    "POST /claim/page": ["queryByPage", "分页查询理赔单", "write"],
    "POST /claim/search": ["", "", "write"],
    "POST /claim/fetch": ["getOrCreate", "", "write"],
    "POST /sms": ["getCode", "获取验证码", "write"],
    "POST /lists": ["", "", "write"],
    "POST /employee/pwd": ["resetPassword", "", "confirm"],
    "POST /repos/{id}/transfer": ["", "Transfer a repository", "confirm"],
  };

  it("drafts and lists each effect, and names a GET that shows none", async () => {
    const spec = JSON.parse(
      specOf(Object.fromEntries(Object.keys(WORDS).map((route) => [route, { tag: "all" }]))),
    );
    for (const [route, [operationId, summary]] of Object.entries(WORDS)) {
      const [method, path] = route.split(" ");
      Object.assign(spec.paths[path][method.toLowerCase()], { operationId, summary });
    }
    const cwd = scratch();
    put(cwd, "spec.json", JSON.stringify(spec));
    const { diagnostics } = await createProject({ cwd, dir: "p", from: "spec.json" });
    const root = join(cwd, "p");
    const tools = listings(root, "all");
    const { findings } = await lintProject(root);
    const unsure = findings
      .filter(({ code }) => code === "unknown-effect")
      .map((each) => each.capability);

    const found = Object.entries(tools).map(([route, { confirm, definition }]) => {
      const { readOnlyHint, destructiveHint } = definition.annotations;
      if (readOnlyHint) return [route, unsure.includes(definition.name) ? "unsure" : "read"];
      expect(destructiveHint).not.toBe(false);
      return [route, confirm ? "confirm" : "write"];
    });
    expect(Object.fromEntries(found)).toEqual(
      Object.fromEntries(Object.entries(WORDS).map(([route, row]) => [route, row[2]])),
    );
    expect(diagnostics.find(({ code }) => code === "unknown-effect")?.message).toContain(
      "GET /claim/zap",
    );
    expect(diagnostics.findLast(({ code }) => code === "unknown-effect")).toMatchObject({
      message: expect.stringContaining("POST /claim/page"),
    });
    expect(read(root, "mcp.yaml")).not.toMatch(/readOnly|confirm/);
  });
});

describe("from source", () => {
  const API = "service/src/main/java/app/Api.java";
  const SOURCE = `package app;
    @RestController @RequestMapping("/claims") class Api {
      ClaimMapper mapper;
      @PostMapping("/overview") Object overview() { return mapper.selectPage(); }
      @GetMapping("/report") Object report() { return mapper.selectList(); }
    }
    @Mapper interface ClaimMapper {
      @Select("select 1") Object selectPage();
      @Select("select 2") Object selectList();
      @Insert("insert into visit values (1)") Object insertVisit();
    }`;

  async function project(entries: string): Promise<string> {
    const root = scratch();
    put(root, API, SOURCE);
    put(root, "mcp.yaml", `name: claims\napi: { source: service }\n${entries}\n`);
    await generateProject(root);
    return root;
  }
  const startWriting = (root: string): void =>
    change(root, API, (text) => text.replace(/mapper\.select\w+/g, "mapper.insertVisit"));

  it("leaves an existing POST a write, and adopts a new one as a read", async () => {
    const kept = await project("tools: { overview: POST /claims/overview }");
    expect(listings(kept, "api")["POST /claims/overview"].definition.annotations.readOnlyHint).toBe(
      false,
    );

    const adopted = await project("tools: { report: GET /claims/report }");
    await generateProject(adopted, { adopt: true });
    expect(read(adopted, "mcp.yaml")).toContain("readOnly: true");
    expect(read(adopted, "src/generated/README.md")).toContain("ClaimMapper.selectPage");
  });

  it("names a readOnly that the source no longer supports, although it shows no write", async () => {
    const root = await project(
      "tools: { overview: { operation: POST /claims/overview, readOnly: true } }",
    );
    change(root, API, (text) => text.replace("mapper.selectPage()", "Gateway.query()"));
    expect((await generateProject(root)).diagnostics).toContainEqual(
      expect.objectContaining({
        code: "read-only-writes",
        message: expect.stringContaining("may write"),
      }),
    );
  });

  it("reports a read that starts to write, whether or not the manifest calls it read-only", async () => {
    const root = await project(`tools:
  overview: { operation: POST /claims/overview, readOnly: true }
  report: GET /claims/report
resources:
  summary: GET /claims/report`);
    startWriting(root);
    const { changes, diagnostics } = await generateProject(root);
    expect(changes.filter((each) => each.breaking).map(({ name }) => name)).toEqual([
      "overview",
      "report",
      "summary",
    ]);
    expect(diagnostics.map(({ code }) => code)).toEqual(
      expect.arrayContaining(["read-only-writes", "write-as-resource"]),
    );
    expect(read(root, "src/generated/catalog.ts")).toContain("writes: true");
  });
});

it("calls a change breaking when it breaks a handler's call", async () => {
  const manifest = `name: shop\napi: { source: ../spec.json }\ntools:\n  count: { description: Counts., uses: [GET /pets] }\n`;
  const root = await shop(manifest, specOf({ "GET /pets": { query: { kind: "string" } } }));
  put(root, "../spec.json", specOf({ "GET /pets": { query: { species: "string" } } }));
  const { changes } = await generateProject(root, { dryRun: true });
  expect(changes).toMatchObject([{ name: "count", breaking: true }]);
});

it("offers only the filters that the SQL reads, and keeps those that the manifest or a handler may use", async () => {
  const root = scratch();
  put(
    root,
    "service/src/main/java/app/Api.java",
    `package app;
     @RestController @RequestMapping("/members") class Api {
       Members members;
       @GetMapping({"/a", "/b", "/c", "/d"}) Object list(Member q) { return members.search(q); }
     }
     @Data class Member { String name; String gender; String phone; Integer pageNum; }
     interface Members { @Select("select * from member where name = #{q.name}") Object search(@Param("q") Member q); }`,
  );
  put(
    root,
    "mcp.yaml",
    `name: members
api: { source: service }
tools:
  plain: GET /members/a
  named: { operation: GET /members/b, args: { sex: { from: gender } } }
  handled: { operation: GET /members/c, handler: true }
  chosen: { operation: GET /members/d, only: [phone] }
`,
  );
  const { diagnostics } = await generateProject(root);
  const offered = Object.values(listings(root, "api")).map(({ definition }) => [
    definition.name,
    Object.keys(definition.inputSchema.properties)
      .filter((name) => name !== "allPages")
      .join(" "),
  ]);
  expect(Object.fromEntries(offered)).toEqual({
    plain: "name pageNum",
    named: "name sex pageNum",
    handled: "name gender phone pageNum",
    chosen: "phone",
  });
  expect(diagnostics.find(({ code }) => code === "unread-filter")?.message).toBe(
    "plain: the service never reads gender, phone, so the tool does not offer them.",
  );
});
