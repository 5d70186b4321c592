import { expect, it } from "vitest";
import { readApi } from "./support.js";

it("binds each annotated parameter to its place", async () => {
  const api = await readApi(
    `
    @GetMapping("/a/{ids}") void a(
      @PathVariable("ids") Long[] keys, @RequestParam(name = "q") @Size(max = 5) String text,
      @RequestParam(defaultValue = "10") @Max(99) int size, @RequestParam Optional<BigDecimal> amount,
      @RequestParam(defaultValue = "\${secret}") String token, @RequestParam Map<String, String> rest,
      @RequestHeader(HttpHeaders.IF_MATCH) String tag, @CookieValue(required = false) String theme, int count, String... tags) {}`,
    [],
    "secret: hunter2",
  );
  expect(api.at("GET /a/{ids}").parameters).toEqual([
    {
      name: "ids",
      in: "path",
      required: true,
      schema: { type: "array", items: { type: "integer", format: "int64" } },
    },
    { name: "q", in: "query", required: true, schema: { type: "string", maxLength: 5 } },
    {
      name: "size",
      in: "query",
      schema: { type: "integer", format: "int32", maximum: 99, default: 10 },
    },
    { name: "amount", in: "query", schema: { type: "number", format: "decimal" } },
    { name: "token", in: "query", schema: { type: "string" } },
    {
      name: "rest",
      in: "query",
      style: "form",
      explode: true,
      schema: expect.objectContaining({ type: "object" }),
    },
    { name: "If-Match", in: "header", required: true, schema: { type: "string" } },
    { name: "theme", in: "cookie", schema: { type: "string" } },
    { name: "count", in: "query", required: true, schema: { type: "integer", format: "int32" } },
    { name: "tags", in: "query", schema: { type: "array", items: { type: "string" } } },
  ]);
});

it("leaves out what the framework or the service's resolvers fill in", async () => {
  const api = await readApi(
    `@GetMapping("/a") void a(HttpServletRequest r, Principal p, Authentication a, BindingResult b, Model m, Map<String, Object> model, Locale l,
       @RequestHeader HttpHeaders all, @AuthenticationPrincipal User u, @Me User me, @Tenant Long tenant, Session s, Long id) {}`,
    [
      `@Data class User { String name; }`,
      `@Data class Session { String key; }`,
      `@AuthenticationPrincipal @interface Me {}`,
      `class A implements HandlerMethodArgumentResolver { public boolean supportsParameter(MethodParameter p) { return p.hasParameterAnnotation(Tenant.class) && p.getParameterType() == Long.class; } }`,
      `class B implements HandlerMethodArgumentResolver { public boolean supportsParameter(MethodParameter p) { return p.getParameterType() == Session.class; } }`,
    ],
  );
  expect(Object.keys(api.parameters("GET /a"))).toEqual(["id"]);
});

it("flattens a bean as the binder does, with bean names", async () => {
  const api = await readApi(
    `@GetMapping("/a/{id}") void a(Filter f) {}\n@GetMapping("/b") void b(@Valid Filter f) {}`,
    [
      `@Data class Base { Long id; Map<String, Object> params; @NotNull Integer page = 1; static int count; }`,
      `@Data @JsonNaming(SnakeCaseStrategy.class) class Filter extends Base {
       @JsonProperty("holder_id") @NotNull Long holderId; Address addr; List<Address> items; Filter parent; Status status;
       public String getLabel() { return ""; }
     }`,
      `@Data class Address { @NotBlank String city; }`,
      `enum Status { @JsonProperty("open") OPEN }`,
    ],
  );
  const parameters = api.parameters("GET /a/{id}");
  expect(Object.keys(parameters)).toEqual([
    "id",
    "params",
    "page",
    "holderId",
    "addr.city",
    "items",
    "status",
  ]);
  expect(parameters).toMatchObject({
    id: { in: "path", schema: { format: "int64" } },
    params: { style: "deepObject" },
    items: { "x-style": "spring", schema: { items: { properties: { city: { type: "string" } } } } },
    status: { schema: { enum: ["OPEN"] } },
  });
  const required = (route: string) =>
    Object.values(api.parameters(route))
      .filter((each) => each.required)
      .map(({ name }) => name);
  expect(required("GET /a/{id}")).toEqual(["id"]);
  expect(required("GET /b")).toEqual(["holderId"]);
});

