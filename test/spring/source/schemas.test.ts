import { describe, expect, it } from "vitest";
import { java, readApi, readDto, readTree } from "./support.js";

const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });

describe("classes", () => {
  it("fills in generics through wrappers and superclasses", async () => {
    const api = await readApi(
      `@GetMapping("/a") Mono<ResponseEntity<Result<org.springframework.data.domain.Page<Pet>>>> a() {}`,
      [
        `@Data class Result<T> { int code; T data; }`,
        `@Data class Entity<ID> { ID id; }`,
        `@Data class Pet extends Entity<Long> { List<? extends Pet> young; Map<String, BigDecimal[]> prices; }`,
      ],
    );
    expect(api.at("GET /a", "responses", "200", "content", "application/json", "schema")).toEqual(
      ref("ResultPagePet"),
    );
    expect(api.properties("PagePet")).toMatchObject({
      content: { items: ref("Pet") },
      totalElements: { format: "int64" },
    });
    expect(api.properties("Pet")).toEqual({
      id: { type: "integer", format: "int64" },
      young: { type: "array", items: ref("Pet") },
      prices: {
        type: "object",
        additionalProperties: { type: "array", items: { type: "number", format: "decimal" } },
      },
    });
  });

  it("resolves names as Java does, and keeps namesakes apart", async () => {
    const api = await readTree(
      java([
        `package x.admin; public record User(int a) {}`,
        `package x.shop; public record User(int b) { public record Card(int c) {} }`,
        `package web; import x.admin.*; import x.shop.User;
       @RestController class C { @PostMapping("/x") void x(@RequestBody Dto d) {} }
       record Dto(User shop, x.admin.User admin, User.Card card, Role role) {}`,
        `package x.admin; public record Role(User owner) {}`,
      ]),
    );
    expect(api.properties("Dto")).toEqual({
      shop: ref("ShopUser"),
      admin: ref("AdminUser"),
      card: ref("Card"),
      role: ref("Role"),
    });
    expect(api.properties("Role").owner).toEqual(ref("AdminUser"));
    expect(api.properties("ShopUser")).toHaveProperty("b");
  });

  it("ends on types that expand for ever or extend each other", async () => {
    const api = await readDto([
      `@Data class Dto { Node<String> node; A a; Tree tree; }`,
      `@Data class Node<T> { Node<List<T>> next; }`,
      `@Data class A extends B { int a; }`,
      `@Data class B extends A { int b; }`,
      `class Tree extends HashMap<String, List<Tree>> {}`,
    ]);
    expect(Object.keys(api.properties("A"))).toEqual(["b", "a"]);
  });

  it("allows other fields when a superclass is in a jar", async () => {
    const api = await readDto([
      `@Data class Dto extends com.acme.Base implements com.acme.Marker { int __proto__; }`,
    ]);
    expect(api.schema("Dto").additionalProperties).toBe(true);
    expect(Object.keys(api.properties("Dto"))).toEqual(["__proto__"]);
    expect(api.warnings).toMatchObject([{ message: expect.stringContaining("com.acme.Base") }]);
  });

  it("shows the keys that a Map subclass sets", async () => {
    const api = await readDto([
      `class Dto extends HashMap<String, Object> { static final String CODE = "code"; Dto(int code) { super.put(CODE, code); } }`,
    ]);
    expect(api.schema("Dto")).toMatchObject({
      additionalProperties: true,
      properties: { code: { type: "integer" } },
    });
  });
});

