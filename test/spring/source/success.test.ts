import { expect, test } from "vitest";
import { readApi, readTree } from "./support.js";

const HANDLER = `@GetMapping("/x") R<String> get() { return service.get(); }`;
const FIELDS = "int code; String msg; T data;";
const CODES = `@Getter @AllArgsConstructor enum Codes { FAIL("B1", "失败"), SUCCESS("00000", "一切ok"); final String code; final String msg; }`;
const wrapper = (members: string, fields = FIELDS): string =>
  `@Data @Builder @AllArgsConstructor class R<T> { ${fields} ${members} }`;
const handling = (code: string): string => `@GetMapping("/x") R<String> get(String x) { ${code} }`;

test.each<[string, string, string[], unknown[] | undefined]>([
  ["a literal", HANDLER, [wrapper(`static <T> R<T> ok(T t) { return new R<>(1, "", t); }`)], [1]],
  [
    "a constant, through overloads and a helper",
    HANDLER,
    [
      "interface Status { Integer OK = 20000; Integer BAD = 1; }",
      wrapper(`static R ok() { return ok(null); } static R ok(Object t) { return of(t, Status.OK); }
        static R fail() { return of(null, Status.BAD); }
        static R of(Object t, int code) { R r = new R(); r.code = code; r.setData(t); return r; }`),
    ],
    [20000],
  ],
  [
    "an enum, through chained constructors",
    HANDLER,
    [
      CODES,
      wrapper(
        `R(Codes codes) { this(codes.getCode(), codes.getMsg()); } R(String c, String m) { this.code = c; msg = m; }
        static R success() { return new R(Codes.SUCCESS); }`,
        "String code; String msg; T data;",
      ),
    ],
    ["00000"],
  ],
  [
    "a builder in another class",
    HANDLER,
    [
      wrapper(""),
      `class Replies { static R genSuccess() { return R.builder().code(HttpStatus.OK.value()).build(); } }`,
    ],
    [200],
  ],
  [
    "a field's initialiser",
    HANDLER,
    [
      wrapper(
        `R(T data) { this.data = data; } R(Throwable e) { code = 1; msg = e.getMessage(); }`,
        "int code = 100; String msg; T data;",
      ),
    ],
    [100],
  ],
  [
    "no static field that a setter fills",
    HANDLER,
    [
      wrapper(
        `static int OK = 1; @Value("\${ok}") void use(int ok) { OK = ok; } static R ok() { return new R(OK, "", null); }`,
      ),
    ],
    undefined,
  ],
  [
    "an initialiser block",
    HANDLER,
    [wrapper(`{ code = Integer.parseInt("7"); } static R ok() { return new R(); }`)],
    [7],
  ],
  [
    "its getter",
    HANDLER,
    [wrapper(`public int getCode() { return code + 7; } static R ok() { return new R(); }`)],
    [7],
  ],
  [
    "a builder's default",
    HANDLER,
    [
      wrapper(
        `static R ok() { return R.builder().build(); }`,
        "@Builder.Default int code = 7; String msg; T data;",
      ),
    ],
    [7],
  ],
  [
    "each factory of a success",
    HANDLER,
    [
      wrapper(
        `static R ok() { return new R(1, "", null); } static R created() { return new R(2, "", null); }`,
      ),
    ],
    [1, 2],
  ],
  ["an int that is never set", HANDLER, [wrapper(`static R ok() { return new R(); }`)], [0]],
  [
    "its own test",
    HANDLER,
    [wrapper(`@JsonIgnore boolean isSuccess() { return code == 7; }`)],
    [7],
  ],
  [
    "a handler",
    handling(
      `if (x == null) return new R<>(2, "缺少参数", null); return new R<>(1, "查询成功", x);`,
    ),
    [wrapper("")],
    [1],
  ],
  [
    "a map that a handler fills",
    `@GetMapping("/x") Map<String, Object> get() { Map<String, Object> m = new HashMap<>();
      m.put("errno", 0); m.put("errmsg", "ok"); m.put("data", find()); return m; }`,
    [],
    [0],
  ],
  [
    "nowhere, if it is set only on failure",
    handling(
      `R r = new R(); try { r.setData(x); } catch (Exception e) { r.setCode(9); } return r;`,
    ),
    [wrapper("")],
    undefined,
  ],
  [
    "nowhere, if a jar has the constant",
    HANDLER,
    [wrapper(`static R ok() { R r = new R(); r.setCode(Company.OK); return r; }`)],
    undefined,
  ],
  [
    "nowhere, if two wrappers disagree",
    `${handling("return R.ok();")} @GetMapping("/y") Old old() { return Old.fail(); }`,
    [
      wrapper(`static R ok() { return new R(0, "", null); }`),
      `@Data @AllArgsConstructor class Old { int code; String msg; Object data;
        static Old ok() { return new Old(1, "", null); } static Old fail() { return new Old(0, "", null); } }`,
    ],
    undefined,
  ],
])("the success code is in %s", async (_, handlers, sources, values) => {
  const { document } = (await readApi(handlers, sources)).source;
  expect(document["x-envelope-success"]?.values).toEqual(values);
});

test.each([
  [
    `(val code: Int = 10, val msg: String = "ok", val data: T? = null) { companion object { fun <T> ok(it: T) = R(data = it) } }`,
    10,
  ],
  [
    `(val code: Int, val msg: String, val data: T?) { companion object { fun <T> success(it: T): R<T> { return R(Codes.OK.code, "", it) } } }`,
    11,
  ],
  [
    `{ var code = -1; var msg = ""; var data: T? = null; companion object { const val FINE = 12\n fun ok() = R<Any>().apply { code = FINE } } }`,
    12,
  ],
])("Kotlin's R<T>%s succeeds with %i", async (declaration, code) => {
  const { source } = await readTree({
    "src/main/kotlin/app/Api.kt": `package app
      enum class Codes(val code: Int) { BAD(1), OK(11) }
      class R<T>${declaration.replaceAll("; ", "\n")}
      @RestController class Api { @GetMapping("/x") fun get(): R<String> = service.get() }`,
  });
  expect(source.document["x-envelope-success"]?.values).toEqual([code]);
});
