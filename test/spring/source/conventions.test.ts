import { describe, expect, test } from "vitest";
import { detectEnvelope } from "../../../src/compiler/dialects/envelope.js";
import { java, readApi, readDto, readTree, SETTINGS } from "./support.js";

const HANDLER = `@GetMapping("/x") Claim get() {}`;
const CLAIM = `@Data class Claim { Long id; }`;
const RESULT = `@Data class R<T> { int code; String msg; T data; static <T> R<T> of(T t) {} }`;

describe("an envelope that no signature shows", () => {
  const advice = (member: string): string => `@RestControllerAdvice class Advice { ${member} }`;
  const writing = (code: string): string =>
    advice(`Object beforeBodyWrite(Object body) { ${code} }`);
  const handling = `@ExceptionHandler R<?> on(Exception e) { return new R<>(); }`;

  test.each([
    ["advice", writing("return body instanceof R ? body : R.of(body);"), "code"],
    ["an exception handler that answers 200", advice(handling), "code"],
    [
      "one that sets a status",
      advice(`@ResponseStatus(HttpStatus.BAD_REQUEST) ${handling}`),
      undefined,
    ],
    ["advice that only logs", writing("log(R.of(body)); return body;"), undefined],
  ])("in %s", async (_, source, field) => {
    const api = await readApi(HANDLER, [CLAIM, RESULT, source]);
    expect(detectEnvelope(api.source.document)?.field).toBe(field);
    expect(api.warnings).toEqual([]);
  });

  test("in a map that a helper fills", async () => {
    const api = await readApi(`@GetMapping("/x") Object get() { return Replies.ok(1); }`, [
      `class Replies { static Object ok(Object data) {
        Map<String, Object> page = new HashMap<>(), map = Maps.newHashMap();
        page.put("total", 1); map.put("errno", 0); map.put("errmsg", ""); map.put("data", data); return map; } }`,
    ]);
    expect(api.source.document["x-envelope-fields"]).toEqual(["errno", "errmsg", "data"]);
  });

  test("in a jar is a warning", async () => {
    const api = await readApi(`@GetMapping("/x") ApiResult<Claim> get() {}`, [CLAIM]);
    expect(api.warnings.map(({ code }) => code)).toContain("java-unread-envelope");
  });

  test("in advice that cannot be read is a warning", async () => {
    const api = await readApi(HANDLER, [CLAIM, writing("return Vendor.wrap(body);")]);
    expect(api.warnings).toMatchObject([{ code: "java-reply-advice" }]);
  });
});

describe("the JSON library", () => {
  const DTO = `@Data class Dto { @JSONField(name = "fast") @SerializedName("gson") @JsonProperty("jackson") String a; String pId; }`;
  const config = (code: string, annotation = ""): string =>
    `package app;\n${annotation} class Config implements WebMvcConfigurer {
      void configureMessageConverters(List<?> all) { var c = new FastJsonHttpMessageConverter(); ${code} } }`;
  const client = `class Http { @Bean RestTemplate rest() { add(0, new FastJsonHttpMessageConverter()); } }`;

  test.each([
    ["Fastjson put first", [config("all.add(0, c);")], "", ["fast", "pId"], 0],
    [
      "Fastjson without Boot's converters",
      [config("all.add(c);", "@EnableWebMvc")],
      "",
      ["fast", "pId"],
      0,
    ],
    ["Fastjson put last", [config("all.add(c);")], "", ["jackson", "pid"], 1],
    ["Fastjson in a client", [client], "", ["jackson", "pid"], 0],
    ["Gson", [], "spring.mvc.converters.preferred-json-mapper: gson", ["gson", "pId"], 0],
  ])("%s", async (_, classes, settings, names, warnings) => {
    const api = await readDto([DTO, ...classes], settings);
    expect(Object.keys(api.properties("Dto"))).toEqual(names);
    expect(api.warnings).toHaveLength(warnings);
  });
});

test("a body read through a @JsonView is a warning", async () => {
  const api = await readApi(
    `@PutMapping("/x") void put(@JsonView(Public.class) @RequestBody Claim c) {}`,
    [CLAIM],
  );
  expect(api.warnings).toMatchObject([{ code: "java-json-view" }]);
});

describe("the header of the token", () => {
  const guard = (name: string, members = ""): string =>
    `class Guard implements HandlerInterceptor { ${members} void check() { request.getHeader("Origin"); request.getHeader(${name}); } }`;
  const properties = `@ConfigurationProperties(prefix = "jwt") class Jwt { String header; }`;

  test.each([
    ["a literal", [guard('"X-Token"')]],
    ["a constant", [guard("KEY", 'static final String KEY = "X-Token";')]],
    ["@Value", [guard("this.name", '@Value("${jwt.header}") String name;')]],
    ["properties", [guard("jwt.getHeader()", "Jwt jwt;"), properties]],
    [
      "springfox's key",
      [`class Docs { Object key() { return new ApiKey("jwt", "X-Token", "header"); } }`],
    ],
  ])("is read from %s", async (_, classes) => {
    const api = await readApi(HANDLER, [CLAIM, ...classes], "jwt.header: X-Token");
    expect(api.source.document["x-credential-headers"]).toEqual(["X-Token"]);
  });

  test("is not a CSRF token's", async () => {
    const api = await readApi(HANDLER, [CLAIM, guard('"X-XSRF-TOKEN"')]);
    expect(api.source.document["x-credential-headers"]).toBeUndefined();
  });
});

