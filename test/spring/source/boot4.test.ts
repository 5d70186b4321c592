import { expect, it } from "vitest";
import { type Files, java, pomOn, readTree, SETTINGS } from "./support.js";

// The rules themselves are checked on real services, in test/suites/binding.

const NODE = java([
  `@RestController class Api { @PostMapping("/x") void post(@RequestBody Dto dto) {} }`,
  `@Data class Dto { String pId; }`,
]);

it.for<[string, Files, string]>([
  ["a parent", { "pom.xml": pomOn("4.0.2") }, "pId"],
  [
    "a BOM's property",
    {
      "pom.xml": `<project><properties><boot>4.1.0</boot></properties><dependencyManagement><dependency>
        <artifactId>spring-boot-dependencies</artifactId><type>pom</type><version>\${boot}</version>
      </dependency></dependencyManagement></project>`,
    },
    "pId",
  ],
  ["Gradle's plugin", { "build.gradle": `id 'org.springframework.boot' version '4.0.0'` }, "pId"],
  ["a version catalog", { "gradle/libs.versions.toml": `spring-boot = "4.0.0"` }, "pId"],
  ["gradle.properties", { "gradle.properties": "springBootVersion=3.5.0" }, "pid"],
  [
    "the preferred mapper",
    {
      "pom.xml": pomOn("4.0.2"),
      [SETTINGS]: "spring.http.converters.preferred-json-mapper: jackson2",
    },
    "pid",
  ],
])("takes Jackson's version from %s", async ([, build, name]) => {
  const api = await readTree({ ...NODE, ...build });
  expect(Object.keys(api.properties("Dto"))).toEqual([name]);
  expect(api.warnings).toEqual([]);
});

it("warns where an unknown version makes a difference", async () => {
  const { warnings } = await readTree(NODE);
  expect(warnings).toMatchObject([
    { code: "java-boot-version", message: expect.stringContaining("Dto") },
  ]);
});

const FARES = `@RestController class Api { @GetMapping(path = "/v{v}/fares", version = "2") void fares() {} }`;

it("finds the place of an API version in code", async () => {
  const config = `class Web { void configureApiVersioning(ApiVersionConfigurer c) { c.usePathSegment(0); } }`;
  const api = await readTree(java([FARES, config]));
  expect(api.parameters("GET /v{v}/fares").v).toMatchObject({
    "x-fixed": true,
    schema: { const: "2" },
  });
});

it("does not offer a version that it cannot select", async () => {
  const api = await readTree(java([FARES]));
  expect(api.at("GET /v{v}/fares")["x-unsupported"]).toContain("version 2");
  expect(api.warnings).toMatchObject([{ code: "java-api-version" }]);
});