describe("Jackson", () => {
  it("names and hides properties as it does", async () => {
    const api = await readDto([
      `@Data @JsonIgnoreProperties("old") class Dto {
         Long pId; boolean isActive; Boolean isNew; String URL; @JsonProperty("holder_id") String holder; @JsonIgnore String salt; String old;
         @JsonProperty(access = JsonProperty.Access.WRITE_ONLY) String password;
         @Getter(AccessLevel.NONE) @Setter(AccessLevel.NONE) String hidden;
         @JsonUnwrapped(prefix = "home_") Address address;
         public String getLabel() { return ""; }
         @JsonIgnore public boolean isValid() { return true; }
       }`,
      `record Address(String city) {}`,
    ]);
    const properties = api.properties("Dto");
    expect(Object.keys(properties)).toEqual([
      "pid",
      "active",
      "isNew",
      "url",
      "holder_id",
      "password",
      "home_city",
      "label",
    ]);
    expect(properties).toMatchObject({ password: { writeOnly: true }, label: { readOnly: true } });
  });

  it("applies the class's naming strategy over the application's", async () => {
    const api = await readDto(
      [
        `record Dto(String theURLValue, Inner innerPart) {}`,
        `@JsonNaming(PropertyNamingStrategies.KebabCaseStrategy.class) record Inner(int zipCode) {}`,
      ],
      "spring.jackson.property-naming-strategy: SNAKE_CASE",
    );
    expect(Object.keys({ ...api.properties("Dto"), ...api.properties("Inner") })).toEqual([
      "the_urlvalue",
      "inner_part",
      "zip-code",
    ]);
  });

  it("reads immutable classes through their constructors", async () => {
    const api = await readDto([
      `class Dto { private final int size; @JsonCreator Dto(@JsonProperty("n") int size) { this.size = size; } public int getSize() { return size; } }`,
    ]);
    expect(api.properties("Dto")).toEqual({
      n: { type: "integer", format: "int32", "x-not-null": true },
    });
  });

  it("gives enums their JSON values and labels", async () => {
    const api = await readDto([
      `record Dto(Plain a, Coded b, Named c, Computed d) {}`,
      `enum Plain { /** Waiting. */ OPEN, @JsonProperty("done") DONE }`,
      `@Getter @AllArgsConstructor enum Coded { MALE("男", 1), FEMALE("女", 2); final String label; @JsonValue final int code; }`,
      `enum Named { A(0, "x"); final String text; Named(int n, String t) { this.text = t; } @JsonValue public String json() { return text; } }`,
      `enum Computed { A; @JsonValue String json() { return lookUp(this); } }`,
    ]);
    expect(api.schema("Plain")).toEqual({
      type: "string",
      enum: ["OPEN", "done"],
      description: "OPEN: Waiting.",
    });
    expect(api.schema("Coded")).toEqual({
      type: "integer",
      enum: [1, 2],
      description: "1: 男; 2: 女",
    });
    expect(api.schema("Named").enum).toEqual(["x"]);
    expect(api.schema("Computed")).not.toHaveProperty("enum");
    expect(api.warnings.map(({ code }) => code)).toEqual(["java-enum-values"]);
  });

  it("makes subtypes a tagged union", async () => {
    const api = await readDto([
      `@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
       @JsonSubTypes({@JsonSubTypes.Type(value = Card.class, name = "card"), @JsonSubTypes.Type(Cash.class)})
       @Data abstract class Dto { int amount; }`,
      `@Data class Card extends Dto { String number; }`,
      `@JsonTypeName("cash") class Cash extends Dto {}`,
    ]);
    expect(api.schema("Dto")).toEqual({ oneOf: [ref("Card"), ref("Cash")] });
    expect(api.schema("Cash")).toMatchObject({
      properties: { kind: { const: "cash" }, amount: {} },
      required: ["kind"],
    });
  });
});

describe("validation", () => {
  it("states constraints and docs", async () => {
    const api = await readDto([
      String.raw`@Data class Dto {
      @Schema(description = "号码", example = "A1") @NotBlank @Size(max = 8) @Pattern(regexp = "A\\d|B") String no;
      /** Yuan. */ @DecimalMin(value = "0", inclusive = false) BigDecimal amount;
      @NotEmpty List<@Email String> mails;
      @NotNull Integer page = 1; @NotNull int count; @Max(Long.MAX_VALUE) @ApiModelProperty(required = true) Long id;
    }`,
    ]);
    expect(api.schema("Dto")).toMatchObject({
      required: ["no", "mails", "id"],
      properties: {
        no: {
          description: "号码",
          examples: ["A1"],
          minLength: 1,
          maxLength: 8,
          pattern: "^(?:A\\d|B)$",
        },
        amount: { description: "Yuan.", exclusiveMinimum: 0 },
        mails: { minItems: 1, items: { format: "email" } },
        page: { default: 1 },
      },
    });
    expect(api.properties("Dto").id).not.toHaveProperty("maximum");
  });

  it("requires only what each request's groups check", async () => {
    const api = await readApi(
      `@PostMapping("/x") void add(@Valid @RequestBody Dto d) {}
       @PutMapping("/x") void edit(@Validated(Update.class) @RequestBody Dto d) {}
       @DeleteMapping("/x") void drop(@Validated(Drop.class) @RequestBody Dto d) {}
       @PatchMapping("/x") void patch(@RequestBody Dto d) {}`,
      [
        `@Data class Dto { @NotNull(groups = {Update.class, Drop.class}) Long id; @NotBlank String name; @Schema(requiredMode = REQUIRED) String password; }`,
        `interface Update extends Default {}`,
        `interface Drop {}`,
      ],
    );
    expect(
      ["POST", "PUT", "DELETE", "PATCH"].map((verb) => api.body(`${verb} /x`).required),
    ).toEqual([["name"], ["id", "name"], ["id"], undefined]);
    expect(Object.keys(api.source.document.components?.schemas ?? {})).toEqual([
      "Dto",
      "DtoForDrop",
      "DtoForUpdate",
      "DtoPartial",
    ]);
  });

  it("goes into a nested object only through @Valid", async () => {
    const api = await readDto([
      `record Dto(List<@Valid Item> checked, Item loose) {}`,
      `record Item(@NotNull String code) {}`,
    ]);
    expect(api.properties("Dto")).toMatchObject({
      checked: { items: ref("Item") },
      loose: ref("ItemPartial"),
    });
    expect([api.schema("Item").required, api.schema("ItemPartial").required]).toEqual([
      ["code"],
      undefined,
    ]);
  });
});
