import { expect, it } from "vitest";
import { java, pomOn, readTree } from "./support.js";

// What Spring and Jackson make of Kotlin classes is checked on real services, in test/suites/binding.

function readKotlin(files: Record<string, string>, others = {}) {
  const sources = Object.entries(files).map(([name, text]) => [
    `src/main/kotlin/${name}.kt`,
    text.startsWith("package") ? text : `package app\n${text}`,
  ]);
  return readTree({ "pom.xml": pomOn("3.5.16"), ...Object.fromEntries(sources), ...others });
}

it("reads a mixed tree, with constants, aliases and KDoc from either side", async () => {
  const api = await readKotlin(
    {
      Paths: `package app.web\nconst val API = "/api"\nobject Names { const val PAGE = "p" }`,
      Api: `import app.web.API
import app.web.Names
import app.Claim as Case
@RestController @RequestMapping("$API/\${Api.PART}")
class Api(private val claims: Claims) {
  companion object { const val PART = "claims" }
  /** 查询理赔 [Case]
   * @param page 页码 */
  @GetMapping("a", "b")
  suspend fun list(@RequestParam(Names.PAGE) page: Int = 1, @RequestParam q: String) = claims.all()
  @PostMapping fun add(@RequestBody body: Case?) {}
}
interface Claims { fun all(): Flow<Case> }
/** @property text 备注 */
data class Note(val text: String, @field:Size(max = 9) val by: String? = null)`,
    },
    java([
      `@Data class Claim { Long id; Note note; }`,
      `@RestController class Old { @PutMapping("/old") void put(@Valid @RequestBody Note note) {} }`,
    ]),
  );
  expect(api.warnings).toEqual([]);
  expect(api.routes).toEqual([
    "GET /api/claims/a",
    "GET /api/claims/b",
    "POST /api/claims",
    "PUT /old",
  ]);
  expect(api.at("GET /api/claims/a")).toMatchObject({
    summary: "查询理赔 Case",
    parameters: [
      { name: "p", description: "页码" },
      { name: "q", required: true },
    ],
    responses: {
      200: {
        content: {
          "application/json": { schema: { items: { $ref: expect.stringMatching(/Claim$/) } } },
        },
      },
    },
  });
  expect(api.parameters("GET /api/claims/a").p?.required).toBeUndefined();
  expect(api.at("POST /api/claims", "requestBody").required).toBeUndefined();
  expect(api.body("PUT /old")).toMatchObject({
    required: ["text"],
    properties: { text: { description: "备注" }, by: { maxLength: 9 } },
  });
});

it("reads forms that the grammar alone does not", async () => {
  const api = await readKotlin({
    Api: `// ends in "a quote"
@RestController
@RequestMapping($$"\${root:/v1}")
class Api(store: Store) : Store by store {
  /* a /* nested */ comment { */
  @Operation(description = """two "lines"
of text""")
  @GetMapping(path = ["/a"], params = [])
  fun a(@RequestParam open: Boolean?): Map<String, Int,> {
    val text = "\${listOf("}").map { it }}"
    return when (open) { is Boolean if open -> mapOf() else -> mapOf() }
  }
  @GetMapping("/b") fun b(): String = "b" }`.replaceAll("\n", "\r\n"),
  });
  expect(api.warnings).toEqual([]);
  expect(api.routes).toEqual(["GET /v1/a", "GET /v1/b"]);
  expect(api.at("GET /v1/a")).toMatchObject({
    description: 'two "lines"\nof text',
    parameters: [{ name: "open" }],
  });
  expect(api.source.locate("/paths/~1v1~1b/get")).toMatchObject({ line: 14 });
});

it("warns of a controller that it cannot parse, and of routes in code", async () => {
  const api = await readKotlin({
    Good: `@RestController class Good { @GetMapping("/a") fun a() {} }`,
    Bad: `@RestController\nclass Bad {\n  @GetMapping("/b") fun b(: ) {}\n}`,
    Routes: `class Routes { @Bean fun all() = coRouter { GET("/c", ::c) } }`,
  });
  expect(api.routes).toContain("GET /a");
  expect(api.warnings).toMatchObject([
    { code: "java-syntax", location: { file: "src/main/kotlin/Bad.kt" } },
    { code: "java-router-function" },
  ]);
});

