import { describe, expect, it } from "vitest";
import { readApi, readDto } from "./support.js";

const RELATION = `enum Relation { SELF(1, "本人", 9), SPOUSE(2, "配偶", 8); int value; String label; int order; }`;

describe("codes", () => {
  it.each([
    ["@InEnum(Relation.class) Integer x", { enum: [1, 2] }],
    ["/** 关系 {@link Relation} */ Long x", { enum: [1, 2] }],
    ["/** 关系\n @see Relation#getValue() */ int x", { enum: [1, 2] }],
    ["@CheckEnum(value = Relation.class) String x", { enum: ["1", "2"] }],
    ["@InEnum(Relation.class) List<Integer> x", { items: { enum: [1, 2] } }],
  ])("are enforced for %s", async (field, schema) => {
    const { x } = (await readDto([`@Data class Dto { ${field}; }`, RELATION])).properties("Dto");
    expect(x).toMatchObject({
      ...schema,
      description: expect.stringContaining("1: 本人; 2: 配偶"),
    });
  });

  it("are only listed where the text mentions the enum, and absent where their field is in doubt", async () => {
    const reading = await readDto([
      `@Data class Dto { @Schema(description = "参见 SexEnum") Integer sex; /** {@link Size} */ Integer size; }`,
      `enum SexEnum { MALE(1, "男"), FEMALE(2, "女"); int sex; String label; }`,
      `enum Size { S(1, 2), M(3, 4); int width; int height; }`,
    ]);
    const { sex, size } = reading.properties("Dto");
    expect([sex.enum, sex.description]).toEqual([undefined, "参见 SexEnum\n1: 男; 2: 女"]);
    expect([size.enum, size.description]).toEqual([undefined, "Size"]);
  });
});

describe("code below the handler", () => {
  const list = `Claims claims; @GetMapping("/x") List<String> list() { return claims.select(); }`;
  const service = `@Service class Claims { List<String> select() { Paging.startPage(); return null; } }`;

  it("names the paging parameters", async () => {
    const paging = `class Paging { static final String PAGE = "currentPage";
      static void startPage() { r.getParameter("token"); PageHelper.startPage(r.getParameter(PAGE), r.getParameter("pageSize")); } }`;
    const reading = await readApi(list, [service, paging]);
    expect(Object.keys(reading.parameters("GET /x"))).toEqual(["currentPage", "pageSize"]);
  });

  it("is warned of when it pages out of sight", async () => {
    expect((await readApi(list, [service])).warnings).toMatchObject([
      { code: "java-hidden-paging" },
    ]);
  });

  it("names the keys of JSON text, and the fields of the class that a body is parsed into", async () => {
    const reading = await readApi(
      `Claims claims;
       @GetMapping("/x") void list(String search, String name) { Json.field(search, "status"); Text.or(name, "none"); }
       @PostMapping("/x") void add(@RequestBody JSONObject given) { claims.add(1, given); }
       @PutMapping("/x") void put(@RequestBody JSONObject given) {}`,
      [
        `class Json { static String field(String json, String key) { return JSON.parseObject(json).getString(key); } }`,
        `class Text { static String or(String text, String other) { return text; } }`,
        `@Service class Claims { void add(int n, JSONObject obj) { obj.getString("note"); JSON.parseObject(obj.toJSONString(), Claim.class); } }`,
        `class Claim { /** 保单号 */ public String policyNo; }`,
      ],
    );
    const { search, name } = reading.parameters("GET /x");
    expect([search.description, name.description]).toEqual([
      "JSON text. Its keys include status.",
      undefined,
    ]);
    expect(reading.at("POST /x", "requestBody").description).toBe(
      "Its keys include note, policyNo (String: 保单号).",
    );
    expect(reading.warnings).toMatchObject([
      { code: "java-open-body", message: expect.stringContaining("Api.put") },
    ]);
  });

  it.each([
    ['new SimpleDateFormat("yyyyMMdd").parse(day)', "yyyyMMdd"],
    ["LocalDateTime.parse(day, FORMAT)", "yyyy/MM/dd HH:mm"],
    ["LocalDate.parse(day)", "yyyy-MM-dd"],
    ['mapper.find(day + " 23:59:59")', "a date with no time, such as 2026-01-31"],
  ])("shows the date format in %s", async (code, format) => {
    const reading = await readApi(
      `Days days; @GetMapping("/x") void list(String since) { days.find(since); }`,
      [
        `@Service class Days { static final DateTimeFormatter FORMAT = DateTimeFormatter.ofPattern("yyyy/MM/dd HH:mm");
         void find(String day) { ${code}; } }`,
      ],
    );
    expect(reading.parameters("GET /x").since.description).toBe(`Format: ${format}.`);
  });
});

it("warns of advice that decrypts bodies, and not of other advice", async () => {
  const reading = await readApi(`@GetMapping("/x") void x() {}`, [
    `class Secret extends RequestBodyAdviceAdapter { Object beforeBodyRead(Object m) { return sm4.decrypt(m); } }`,
    `class Logging extends RequestBodyAdviceAdapter { }`,
  ]);
  expect(reading.warnings).toMatchObject([{ message: expect.stringMatching(/^Secret decrypts/) }]);
});
