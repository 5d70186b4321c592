import { expect, it } from "vitest";
import type { SourceUpdate } from "../../../src/compiler/openapi/document.js";
import { java, type Reading, readTree, SETTINGS } from "./support.js";

const CLASSES = [
  `@Data class Role { Long id; String name; String remark; Long[] menuIds; }`,
  `@Data class Flags { Long id; String name; boolean strict; Integer level = 1; @JsonProperty("is_on") boolean on; }`,
  `@Data class Always { Long id; String name; @TableField(updateStrategy = FieldStrategy.ALWAYS) String remark; }`,
  `@Data @Builder class RoleRow { @TableId Long id; String name; String remark; }`,
  `@Entity @Data class Post { @Id Long id; String name; String remark;
     void edit(String name, String remark) { if (name != null) this.name = name; this.remark = remark; } }`,
  `interface Posts extends JpaRepository<Post, Long> {}`,
  `interface Rows extends BaseMapper<RoleRow> {}`,
  `interface RowService extends IService<RoleRow> {}`,
  `import org.mapstruct.*; @Mapper interface Convert { RoleRow row(Role role); }`,
  `interface Roles {
     int patch(Role role); int patchFlags(Flags flags); int partly(@Param("r") Role role); int elsewhere(Role role); int chosen(Role role);
     @Update("update role set name = #{name}, remark = #{remark} where id = #{id}") int replace(Role role);
     @Update("update role set name = coalesce(#{name}, name), remark = ifnull(#{remark}, '') where id = #{id}") int coalesced(Role role);
     @Update("<script>update role <set><if test='n != null'>name = #{n}</if></set> where id = #{id}</script>")
     int rename(@Param("id") Long id, @Param("n") String name);
     @Update("update role set level = #{level} where id = #{id}") int setLevel(Long id, Integer level);
     @Update("update role set remark = null where id = #{id}") int clearRemark(Long id);
     @Delete("delete from role_menu where role_id = #{id}") int deleteMenus(Long id);
     @Insert("insert into role_menu values (#{id}, #{menu})") int insertMenu(@Param("id") Long id, @Param("menu") Long menu);
     @Insert("insert into role (name) values (#{name})") int insert(Role role);
     @Select("select count(*) from role where name = #{name}") int countNamed(String name);
     int updateByPrimaryKeySelective(Role role); int updateByPrimaryKey(Role role);
   }`,
];

const ROLES = `<mapper namespace="app.Roles">
  <sql id="sets"><if test="name != null and name != ''">name = #{name},</if><if test="remark != null">remark = #{remark},</if></sql>
  <update id="patch">update role <set><include refid="sets"/> updated = now()</set> where id = #{id}</update>
  <update id="elsewhere">update role <set><include refid="other.Mapper.sets"/></set> where id = #{id}</update>
  <update id="patchFlags">update role <trim prefix="SET"><if test="name != null">name = #{name},</if>
    <if test="strict != null">strict = #{strict},</if><if test="level != null">level = #{level},</if>
    <if test="on != null">is_on = #{on},</if></trim><where>id = #{id}</where></update>
  <update id="chosen">update role set <if test="name != null">name = #{name},</if> remark =
    <choose><when test="remark != null">#{remark}</when><otherwise>null</otherwise></choose> where id = #{id}</update>
  <update id="partly">update role set <if test="r.name != null">name = #{r.name},</if>
    <if test="r.remark != 0">remark = #{r.remark}</if> where id = #{r.id}</update>
</mapper>`;

const ROW = "RoleRow row = new RoleRow(); BeanUtils.copyProperties(f, row);";
const POST = "Post p = posts.findById(id).orElseThrow();";
const NAME = "if (f.getName() != null) p.setName(f.getName());";
const MENUS = "for (Long m : f.getMenuIds()) roles.insertMenu(f.getId(), m);";