describe("what a handler takes from the request", () => {
  test("through a helper", async () => {
    const api = await readApi(`
      @PostMapping("/x") void upload(HttpServletRequest request) { store(request); other.skip(request); }
      void store(HttpServletRequest request) { request.getParameterValues("tag"); ((MultipartHttpServletRequest) request).getFileMap(); }
      void skip(HttpServletRequest request) { request.getParameter("no"); }`);
    expect(api.at("POST /x", "parameters")).toMatchObject([
      { name: "tag", schema: { type: "array" } },
    ]);
    expect(
      api.at("POST /x", "requestBody", "content", "multipart/form-data", "schema"),
    ).toMatchObject({
      properties: { file: { format: "binary" } },
    });
  });

  test("its raw body", async () => {
    const api = await readApi(
      `@RequestMapping("/x") void on(HttpServletRequest request) { parse(request.getReader()); }`,
    );
    expect(api.at("POST /x", "requestBody", "content")).toHaveProperty(["text/plain"]);
  });

  test.each([
    ["JSONObject body", `body.getString("no"); body.get("n");`, "Its keys include no, n."],
    ["String body", `Json.parseString(body, "no");`, "JSON text. Its keys include no."],
  ])("the keys of a %s", async (parameter, code, description) => {
    const api = await readApi(`@PostMapping("/x") void on(@RequestBody ${parameter}) { ${code} }`);
    expect(api.at("POST /x", "requestBody").description).toBe(description);
  });
});

test("a handler that consumes JSON and reads none is sent an empty object", async () => {
  const api = await readApi(
    `@PostMapping(value = "/x", consumes = "application/json") void on() {}`,
  );
  expect(api.at("POST /x", "requestBody")).toMatchObject({
    required: true,
    content: { "application/json": {} },
  });
});

test("a summary loses its byline", async () => {
  const api = await readApi(
    `@Operation(summary = "删除 @author 张三") @GetMapping("/x") void on() {}`,
  );
  expect(api.at("GET /x").summary).toBe("删除");
});

test("Hutool's date constants are known, and a Timestamp binds with dashes", async () => {
  const api = await readApi(
    `@PostMapping("/x") void on(@RequestParam Timestamp at, @RequestBody Dto dto) {}`,
    [
      `@Data class Dto { LocalDateTime at; }`,
      `class Json { @Bean Jackson2ObjectMapperBuilderCustomizer dates() {
      return b -> b.deserializers(new LocalDateTimeDeserializer(DatePattern.PURE_DATETIME_FORMAT.getDateTimeFormatter())); } }`,
    ],
  );
  expect(api.properties("Dto").at).toMatchObject({ "x-date-format": "yyyyMMddHHmmss" });
  expect(api.parameters("POST /x").at?.schema).toMatchObject({
    "x-date-format": "yyyy-MM-dd HH:mm:ss[.SSS]",
  });
});

describe("a context path", () => {
  const sources = java([`@RestController class Api { @GetMapping("/x") void on() {} }`]);
  const setting = "server.servlet.context-path: /his";

  test("is read from the folder that Maven's default profile picks", async () => {
    const api = await readTree({
      ...sources,
      "pom.xml": `<build><resources><resource><directory>src/main/resources/\${env}</directory></resource></resources></build>
        <profiles><profile><properties><env>dev</env></properties><activation><activeByDefault>true</activeByDefault></activation></profile></profiles>`,
      "src/main/resources/dev/application.yml": setting,
      "src/main/resources/prod/application.yml": "server.port: 1",
    });
    expect(api.source.document.servers).toMatchObject([{ url: "http://localhost:8080/his" }]);
  });

  test("of a profile that is not active is a warning", async () => {
    const api = await readTree({ ...sources, [SETTINGS.replace(".yml", "-prod.yml")]: setting });
    expect(api.warnings).toMatchObject([{ message: expect.stringContaining("/his") }]);
  });
});

test("a controller that two applications serve is printed once", async () => {
  const launcher = (name: string): Record<string, string | Uint8Array> => ({
    ...java([`@SpringBootApplication class ${name} {}`], name),
    [`${name}/pom.xml`]: "<dependency><artifactId>web</artifactId></dependency>",
  });
  const web = java([`@RestController class Api { @GetMapping("/x") void on() {} }`], "web");
  const api = await readTree(
    { ...web, ...launcher("One"), ...launcher("Two") },
    { allGroups: true },
  );
  expect(api.routes).toEqual(["GET /x"]);
  expect(api.warnings).toEqual([]);
});
