import { describe, expect, it } from "vitest";
import { java, readApi, readTree, SETTINGS } from "./support.js";

describe("mappings", () => {
  it("combines every path and verb of the class and the method", async () => {
    const api = await readTree(
      java([
        `
      @RestController @RequestMapping({"v1/", "/v2"}) class Pets {
        @RequestMapping(path = "pets", method = {RequestMethod.GET, POST}) void both() {}
        @DeleteMapping({"", "/"}) void clear() {}
        void helper() {}
      }`,
      ]),
    );
    expect(api.routes).toEqual([
      "DELETE /v1/",
      "DELETE /v2",
      "GET /v1/pets",
      "GET /v2/pets",
      "POST /v1/pets",
      "POST /v2/pets",
    ]);
    expect(api.at("GET /v1/pets")).toMatchObject({ operationId: "both", tags: ["pets"] });
  });

  it("gives a mapping with no verb GET, or POST when it takes a body", async () => {
    const api = await readApi(`
      @RequestMapping("/a") void a(String q) {}
      @RequestMapping("/b") void b(@RequestBody Map<String, Object> body) {}`);
    expect(api.routes).toEqual(["GET /a", "POST /b"]);
  });

  it("evaluates constants, static imports and properties", async () => {
    const api = await readTree({
      ...java([
        `package a; public interface Paths { int V = 1; String API = "/api/v" + V; class Pets { static final String ALL = API + "/pets"; } }`,
        `package b; import a.Paths; import static a.Paths.*;
         @RestController class C {
           static final String ID = "/{id}";
           @GetMapping(Paths.Pets.ALL + ID) void one() {}
           @GetMapping(API + "\${shop.cartPath}/\${missing:all}") void cart() {}
         }`,
      ]),
      [SETTINGS]: "shop: { cart-path: /cart }",
    });
    expect(api.routes).toEqual(["GET /api/v1/cart/all", "GET /api/v1/pets/{id}"]);
  });

  it("never passes a guessed path off as callable", async () => {
    const api = await readApi(
      `@GetMapping(Jar.BASE + "/x") void a() {}\n@GetMapping("\${nowhere}/y") void b() {}`,
    );
    expect(api.routes.map((route) => api.at(route)["x-unsupported"])).toEqual([
      expect.stringContaining("Jar.BASE"),
      expect.stringContaining("nowhere"),
    ]);
    expect(api.warnings.map(({ location }) => location)).toEqual(
      [2, 3].map((line) => ({ file: "src/main/java/app/Api.java", line })),
    );
  });

  it("turns regexes and wildcards into variables", async () => {
    const api = await readApi(String.raw`
      @GetMapping("/a/{code:[A-Z]{2}\\d+}") void a(@PathVariable String code) {}
      @GetMapping("/b/*/**") void b() {}
      @GetMapping({"/c", "/c/{id}"}) void c(@PathVariable(required = false) Long id) {}`);
    expect(api.parameters("GET /a/{code}").code?.schema).toEqual({
      type: "string",
      pattern: "^(?:[A-Z]{2}\\d+)$",
    });
    expect(api.parameters("GET /b/{segment}/{path}").path).toMatchObject({
      required: true,
      description: expect.stringContaining("slashes"),
      "x-style": "spring",
    });
    expect(api.parameters("GET /c")).toEqual({});
    expect(api.parameters("GET /c/{id}").id).toMatchObject({
      required: true,
      schema: { format: "int64" },
    });
  });

  it("keeps handlers that differ only by their conditions", async () => {
    const api = await readApi(`
      @GetMapping(value = "/s", params = {"kind=book", "!draft"}, headers = "X-V=2") void books(String draft) {}
      @GetMapping("/s") void all() {}
      @GetMapping(value = "/s", produces = MediaType.TEXT_PLAIN_VALUE) String text() {}`);
    expect(api.at("GET /s").operationId).toBe("all");
    const key = "GET /s#kind-book-draft-x-v-2";
    expect(api.at(key)["x-path"]).toBe("/s");
    expect(api.at(key).parameters).toEqual([
      { name: "kind", in: "query", required: true, schema: { type: "string", enum: ["book"] } },
      { name: "X-V", in: "header", required: true, schema: { type: "string", enum: ["2"] } },
    ]);
    expect(api.at("GET /s#text-plain", "responses", "200", "content")).toHaveProperty([
      "text/plain",
    ]);
    expect(api.warnings).toEqual([]);
  });

  it("reads composed annotations", async () => {
    const api = await readTree(
      java([
        `@RestController @RequestMapping public @interface Resource {
         @AliasFor(annotation = RequestMapping.class, attribute = "path") String[] value() default {};
       }`,
        `@RequestMapping(method = RequestMethod.PUT) @PreAuthorize("hasRole('ADMIN')") public @interface AdminPut {
         @AliasFor(annotation = RequestMapping.class) String[] value() default {};
       }`,
        `@Resource("/pets") class Pets { @AdminPut("/lock") void lock() {} }`,
      ]),
    );
    expect(api.at("PUT /pets/lock")["x-permissions"]).toEqual(["hasRole('ADMIN')"]);
  });

  it("inherits from interfaces and generic base classes", async () => {
    const api = await readTree(
      java([
        `abstract class Crud<T, ID> {
         @GetMapping("/{id}") public T get(@PathVariable ID id) { return null; }
         @PostMapping public void add(@RequestBody T item) {}
       }`,
        `@FeignClient("pets") @RequestMapping("/pets") interface PetApi { /** Counts them. */ @GetMapping("/count") int count(@RequestParam("k") String kind); }`,
        `@RestController class Pets extends Crud<Pet, Long> implements PetApi {
         @Override public int count(String kind) { return 0; }
         @Override public void add(Pet pet) {}
       }`,
        `record Pet(String name) {}`,
      ]),
    );
    expect(api.routes).toEqual(["GET /pets/count", "GET /pets/{id}", "POST /pets"]);
    expect(api.at("GET /pets/count")).toMatchObject({
      summary: "Counts them.",
      parameters: [{ name: "k" }],
    });
    expect(api.parameters("GET /pets/{id}").id?.schema).toMatchObject({ format: "int64" });
    expect(api.body("POST /pets")).toBe(api.schema("Pet"));
  });

  it("leaves out views and Feign clients", async () => {
    const api = await readTree(
      java([
        `@FeignClient("x") interface Client { @GetMapping("/remote") String call(); }`,
        `@Controller class Pages {
         @GetMapping("/view") String view(Model model) { return "index"; }
         @GetMapping("/body") @ResponseBody String body() { return ""; }
         @GetMapping("/entity") ResponseEntity<String> entity() { return null; }
         // @GetMapping("/old") @ResponseBody String old() { return ""; }
       }`,
        `@RestController class Rest { @GetMapping("/page") ModelAndView page() { return null; }
         @GetMapping("/sheet") ModelAndView sheet() { return new ModelAndView(new OrdersExcelView()); } }`,
      ]),
    );
    expect(api.routes).toEqual(["GET /body", "GET /entity", "GET /sheet"]);
  });

  it("describes an operation from swagger annotations, then Javadoc", async () => {
    const api = await readTree(
      java([
        `
      @Api(tags = "保单") @RestController @RequiresPermissions("policy:view") class C {
        /** Ignored. */ @ApiOperation(value = "查询", notes = "按号码") @GetMapping("/a") void a() {}
        /**
         * Finds a {@link Policy}.
         * <p>Slowly.
         * @param no the number
         * @deprecated gone soon
         */
        @GetMapping("/b") @ResponseStatus(HttpStatus.NO_CONTENT) void b(String no) {}
      }`,
      ]),
    );
    expect(api.at("GET /a")).toMatchObject({
      summary: "查询",
      description: "按号码",
      tags: ["保单"],
      "x-permissions": ["policy:view"],
    });
    expect(api.at("GET /b")).toMatchObject({
      summary: "Finds a Policy.",
      description: "Slowly.",
      deprecated: true,
      parameters: [{ description: "the number" }],
      responses: { 204: {} },
    });
  });
});