/** A body that starts with a class's name takes that class. Any other takes a Role. */
const UPDATES = {
  "roles.patch(f);": "selective",
  "if (roles.countNamed(f.getName()) > 0) throw new Error(); roles.patch(f); return ResponseEntity.ok(f);":
    "selective",
  "roles.replace(f);": "replacing",
  "roles.partly(f);": "selective, resets remark",
  "roles.chosen(f);": "selective, resets remark",
  "roles.coalesced(f);": "selective, resets remark",
  "roles.rename(f.getId(), f.getName());": "selective",
  'roles.patch(f); roles.rename(f.getId(), f.getRemark() + "!");': "selective, resets remark",
  "Flags: roles.setLevel(f.getId(), f.getLevel());": "selective, resets level",
  "roles.elsewhere(f);": "unknown",
  "Flags: roles.patchFlags(f);": "selective, resets is_on level strict",
  [`roles.patch(f); roles.deleteMenus(f.getId()); ${MENUS}`]: "selective, resets menuIds",
  [`roles.patch(f); roles.deleteMenus(f.getId()); if (f.getMenuIds() != null) ${MENUS}`]:
    "selective, resets menuIds",
  [`roles.patch(f); if (f.getMenuIds() != null) { roles.deleteMenus(f.getId()); ${MENUS} }`]:
    "selective",
  'if (f.getRemark() == null) f.setRemark("none"); roles.patch(f);': "selective, resets remark",
  "f.setRemark(StrUtil.nullToEmpty(f.getRemark())); roles.patch(f);": "selective, resets remark",
  "com.acme.Defaults.fill(f); roles.patch(f);": "unknown",
  "roles.patch(f); events.publishEvent(new Changed(f));": "unknown",
  "if (f.getId() == null) roles.insert(f); else roles.patch(f);": "selective, inserts without id",
  "roles.insert(f);": "unknown",
  "roles.updateByPrimaryKeySelective(f);": "selective",
  "roles.updateByPrimaryKey(f);": "replacing",
  [`${ROW} rows.updateById(row);`]: "selective",
  [`${ROW} service.saveOrUpdate(row);`]: "selective, inserts without id",
  [`${ROW} row.setId(id); service.saveOrUpdate(row);`]: "selective",
  "rows.updateById(BeanUtil.toBean(f, RoleRow.class));": "selective",
  "rows.updateById(convert.row(f));": "selective",
  "rows.updateById(new RoleRow().setId(id).setName(f.getName()));": "selective",
  "rows.updateById(RoleRow.builder().id(id).name(f.getName()).build());": "selective",
  'service.lambdaUpdate().set(RoleRow::getName, f.getName()).eq("id", id).update();': "unknown",
  [`${ROW} rows.updateById(row); service.lambdaUpdate().set(RoleRow::getRemark, f.getRemark()).update();`]:
    "selective, resets remark",
  "Always: rows.updateById(f);": "selective, resets remark",
  "Flags: rows.updateById(f);": "selective, resets is_on level strict",
  "Post: posts.save(f);": "replacing, inserts without id",
  [`${POST} p.setName(f.getName()); p.setRemark(f.getRemark());`]: "replacing",
  [`${POST} BeanUtils.copyProperties(f, p); posts.save(p);`]: "replacing, inserts without id",
  [`${POST} if (f.getName() != null) p.setName(f.getName()); posts.save(p);`]: "selective",
  [`${POST} if (StringUtils.hasText(f.getName())) p.setName(f.getName().trim()); p.setRemark(f.getRemark());`]:
    "selective, resets remark",
  [`${POST} if (f.getName() != null) p.setName(f.getName()); if (f.getName() != null) p.setRemark(f.getRemark());`]:
    "selective, resets remark",
  [`${POST} if (f.getName() != null) p.setName(f.getName()); if (f.getRemark() != null) p.setRemark(f.getRemark()); else p.setRemark("");`]:
    "selective, resets remark",
  [`${POST} Optional.ofNullable(f.getName()).ifPresent(p::setName); p.setRemark(f.getRemark() != null ? f.getRemark() : p.getRemark());`]:
    "selective",
  [`${POST} ${NAME} p.setRemark(null); if (f.getRemark() != null) p.setRemark(f.getRemark());`]:
    "selective, resets remark",
  [`${POST} ${NAME} p.setRemark(f.getRemark() != null ? f.getRemark() : usual.getRemark());`]:
    "selective, resets remark",
  "roles.clearRemark(f.getId()); roles.patch(f);": "selective, resets remark",
  [`${POST} p.edit(f.getName(), f.getRemark());`]: "selective, resets remark",
  [`${POST} ${NAME} String r = f.getRemark() == null ? "" : f.getRemark(); p.setRemark(r);`]:
    "selective, resets remark",
  [`${POST} ${NAME} String r = ""; if (f.getRemark() != null) r = f.getRemark(); p.setRemark(r);`]:
    "selective, resets remark",
  [`${POST} ${NAME} Role part = new Role(); part.setRemark(f.getRemark()); p.setRole(part);`]:
    "selective, resets remark",
  [`${POST} p.edit(f.getName(), StrUtil.trimToEmpty(f.getRemark()));`]: "selective, resets remark",
  [`${POST} ${NAME} p.remark = f.remark;`]: "selective, resets remark",
  [`${POST} ${NAME} Security.current().remark = f.remark;`]: "selective, resets remark",
  "posts.findById(id).map(p -> { if (f.getName() != null) p.setName(f.getName()); return p; }).map(posts::save);":
    "selective",
  "Post p = new Post(); p.setId(id); if (f.getName() != null) p.setName(f.getName()); posts.save(p);":
    "replacing",
};

