import { describe, expect, it } from "vitest";
import { GroupRequiredError } from "../../../src/compiler/sources/reader.js";
import { type Files, java, readApi, readTree, SETTINGS } from "./support.js";

const controller = (packageName: string, path: string, returns = "void") =>
  `package ${packageName}; import shop.common.*; @RestController class C { @GetMapping("${path}") ${returns} get() {} }`;
const main = (packageName: string) =>
  `package ${packageName}; @SpringBootApplication class Main {}`;
const pom = (name: string, ...uses: string[]) =>
  `<project><artifactId>${name}</artifactId><dependencies>${uses.map((use) => `<dependency><artifactId>${use}</artifactId></dependency>`).join("")}</dependencies></project>`;

const SOURCES: Files = {
  ...java([main("shop"), controller("shop.admin", "/list", "Result")], "shop-admin"),
  ...java([main("shop"), controller("shop.portal", "/list")], "shop-portal"),
  ...java(
    [
      controller("shop.common", "/health"),
      "package shop.common; public record Result(int code) {}",
    ],
    "common",
  ),
  [`shop-admin/${SETTINGS}`]: "server: { port: 81 }",
};
const MAVEN: Files = {
  ...SOURCES,
  "pom.xml":
    "<project><modules><module>shop-admin</module><module>shop-portal</module></modules></project>",
  "shop-admin/pom.xml": pom("admin", "shared"),
  "shop-portal/pom.xml": `${pom("portal")}<!-- ${pom("x", "shared")} -->`,
  "common/pom.xml": pom("shared"),
};
const GRADLE: Files = {
  ...SOURCES,
  "settings.gradle": "include 'shop-admin', 'shop-portal', 'common'",
  "shop-admin/build.gradle.kts": `dependencies { implementation(project(":common")) }`,
  "shop-portal/build.gradle": "dependencies {\n  testImplementation project(':common')\n}",
};

describe.each([
  ["Maven", MAVEN],
  ["Gradle", GRADLE],
])("several applications under %s", (_, files) => {
  it("asks which", async () => {
    const error: unknown = await readTree(files).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(GroupRequiredError);
    expect(error).toMatchObject({ groups: ["shop-admin", "shop-portal"] });
    await expect(readTree(files, { group: "nope" })).rejects.toThrow('no application named "nope"');
  });

  it("gives each the controllers of the modules it depends on", async () => {
    expect((await readTree(files, { group: "admin" })).routes).toEqual([
      "GET /health",
      "GET /list",
    ]);
    expect((await readTree(files, { group: "shop-portal" })).routes).toEqual(["GET /list"]);
  });

  it("keeps them all on request, and reports the clash", async () => {
    const api = await readTree(files, { allGroups: true });
    expect(api.at("GET /list").servers).toEqual([{ url: "http://localhost:81" }]);
    expect(api.at("GET /list#shop-portal")).toMatchObject({
      "x-path": "/list",
      "x-application": "shop-portal",
    });
    expect(api.warnings.map(({ code }) => code)).toEqual(["java-route-clash"]);
  });

  it.each(["shop-admin", "shop-admin/src/main/java"])(
    "finds the rest of the build from %s",
    async (folder) => {
      const api = await readTree(files, { folder });
      expect(api.properties("Result")).toHaveProperty("code");
      expect(api.source.document.servers).toEqual([{ url: "http://localhost:81" }]);
    },
  );
});

it("includes a module that the application does not depend on, with a warning", async () => {
  const api = await readTree({
    ...java([main("shop")], "server"),
    ...java([controller("shop.extra", "/extra")], "extra"),
  });
  expect(api.routes).toEqual(["GET /extra"]);
  expect(api.warnings.map(({ code }) => code)).toEqual(["java-module-unused"]);
});

it("ignores tests and build output, but not packages of those names", async () => {
  const api = await readTree({
    ...java([controller("app.test.build", "/kept")]),
    "src/test/java/C.java": controller("a", "/test"),
    "src/integrationTest/java/C.java": controller("b", "/it"),
    "target/generated-sources/C.java": controller("c", "/built"),
  });
  expect(api.routes).toEqual(["GET /kept"]);
});

