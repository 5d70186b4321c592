import { describe, expect, it } from "vitest";
import { type Files, java, readApi, readDto, type Reading, readTree } from "./support.js";

describe("an enum with integer codes", () => {
  const pom = (version: string): Files => ({
    "pom.xml": `<project><parent><artifactId>spring-boot-starter-parent</artifactId><version>${version}</version></parent></project>`,
  });
  const read = (build: Files, level = "LOW(1), MID(2);", imports = ""): Promise<Reading> =>
    readTree({
      ...build,
      ...java([
        `${imports} @RestController class Api { @PostMapping("/x") Dto post(@RequestBody Dto dto) {} }`,
        `@Data class Dto { List<Level> levels; Addr addr; }`,
        `@Data class Addr { String city; }`,
        `@AllArgsConstructor enum Level { ${level} @JsonValue final int code; }`,
      ]),
    });

  it.each<[string, Files, string?]>([
    ["Maven", pom("2.5.15")],
    [
      "Gradle",
      { "build.gradle": `plugins { id 'org.springframework.boot' version '2.3.12.RELEASE' }` },
    ],
    ["javax", {}, "import javax.validation.Valid;"],
  ])(
    "is sent as text, and comes back as a number, where %s shows an old Jackson",
    async (_, build, imports) => {
      const api = await read(build, undefined, imports);
      expect(api.body("POST /x").properties).toMatchObject({
        levels: { items: { $ref: "#/components/schemas/LevelInput" } },
        addr: { $ref: "#/components/schemas/Addr" },
      });
      expect(api.schema("LevelInput")).toMatchObject({ type: "string", enum: ["1", "2"] });
      expect(api.schema("Level")).toMatchObject({ type: "integer", enum: [1, 2] });
    },
  );

  it.each([
    ["2.6.0", undefined],
    ["2.5.15", "LOW(0), MID(1);"],
    ["2.5.15", "LOW(1), MID(2); @JsonCreator static Level of(int code) {}"],
  ])("stays a number on Boot %s with %s", async (version, level) => {
    const api = await read(pom(version), level);
    expect(api.schema("LevelInput")).toBeUndefined();
    expect(api.schema("Level").type).toBe("integer");
  });
});

it("keeps the hidden fields that a write cannot do without", async () => {
  const hidden = "@ApiModelProperty(hidden = true)";
  const api = await readDto([
    `@Data class Dto {
       ${hidden} @Id Long id; ${hidden} @NotBlank(groups = Create.class) String name;
       ${hidden} @ManyToMany Set<Dto> menus; ${hidden} @ManyToMany(mappedBy = "menus") Set<Dto> users;
       ${hidden} Long tenantId;
     }`,
  ]);
  expect(Object.keys(api.properties("Dto"))).toEqual(["id", "name", "menus"]);
});

it("takes the documented verb of a mapping that has none", async () => {
  const api = await readApi(
    `@ApiOperation(value = "审核", httpMethod = "POST") @RequestMapping("/audit") void audit(Long id) {}`,
  );
  expect(api.routes).toEqual(["POST /audit"]);
});

it.each([
  ["", ["java-date-zone"]],
  ["spring.jackson.time-zone: GMT+8", []],
])("says once that patterned dates are UTC, with the settings %j", async (settings, codes) => {
  const field = `@JsonFormat(pattern = "yyyy-MM-dd HH:mm:ss") Date`;
  const api = await readDto([`@Data class Dto { ${field} from; ${field} to; }`], settings);
  expect(api.warnings.map(({ code }) => code)).toEqual(codes);
});