describe("path prefixes", () => {
  const controllers = ["admin", "open"].map(
    (name) =>
      `package app.${name}.web; @RestController class C { @GetMapping("/${name}") void x() {} }`,
  );
  const configurer = (body: string, fields = "") =>
    `class Config { ${fields} public void configurePathMatch(PathMatchConfigurer c) { ${body} } }`;

  it.each([
    `c.addPathPrefix("/p", HandlerTypePredicate.forBasePackage("app.admin"));`,
    `c.addPathPrefix("/p", HandlerTypePredicate.forAnnotation(RestController.class).and(HandlerTypePredicate.forBasePackage("app.admin")));`,
    `String p = "/" + "p"; c.addPathPrefix(p, k -> k.getPackageName().contains(".admin") && !k.isAnnotationPresent(Raw.class));`,
    `c.addPathPrefix("/p", k -> { return k.getName().startsWith("app.admin"); }).addPathPrefix("", k -> true);`,
    `c.addPathPrefix(prefix, HandlerTypePredicate.forBasePackage("app.admin"));`,
    `new Object() { void all() { add("/p"); } void add(String p) { c.addPathPrefix(p, k -> k.getName().contains("admin")); } };`,
  ])("follows %s", async (body) => {
    const api = await readTree(
      java([...controllers, configurer(body, `@Value("\${api.prefix:/p}") String prefix;`)]),
    );
    expect(api.routes).toEqual(["GET /open", "GET /p/admin"]);
  });

  it("follows helpers, configuration properties and their overrides", async () => {
    const api = await readTree({
      ...java([
        ...controllers,
        `@ConfigurationProperties("web") @Data class Props {
           Zone staff = new Zone("/staff", "**.admin.**"); Zone guest = new Zone("/guest", "**.open.**");
           @Data @AllArgsConstructor static class Zone { String prefix; String packages; }
         }`,
        `class Config {
           @Bean Object mapping(Props props) { Map m = new HashMap(); add(m, props.getStaff()); add(m, props.getGuest()); x.setPathPrefixes(m); }
           void add(Map m, Props.Zone zone) { m.put(zone.getPrefix(), k -> new AntPathMatcher(".").match(zone.getPackages(), k.getPackage().getName())); }
         }`,
      ]),
      [SETTINGS]: "web.guest.prefix: /public",
    });
    expect(api.routes).toEqual(["GET /public/open", "GET /staff/admin"]);
  });

  it("warns of a rule that it cannot follow", async () => {
    const api = await readTree(
      java([...controllers, configurer(`c.addPathPrefix("/p", Jar::isAdmin);`)]),
    );
    expect(api.warnings.map(({ code }) => code)).toEqual(["java-path-prefix"]);
  });
});