it("takes a handler for a read only when nothing in it can write", async () => {
  const reads = [
    "claims.findAll()",
    "return service.list().filter { it.open }.map { it.toDto() }",
    "val all = claims.findAll(); require(all.isNotEmpty())",
  ];
  // Each of these follows a query, so missing it would give a read.
  const others = [
    "service.close(1)",
    'service.close(reason = "x", id = 1)',
    "claims.findAll().forEach(claims::delete)",
    "claims.findAll().forEach { it.approve() }",
    "claims.findByIdOrNull(1)!!.approve()",
    "claims.findByIdOrNull(1)?.let { claims.save(it) }",
    'claims.getById(1).tags += "x"',
    'claims.getById(1).tags.add("x")',
    'val tags = claims.getById(1).tags; tags += "x"',
    "claims.getById(1).apply { tags.clear() }",
    'with(claims.getById(1)) { tags.add("x") }',
    "claims.getById(1).also { it.tags.removeIf { tag -> tag.isEmpty() } }",
    'claims.getById(1).tags[0] = "x"',
    "for (claim in claims.findAll()) claim.open = false",
    'claims.findAll().onEach { it.name = "x" }',
    "val (first) = claims.findAll(); first.approve()",
    "claims.getById(1).retag()",
    "claims.getById(1).tags.sortBy { it }",
    '(claims.findByIdOrNull(1) ?: claims.save(Claim("a", true))).name',
    "service.rename()",
    "service.touch()",
    "with(claims) { deleteAll() }",
    "with(cache) { remove(1) }",
    "cache.apply { put(1, 2) }",
    "cache[1] = 2",
    "visits += 1",
    "claims.purge()",
    "wipe(claims)",
    "archive(1)",
    "callback()",
    "Claims.deleteWhere { id eq 1 }",
    "transaction { }",
    "if (visits > 1) { val x = when { else -> claims.deleteAll() } }",
    "val broken = = 1",
  ];
  const bodies = [...reads, ...others.map((body) => `claims.count()\n${body}`)];
  const api = await readKotlin({
    Api: `import org.jetbrains.exposed.sql.transactions.transaction
@RestController class Api(val claims: ClaimRepository, val service: ClaimService, val archive: Archive, val callback: () -> Unit) {
  val cache = mutableMapOf<Int, Int>()
  var visits = 0
${bodies.map((body, n) => `@PostMapping("/${n}") fun m${n}(): Any {\n${body}\n}`).join("\n")}
}`,
    Model: `@Entity class Claim(var name: String, var open: Boolean) {
  val tags: MutableList<String> = mutableListOf()
  fun approve() { open = false }
}
fun Claim.retag() { tags.add("x") }
fun Claim.toDto() = name
interface ClaimRepository : JpaRepository<Claim, Long>
object Claims : org.jetbrains.exposed.sql.Table()
fun ClaimRepository.purge() = deleteAll()
fun wipe(claims: ClaimRepository) { claims.deleteAll() }
@Service class Archive(val claims: ClaimRepository) { operator fun invoke(id: Long) = claims.deleteById(id) }
interface ClaimService { fun list(): List<Claim>; fun close(id: Long, reason: String = ""); fun rename(); fun touch() }
@Service class Impl(val claims: ClaimRepository) : ClaimService {
  override fun list() = claims.findAll()
  override fun close(id: Long, reason: String) = claims.deleteById(id)
  @Transactional override fun rename() { val claim = claims.getById(1); claim.name = "x" }
  @Transactional override fun touch() { claims.getById(1).apply { name = "x" } }
}`,
  });
  const isRead = (_: string, n: number) => api.at(`POST /${n}`, "x-evidence").effect === "read";
  expect(bodies.filter(isRead)).toEqual(reads);
  expect(api.at(`POST /${reads.length}`, "x-evidence").subject).toContain(
    "ClaimRepository.deleteById",
  );
});