function updateAt(reading: Reading, route: string) {
  const update = reading.at(route, "x-update") as unknown as SourceUpdate | undefined;
  if (!update) return "unknown";
  const { kind, resets, insertsWithout } = update;
  return [
    kind,
    resets && `resets ${resets.join(" ")}`,
    insertsWithout && `inserts without ${insertsWithout}`,
  ]
    .filter(Boolean)
    .join(", ");
}

function readUpdates(bodies: string[], verb = "Put", settings = "") {
  const handlers = bodies.map((text, n) => {
    const [, type = "Role", body] = /^(?:([A-Z]\w+): )?(.*)$/.exec(text)!;
    return `@${verb}Mapping("/${n}") Object m${n}(@RequestParam Long id, @RequestBody ${type} f) { ${body} }`;
  });
  const api = `import org.springframework.beans.BeanUtils; @RestController @Transactional class Api {
    Roles roles; Rows rows; RowService service; Posts posts; Convert convert; ApplicationEventPublisher events;
    ${handlers.join("\n")} }`;
  return readTree({
    ...java([api, ...CLASSES]),
    "src/main/resources/mapper/Roles.xml": ROLES,
    [SETTINGS]: settings,
  });
}

it("tells what an update does with the fields that are left out", async () => {
  const bodies = Object.keys(UPDATES);
  const reading = await readUpdates(bodies);
  expect(
    Object.fromEntries(bodies.map((body, n) => [body, updateAt(reading, `PUT /${n}`)])),
  ).toEqual(UPDATES);
  expect(reading.at("PUT /0", "x-update").subject).toBe("Roles.patch");
});

it("follows MyBatis-Plus's global strategy, and takes no POST that creates for an update", async () => {
  const reading = await readUpdates(
    [`${ROW} rows.updateById(row);`, "Post: posts.save(f);", `${POST} p.setRemark(f.getRemark());`],
    "Post",
    "mybatis-plus.global-config.db-config.update-strategy: always",
  );
  expect([0, 1, 2].map((n) => updateAt(reading, `POST /${n}`))).toEqual([
    "replacing",
    "unknown",
    "unknown",
  ]);
});