describe("the server URL", () => {
  const resources = "src/main/resources";
  it.each<[Files, string]>([
    [{}, "http://localhost:8080"],
    [
      {
        [`${resources}/application.properties`]:
          "server.port = ${PORT:90}\nserver.servlet.contextPath=/a/\nspring.mvc.servlet.path:/b",
      },
      "http://localhost:90/a/b",
    ],
    [
      { [`${resources}/bootstrap.yml`]: "server:\n  context-path: /old" },
      "http://localhost:8080/old",
    ],
    [
      {
        [SETTINGS]:
          "spring.profiles.active: a\n---\nspring.config.activate.on-profile: a\nserver.port: 1\n---\nspring.profiles: b\nserver.port: 2",
      },
      "http://localhost:1",
    ],
    [
      {
        "pom.xml":
          "<profiles><profile><activeByDefault>true</activeByDefault><properties><env>dev</env></properties></profile></profiles>",
        [SETTINGS]: "spring.profiles.active: @env@\nserver.port: 1\nempty:\nflag: !!bool true",
        [`${resources}/application-dev.yml`]: "server.port: 2",
        [`${resources}/application-prod.yml`]: "server.port: 3",
      },
      "http://localhost:2",
    ],
  ])("%#", async (files, url) => {
    const api = await readTree({ ...java([controller("app", "/x")]), ...files });
    expect(api.source.document.servers).toEqual([{ url }]);
  });

  it("reports broken settings without quoting them", async () => {
    const api = await readApi(`@GetMapping("/x") void x() {}`, [], "password: hunter2\n  bad: [");
    expect(api.warnings).toMatchObject([
      { code: "java-settings", location: { file: SETTINGS, line: 2 } },
    ]);
    expect(JSON.stringify(api.warnings)).not.toContain("hunter2");
  });
});

it("reads GBK only where the build states it", async () => {
  const gbk = Buffer.from([0xb2, 0xe9, 0xd1, 0xaf, 0xb1, 0xa3, 0xb5, 0xa5]);
  const file = Buffer.concat([
    Buffer.from("@RestController class C { /** "),
    gbk,
    Buffer.from(` */ @GetMapping("/x") void x() {} }`),
  ]);
  const pom =
    "<project><properties><project.build.sourceEncoding>GBK</project.build.sourceEncoding></properties></project>";
  expect((await readTree({ "pom.xml": pom, "C.java": file })).at("GET /x").summary).toBe(
    "查询保单",
  );
  await expect(readTree({ "C.java": file })).rejects.toThrow("not valid UTF-8");
});

it("warns of a syntax error only outside method bodies", async () => {
  const inBody = await readApi(`@GetMapping("/x") void x() { int a = = 1; }`);
  const inSignature = await readApi(`@GetMapping("/x") void x() {}\nvoid y(int) {}`);
  expect(inBody.warnings).toEqual([]);
  expect(inSignature.warnings).toMatchObject([{ code: "java-syntax", location: { line: 3 } }]);
});

it("says what it cannot read, even when nothing is left", async () => {
  const reading = readTree({
    ...java([
      `@RestController class Pets implements gen.PetsApi { @Override public void list() {} }`,
      `class Routes { @Bean RouterFunction<?> all() {} }`,
    ]),
    "src/main/kotlin/K.kt": "@RestController\nclass K(val a: ) { @GetMapping fun ( }",
    "src/main/resources/openapi.yml": "openapi: 3.0.1",
  });
  await expect(reading).rejects.toMatchObject({
    diagnostics: [
      { code: "java-syntax", location: { file: "src/main/kotlin/K.kt" } },
      { code: "java-router-function" },
      {
        code: "java-generated-interface",
        fix: expect.stringContaining("--from src/main/resources/openapi.yml"),
      },
      { code: "java-no-endpoints" },
    ],
  });
});

it("takes security schemes from the API docs' configuration", async () => {
  const api = await readApi(`@GetMapping("/x") void x() {}`, [
    `@SecurityScheme(name = "key", type = SecuritySchemeType.APIKEY, in = SecuritySchemeIn.HEADER, paramName = "X-Key") class A {}`,
    `class B { Object docs() { return new Components().addSecuritySchemes("jwt", new SecurityScheme().type(Type.HTTP).scheme("bearer")); } }`,
  ]);
  expect(api.source.document.components?.securitySchemes).toEqual({
    key: { type: "apiKey", in: "header", name: "X-Key" },
    jwt: { type: "http", scheme: "bearer" },
  });
});

it("locates operations and properties", async () => {
  const { source } = await readApi(`\n@PostMapping("/x") void x(@RequestBody Dto d) {}`, [
    "@Data class Dto {\n\n\nint size; }",
  ]);
  expect(source.locate("/paths/~1x/post/requestBody")).toMatchObject({
    file: "src/main/java/app/Api.java",
    line: 3,
  });
  expect(source.locate("/components/schemas/Dto/properties/size/type")).toMatchObject({
    file: "src/main/java/app/Dto.java",
    line: 4,
  });
});