it("knows the paging of Spring Data, MyBatis-Plus and RuoYi", async () => {
  const api = await readApi(
    `@GetMapping("/data") void a(@PageableDefault(size = 5) org.springframework.data.domain.Pageable p) {}
     @GetMapping("/plus") void b(com.baomidou.mybatisplus.extension.plugins.pagination.Page<String> p) {}
     @GetMapping("/doc") @org.springdoc.core.converters.models.PageableAsQueryParam void e(@Parameter(hidden = true) org.springframework.data.domain.Pageable p) {}
     @GetMapping("/ruoyi") void c() { startPage(); }
     @GetMapping("/none") void d() { /* startPage(); */ PageHelper.startPage(1, 2); }`,
    [],
    "spring.data.web.pageable.one-indexed-parameters: true",
  );
  expect(api.parameters("GET /data")).toMatchObject({
    page: { schema: { minimum: 1 } },
    size: { schema: { default: 5 } },
    sort: {},
  });
  expect(Object.keys(api.parameters("GET /plus"))).toEqual(["current", "size", "orders"]);
  // The planner takes the first page's number from these, and not from their descriptions.
  expect(api.parameters("GET /plus").current).toMatchObject({ schema: { default: 1 } });
  expect(api.parameters("GET /doc").page).toMatchObject({ schema: { default: 0 } });
  expect(Object.keys(api.parameters("GET /ruoyi"))).toEqual([
    "pageNum",
    "pageSize",
    "orderByColumn",
    "isAsc",
  ]);
  expect(api.parameters("GET /none")).toEqual({});
});

it("finds parameters that are read by name", async () => {
  const api = await readApi(`
    @Parameters({@Parameter(name = "limit", description = "Rows", ref = "int"), @Parameter(name = "id", description = "Key")})
    @GetMapping("/a") void a(@Parameter(hidden = true) @RequestParam Map<String, Object> all, Long id, HttpServletRequest request) { request.getParameter("q"); }`);
  expect(api.at("GET /a").parameters).toMatchObject([
    { name: "id", description: "Key" },
    { name: "limit", schema: { type: "integer" } },
    { name: "q" },
  ]);
});

it("sends files and JSON parts as multipart", async () => {
  const api = await readApi(
    `@PostMapping("/a") void a(@RequestParam("file") MultipartFile f, @RequestPart Meta meta, List<MultipartFile> more, @RequestParam String note) {}
     @PostMapping("/b") void b(Upload upload) {}
     @PostMapping("/c") void c(@RequestBody MultipartFile file) {}`,
    [`record Meta(String title) {}`, `@Data class Upload { MultipartFile file; String title; }`],
  );
  const form = (route: string) => api.at(route, "requestBody", "content", "multipart/form-data");
  const file = { type: "string", format: "binary" };
  expect(form("POST /a")).toEqual({
    schema: {
      type: "object",
      properties: {
        file,
        meta: { $ref: "#/components/schemas/Meta" },
        more: { type: "array", items: file },
      },
      required: ["file", "meta"],
    },
    encoding: { meta: { contentType: "application/json" } },
  });
  expect(Object.keys(api.parameters("POST /a"))).toEqual(["note"]);
  expect(form("POST /b")).toMatchObject({ schema: { properties: { file, title: {} } } });
  expect(form("POST /c")).toMatchObject({ schema: { properties: { file } } });
});

it("chooses the media type that Spring reads", async () => {
  const api = await readApi(
    `@PostMapping("/text") void a(@RequestBody String text) {}
     @PostMapping("/bytes") void b(@RequestBody byte[] bytes) {}
     @PostMapping(value = "/form", consumes = MediaType.APPLICATION_FORM_URLENCODED_VALUE) void c(Login login) {}
     @PostMapping("/query") void d(Login login) {}
     @PostMapping("/docs") void e(@io.swagger.v3.oas.annotations.parameters.RequestBody Login login) {}`,
    [`record Login(String user) {}`],
  );
  const types = (path: string) =>
    Object.keys(api.at(`POST ${path}`, "requestBody", "content") ?? {});
  expect(["/text", "/bytes", "/form", "/query", "/docs"].map(types)).toEqual([
    ["text/plain"],
    ["application/octet-stream"],
    ["application/x-www-form-urlencoded"],
    [],
    [],
  ]);
  expect(api.parameters("POST /query")).toHaveProperty("user");
});

it("leaves a type from a jar open, and says where", async () => {
  const api = await readApi(
    `@GetMapping("/a") void a(com.acme.Filter f) {}\n@PostMapping("/b") void b(@RequestBody com.acme.Date d) {}`,
  );
  expect(api.parameters("GET /a").f).toMatchObject({
    style: "form",
    schema: { additionalProperties: true },
  });
  expect(api.at("POST /b", "requestBody", "content", "application/json")).toEqual({ schema: {} });
  expect(api.warnings).toMatchObject(
    [2, 3].map((line) => ({ code: "java-unresolved-type", location: { line } })),
  );
});