const MEMBERS = `<mapper namespace="app.Members">
  <sql id="byName"><if test="name != null">and name like #{name}</if></sql>
  <select id="named">select id, city, phone from member <where><include refid="byName"/></where></select>
  <select id="shared">select * from member <where><include refid="app.Members.byName"/> and city = '\${city}'</where></select>
  <select id="aliased">select * from member where <bind name="like" value="'%' + q.name + '%'"/> name like #{like}
    and id in <foreach collection="q.ids" item="each">#{each}</foreach><if test="q != null and q.dept.name != null">and 1</if></select>
  <select id="computed">select * from member where phone like #{phoneLike}</select>
  <select id="lost">select * from member <include refid="jar.where"/></select>
  <select id="helped">select * from member <if test="@app.Ognl@any(_parameter)">where 1</if></select>
  <select id="two">select * from member where name = #{n}</select>
</mapper>`;

const ALL = "name city phone ids dept.name";
/** What each handler reads, of a query with the properties above. */
const FILTERS = {
  "return members.named(q);": "name",
  'log.info("{}", q); if (q == null) return null; var same = q; return service.list(same);': "name",
  "return service.info(q);": "name",
  "return new Search(q).run();": ALL,
  "return members.named(q).stream().filter(q::matches).toList();": "name city",
  'return members.two(String.valueOf(q.getIds()), "");': "ids",
  "return switch (q.getCity()) { default -> members.named(q); };": "name city",
  "return members.shared(q);": "name city",
  "return members.aliased(q);": "name ids dept.name",
  "return members.computed(q);": "phone",
  "return members.annotated(q);": "city",
  "return members.bounded(q, new RowBounds(0, 1));": "city",
  "return members.underConstant(q);": ALL,
  "Moved copy = new Moved(); BeanUtils.copyProperties(q, copy); return members.two(copy.getName(), null);":
    ALL,
  "return members.two(q.getName(), q.getCity());": "name",
  "return members.selectList(new LambdaQueryWrapper<Query>().eq(q.getCity() != null, Query::getPhone, q.getCity()));":
    "city",
  "return members.named(q).stream().filter(m -> m.equals(q.phone)).toList();": "name phone",
  "Query copy = new Query(); BeanUtils.copyProperties(q, copy); return members.named(copy);":
    "name",
  'return members.two(q.getName(), ServletUtils.getParameter("city"));': "name city",
  "return service.cached(q);": "name phone",
  "return members.selectList(new QueryWrapper<>(q));": ALL,
  "return members.selectPage(page, q);": ALL,
  "return members.provided(q);": ALL,
  "return members.lost(q);": ALL,
  "return members.helped(q);": ALL,
  "members.named(q); return q;": ALL,
  "Holder.CURRENT.set(q); return members.named(q);": ALL,
  "last = q; return members.named(q);": ALL,
  "return members.named(id > 0 ? q : null);": ALL,
  'return members.two(JSON.toJSONString(q), "");': ALL,
  "return members.named(q).size() + remote.find(q);": ALL,
  "return List.of();": ALL,
};

it("marks the filters that are never read, unless the query escapes", async () => {
  const bodies = Object.keys(FILTERS);
  const reading = await readTree({
    "src/main/resources/mapper/Members.xml": MEMBERS,
    ...java([
      `import org.springframework.beans.BeanUtils; @RestController class Api { Members members; Finder service; Remote remote; Query last;
        ${bodies.map((body, n) => `@GetMapping("/${n}") Object m${n}(Query q) { ${body} }`).join("\n")}
        @GetMapping("/plain") Object plain(String name, @RequestParam(name = "town", required = false) String city, String idle, @RequestParam String needed, Integer pageNum) { return members.two(name, city); }
        @GetMapping("/bound") Object bound(Range r) { return members.two(r.getFrom(), ""); }
        @GetMapping("/request") Object request(Query q, HttpServletRequest request) { return members.two(Jar.where(request), ""); }
      }`,
      `@Data class Query { String name; String city; String phone; List<Long> ids; Dept dept; Integer pageSize; String orderBy;
         boolean matches(Query other) { return city.equals(other); } public String getPhoneLike() { return phone + "%"; } }`,
      `@Data class Range { String from; String period; String tenant; String region; String idle; public void setPeriod(String p) { from = p.split(",")[0]; } }`,
      `@Aspect class Tenants { void before(JoinPoint point) { use(((Range) point.getArgs()[0]).getTenant()); Regions.limit(point.getArgs()[0]); } }`,
      `class Regions { static void limit(Object given) { use(((Range) given).getRegion()); } }`,
      `@Data class Moved { String name; public void setCity(String city) { name = city; } }`,
      `class Search { Query q; Members members; Search(Query q) { this.q = q; } Object run() { return members.named(q); } }`,
      `@Data class Dept { String name; }`,
      `@FeignClient interface Remote { @GetMapping("/") int find(Query q); }`,
      `@Service class Finder { Members members; Object info(Query query) { return list(query); } Object list(Query query) { return members.named(query); }
         @Cacheable(key = "#query.phone") Object cached(Query query) { return list(query); } }`,
      `interface Members extends BaseMapper<Query> { List<Query> named(Query q); List<Query> shared(Query q); List<Query> lost(Query q);
         List<Query> aliased(@Param("q") Query query); List<Query> computed(Query q); List<Query> helped(Query q);
         List<Query> two(@Param("n") String name, @Param("c") String city);
         @Select("select * from member where city = #{city}") List<Query> annotated(Query q);
         @Select("select * from member where city = #{city}") List<Query> bounded(Query q, RowBounds rows);
         @Select("select * from member where city = #{et.city}") List<Query> underConstant(@Param(Constants.ENTITY) Query q);
         @SelectProvider(Sql.class) List<Query> provided(Query q); }`,
    ]),
  });
  const offered = (route: string) =>
    Object.values(reading.parameters(`GET ${route}`))
      .flatMap((each) => (each["x-unread"] ? [] : each.name))
      .join(" ");
  expect(Object.fromEntries(bodies.map((body, n) => [body, offered(`/${n}`)]))).toEqual(
    Object.fromEntries(
      Object.entries(FILTERS).map(([body, read]) => [body, `${read} pageSize orderBy`]),
    ),
  );
  expect(offered("/plain")).toBe("name needed pageNum");
  expect(offered("/bound")).toBe("from period tenant region");
  expect(offered("/request")).toBe(`${ALL} pageSize orderBy`);
});

it("follows a request through Kotlin", async () => {
  const reading = await readTree({
    "src/main/kotlin/Api.kt": `package app
data class Form(val name: String? = null, val note: String? = null, val level: Int? = 1)
data class Query(var name: String? = null, val city: String? = null, val nick: String? = null, val idle: String? = null) {
  init { name = name ?: nick }
}
@Entity class Post(@Id var id: Long, var name: String?, var note: String?, var level: Int?)
interface Posts : JpaRepository<Post, Long> {
  fun findByName(name: String?): List<Post>
}
@Service class Finder(val posts: Posts) {
  fun find(limit: Int = 1, query: Query, city: String? = query.city) = posts.findByName("\${query.name}").filter { it.note == city }
}
@RestController class Api(val posts: Posts, val finder: Finder) {
  @PutMapping("/selective") fun a(id: Long, @RequestBody f: Form) {
    val p = posts.findByIdOrNull(id) ?: throw Error()
    f.name?.let { p.name = it }
    p.note = f.note ?: p.note
    if (f.level != null) p.level = f.level
    posts.save(p)
  }
  @PutMapping("/replacing") fun b(id: Long, @RequestBody f: Form) {
    val p = posts.getById(id)
    p.name = f.name
    p.note = f.note ?: ""
  }
  @GetMapping("/named") fun c(q: Query) = finder.find(query = q)
  @GetMapping("/scoped") fun d(q: Query) = with(q) { posts.findByName(name) }
}`,
  });
  expect(updateAt(reading, "PUT /selective")).toBe("selective, resets level");
  expect(updateAt(reading, "PUT /replacing")).toBe("replacing");
  const unread = (route: string) =>
    Object.values(reading.parameters(route)).flatMap((each) => (each["x-unread"] ? each.name : []));
  expect([unread("GET /named"), unread("GET /scoped")]).toEqual([["idle"], []]);
});
