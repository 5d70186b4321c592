import { expect, it } from "vitest";
import { java, readTree } from "./support.js";

const CLASSES = [
  `interface ClaimMapper extends com.baomidou.mybatisplus.core.mapper.BaseMapper<Claim> {
     @Select("select * from claim where id = #{id} for update") Claim lock(Long id);
     @Update("update claim set seen = 1") int getAndCount();
     @Select({"with gone as (delete from claim", "returning *) select * from gone"}) int listOld();
     List<Claim> overdue(); int listAndArchive(); int nextNumber(); int monthEnd();
     default List<Claim> open() { return selectList(new QueryWrapper<Claim>().eq("open", 1)); }
   }`,
  `interface Members extends org.springframework.data.jpa.repository.JpaRepository<Member, Long> {
     List<Member> findByUpdateTimeAfter(long time);
     @Modifying @Query("update Member m set m.seen = true") void touch();
   }`,
  `@Entity @Data class Member { String name; void rename(String to) { this.name = to; } }`,
  `@Data class Claim { Long id; }`,
  `interface Claims extends com.baomidou.mybatisplus.extension.service.IService<Claim> { Object view(); Object view(Long id); Object tally(); }`,
  `import com.baomidou.mybatisplus.extension.service.impl.ServiceImpl;
   @Service class ClaimsImpl extends ServiceImpl<ClaimMapper, Claim> implements Claims {
     public Object view() { return again(3); }
     Object again(int n) { return n > 0 ? again(n - 1) : baseMapper.overdue(); }
     public Object view(Long id) { return lambdaUpdate().set("seen", 1).eq("id", id).update(); }
     public Object tally() { return lambdaQuery().eq("open", 1).count(); }
   }`,
  `interface Step { void apply(); }`,
  `@Component class Look implements Step { ClaimMapper mapper; public void apply() { mapper.overdue(); } }`,
  `@Component class Purge implements Step { ClaimMapper mapper; public void apply() { mapper.deleteById(1); } }`,
  `@Service class Names { Members members;
     @Transactional void rename() { members.getReferenceById(1L); Member m = members.findAll().get(0); m.rename("x"); }
     Member shown() { Member m = members.findAll().get(0); m.setName("*"); return m; }
   }`,
];

const MAPPER = `<?xml version="1.0"?><!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "mybatis-3-mapper.dtd">
<mapper namespace="app.ClaimMapper">
  <sql id="all">select * from claim</sql>
  <select id="overdue"><include refid="all"/> <where><if test="a">update_time &lt; now() and note = 'delete from'</if></where></select>
  <!-- <select id="listAndArchive">select 1</select> -->
  <update id="listAndArchive">update claim set archived = 1</update>
  <select id="nextNumber"><![CDATA[ select claim_seq.nextval from dual ]]></select>
  <select id="monthEnd" statementType="CALLABLE">{call month_end()}</select>
</mapper>`;

const BODIES = {
  read: [
    "mapper.selectById(1);",
    "mapper.lock(1L);",
    "mapper.open().stream().map(Claim::getId).toList();",
    "claims.view();",
    "claims.tally();",
    "members.findByUpdateTimeAfter(1);",
    'jdbc.queryForList("select " + "1");',
    "var found = new ArrayList<>(); found.add(mapper.overdue()); log.info(found);",
    "store.get(1L);",
  ],
  write: [
    "mapper.insert(new Claim());",
    "mapper.getAndCount();",
    "mapper.listOld();",
    "mapper.listAndArchive();",
    "mapper.nextNumber();",
    "claims.view(1L);",
    "members.touch();",
    "mapper.overdue().forEach(mapper::updateById);",
    "mapper.overdue().forEach(each -> { this.mapper.deleteById(each.getId()); });",
    "new Thread(new Runnable() { public void run() { members.deleteAll(); } }).start();",
    "for (Step step : steps) step.apply();",
    "SpringUtil.getBean(Purge.class).apply();",
    "names.rename();",
    "names.shown();",
    'String sql = "insert into audit values (1) returning id"; jdbc.queryForObject(sql, Long.class);',
    'session.selectOne("app.ClaimMapper.nextNumber");',
    'redis.opsForValue().set("code", "1");',
    'var ops = redis.opsForValue(); ops.increment("n");',
    "store.put(1L, new Claim());",
    "store.get(1L).setId(2L);",
    "store.values().forEach(each -> each.setId(2L));",
    "visits++;",
  ],
  unknown: [
    "",
    "mapper.monthEnd();",
    "mapper.overdue(); ledger.process();",
    "mapper.overdue(); com.acme.Legacy.process();",
    "mapper.overdue().forEach(each -> each.settle());",
    "store.values().stream().forEach(each -> each.setId(2L));",
    'if (redis.opsForValue().get("k") == null) redis.opsForValue().set("k", mapper.overdue());',
  ],
};

it("follows each handler to what it reads and writes", async () => {
  const cases = Object.entries(BODIES).flatMap(([effect, bodies]) =>
    bodies.map((body) => [body, effect]),
  );
  const api = `import com.acme.Ledger;
    @RestController class Api {
      ClaimMapper mapper; Members members; Claims claims; Names names; List<Step> steps; Ledger ledger;
      JdbcTemplate jdbc; SqlSession session; StringRedisTemplate redis; Map<Long, Claim> store = new HashMap<>(); int visits;
      ${cases.map(([body], n) => `@PostMapping("/${n}") Object m${n}(Long id) { ${body} return id; }`).join("\n")}
    }`;
  const reading = await readTree({
    ...java([api, ...CLASSES]),
    "src/main/resources/mapper/Claim.xml": MAPPER,
  });
  const found = cases.map(([body], n) => [body, reading.at(`POST /${n}`, "x-evidence").effect]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(cases));
  expect(reading.at("POST /3", "x-evidence").subject).toContain("ClaimMapper.overdue");
});

const SHOP = [
  `@Entity @Data class Team { @Id Long id; String name; int views; BigDecimal fee; Date due; Address address;
     List<String> tags = new ArrayList<>(); Map<String, String> flags; public String note; @Transient String shown;
     void tag(String t) { tags.add(t); } void addTag(String t) { tags.add(t); } void seen() { views++; }
     int getNextNumber() { return ++views; } String label() { return name.replace("a", "b"); }
     List<String> labels() { return tags; } }`,
  `@Embeddable @Data class Address { String city; void move(String to) { city = to; } }`,
  `@Data class View { String name; List<String> tags; View() {} View(Team t) { name = t.getName(); } }`,
  `class Eraser { Eraser(List<String> l) { l.clear(); } }`,
  `class Ticket { int number = Helpers.next(); }`,
  `class Stamp { { Helpers.next(); } }`,
  `interface Numbers { @SelectProvider(type = Sql.class, method = "take") int selectNext(); }`,
  `class Sql { String take() { return "update numbers " + "set n = n + 1 returning n"; } }`,
  `@Aspect class Around { Teams teams; @Before("@annotation(fee) || @annotation(app.Logged)") void run(Charged fee) { teams.zero(); } }`,
  `class Visit { Visit(Team t) { t.seen(); } }`,
  `interface Teams extends JpaRepository<Team, Long>, TeamStats {
     long removeByName(String n); List<Team> findByName(String n); int listStale();
     @Modifying @Query("update Team t set t.views = 0") int zero();
     @Query(value = "select settle_team(?1)", nativeQuery = true) int getSettled(Long id);
   }`,
  `interface TeamStats { int getAndTouch(); int findTotals(); int totals(); }`,
  `class TeamStatsImpl implements TeamStats { EntityManager em;
     public int findTotals() { return em.createQuery("update Team set views = 1").executeUpdate(); }
     public int totals() { return em.createQuery("select count(t) from Team t").getSingleResult(); } }`,
  `import org.mapstruct.*; @Mapper interface Conv { void onto(View f, @MappingTarget Team t); View show(Team t); }`,
  `@FeignClient("bank") interface Bank { @PostMapping("/c") String getCoupon(Long id); @GetMapping("/n") String findNumber();
     @RequestMapping(method = RequestMethod.DELETE) void keyGone(Long id); }`,
  `@Component class BankFallback implements Bank { public String getCoupon(Long id) { return ""; } public String findNumber() { return ""; } }`,
  `interface Quotas { String queryQuota(Long id); }`,
  `class Helpers { static int count; static final Map<Long, String> SEEN = new HashMap<>();
     static void fill(List<String> l) { more(l); } static void more(List<String> l) { l.add("x"); }
     static void copy(Object from, Object to) { BeanUtils.copyProperties(from, to); }
     static <T> T first(List<T> l) { return l.get(0); } static int size(List<String> l) { return l.size(); } static int next() { return count++; } }`,
  `@Service class Tags { Teams teams; List<String> of(Long id) { return teams.getById(id).getTags(); } }`,
  `@Component @Data class Limits { int most; }`,
  `enum Action { PURGE { void run(Teams teams) { teams.deleteAll(); } }; void run(Teams teams) {} }`,
  `@Service class Pricer { int price() { return 1; } }`,
  `@Service class CountingPricer extends Pricer { Teams teams; int price() { return teams.zero(); } }`,
];

/** Each follows a query in a transaction, so that missing it would give a read. */
const HIDDEN_WRITES = [
  "t.setName(f.getName());",
  't.getTags().add("x");',
  "t.getTags().clear();",
  "t.getTags().removeIf(String::isEmpty);",
  "var it = t.getTags().iterator(); it.next(); it.remove();",
  'List<String> l = t.getTags(); l.add("x");',
  't.labels().add("x");',
  't.getFlags().computeIfAbsent("a", k -> "b");',
  't.getFlags().keySet().remove("a");',
  "t.getDue().setTime(1);",
  't.getAddress().setCity("x");',
  't.getAddress().move("x");',
  't.note = "x";',
  'teams.findById(id).get().note = "x";',
  't.tag("x");',
  "t.seen();",
  "t.getNextNumber();",
  "Collections.sort(t.getTags());",
  'Collections.addAll(t.getTags(), "x");',
  "BeanUtils.copyProperties(f, t);",
  "BeanUtils.copyProperties(f, teams.getById(id));",
  "org.apache.commons.beanutils.BeanUtils.copyProperties(t, f);",
  "modelMapper.map(f, t);",
  'json.readerForUpdating(t).readValue("{}");',
  'new BeanWrapperImpl(t).setPropertyValue("name", "x");',
  'ReflectUtil.setFieldValue(t, "name", "x");',
  "conv.onto(f, t);",
  "Helpers.fill(t.getTags());",
  "Helpers.copy(f, t);",
  'tags.of(id).add("x");',
  "new Visit(t);",
  "new Eraser(t.getTags());",
  "new Ticket();",
  "new Stamp();",
  'for (var entry : t.getFlags().entrySet()) entry.setValue("x");',
  "View v = new View(); v.setTags(t.getTags()); v.getTags().clear();",
  "View v = new View(); BeanUtils.copyProperties(t, v); v.getTags().clear();",
  "numbers.selectNext();",
  "em.createNativeQuery(f.getName()).getResultList();",
  "teams.findAll().stream().map(Visit::new).toList();",
  'teams.findById(id).ifPresent(x -> x.setName("x"));',
  'teams.findAll().forEach(x -> x.addTag("x"));',
  "teams.findAll().forEach(Team::seen);",
  'teams.findAll().stream().map(Team::getTags).forEach(l -> l.add("x"));',
  "teams.getReferenceById(id).seen();",
  'teams.findById(id).orElseThrow().addTag("x");',
  "Objects.requireNonNull(t).seen();",
  "for (var each : teams.findAll()) each.seen();",
  "Optional.of(f.getName()).ifPresent(t::setName);",
  'Team u = new Team(); u = teams.getById(id); u.setName("x");',
  '(id > 0 ? t : new Team()).setName("x");',
  "em.find(Team.class, id).seen();",
  'em.createStoredProcedureQuery("close").getResultList();',
  'teams.removeByName("x");',
  "teams.zero();",
  "teams.listStale();",
  "teams.getSettled(id);",
  "teams.findTotals();",
  'jdbc.queryForObject("insert into log values (" + id + ") returning id", Long.class);',
  'redis.delete("show:" + id);',
  "bank.getCoupon(id);",
  "bank.findNumber();",
  "bank.keyGone(id);",
  "quotas.queryQuota(id);",
  'rest.exchange("http://bank/" + id, HttpMethod.DELETE, null, Void.class);',
  'rest.getForObject("http://bank/charge", String.class);',
  'web.post().uri("/pay").retrieve().bodyToMono(String.class).block();',
  'cn.hutool.http.HttpUtil.get("http://sms/send");',
  'new java.net.URL("http://sms/send").openStream();',
  "com.stripe.model.Charge.create(Map.of());",
  "com.acme.Sequences.getNext();",
  "Refund.create(id);",
  "gateway.getToken();",
  "reset.run();",
  'actions.get("a").accept(id);',
  "Action.valueOf(f.getName()).run(teams);",
  "pricer.price();",
  "limits.setMost(1);",
  'Helpers.SEEN.put(id, "x");',
  "Helpers.next();",
  "Team[] both = { t }; both[0].seen();",
  "Object any = t; ((Team) any).seen();",
  "if (f instanceof Object && t instanceof Team same) same.seen();",
  "Map<Long, List<Team>> groups = Map.of(); groups.values().forEach(l -> l.forEach(x -> x.seen()));",
  "Consumer<Team> touch = x -> x.addTag(f.getName()); touch.accept(t);",
  "Helpers.first(teams.findAll()).seen();",
  "teams.findAll(Pageable.unpaged()).getContent().get(0).getTags().remove(0);",
  'switch (f.getName()) { case "a" -> t.seen(); default -> {} }',
  "try (var in = open()) { t.views += 1; } finally { }",
  "CompletableFuture.runAsync(teams::flush);",
  "Optional.of(teams).ifPresent(all -> all.deleteById(id));",
  "em.detach(t); em.merge(t);",
  "em.lock(t, LockModeType.OPTIMISTIC_FORCE_INCREMENT);",
  'jdbc.execute("vacuum");',
  "jdbc.queryForList(f.getName());",
  'jdbc.queryForList("call close_day()");',
  'jdbc.queryForObject("select close_day(?)", Long.class, id);',
  'redis.execute(script, List.of("k")).toString();',
  'redis.opsForValue().getAndDelete("code");',
  'redis.opsForValue().setIfAbsent("lock", "1");',
  "BeanUtil.fillBeanWithMap(Map.of(), t, true);",
  "BeanCopier.create(View.class, Team.class, false).copy(f, t, null);",
  "json.updateValue(t, f);",
  "SecurityContextHolder.getContext().setAuthentication(null);",
  'Files.createFile(Path.of("x"));',
  'Team.class.getMethod("seen").invoke(t);',
];

const READS = [
  "t.label();",
  't.setShown("x");',
  'em.createQuery("select t from Team t").setParameter("id", id).setMaxResults(1).getResultList();',
  "t.getFee().add(BigDecimal.ONE);",
  't.getName().replace("a", "b");',
  'new ArrayList<>(t.getTags()).add("x");',
  "View v = new View(); BeanUtils.copyProperties(t, v); v.setTags(List.copyOf(t.getTags()));",
  "View v = new View(); Helpers.copy(t, v);",
  'View v = conv.show(t); v.setName("*");',
  "modelMapper.map(t, View.class);",
  "teams.findAll().stream().map(View::new).forEach(v -> v.setName(t.getName()));",
  'Team probe = new Team(); probe.setName("x"); teams.findAll(Example.of(probe));',
  'List<Team> all = teams.findByName("x"); all.add(t); all.sort(Comparator.comparing(Team::getName));',
  "Helpers.size(t.getTags());",
  "Helpers.fill(new ArrayList<>());",
  "Map<Long, Team> byId = new HashMap<>(); teams.findAll().forEach(x -> byId.put(x.getId(), x));",
  "teams.totals();",
  'var sql = new StringBuilder("select * from team"); sql.append(" limit 1"); jdbc.queryForList(sql.toString());',
  "limits.getMost();",
  'json.writeValueAsString(t); log.info("{}", t);',
];

it("takes no hidden write for a read, and no harmless call for a write", async () => {
  const bodies = [...READS, ...HIDDEN_WRITES];
  const api = `import java.util.*; import com.stripe.model.*; import java.nio.file.*; import java.util.concurrent.CompletableFuture;
    import cn.hutool.core.bean.BeanUtil; import org.springframework.cglib.beans.BeanCopier;
    import org.springframework.beans.BeanUtils; import org.springframework.data.domain.Example;
    @RestController @Transactional class Api {
      Teams teams; Conv conv; Tags tags; Bank bank; Quotas quotas; Limits limits; Pricer pricer; Numbers numbers; Gateway gateway;
      EntityManager em; JdbcTemplate jdbc; StringRedisTemplate redis; RestTemplate rest; WebClient web;
      org.modelmapper.ModelMapper modelMapper; com.fasterxml.jackson.databind.ObjectMapper json;
      Runnable reset = () -> teams.deleteAll(); Map<String, Consumer<Long>> actions = Map.of("a", teams::deleteById);
      ${bodies
        .map(
          (body, n) => `@PostMapping("/${n}") Object m${n}(Long id, @RequestBody View f) {
          Team t = teams.findById(id).orElseThrow(); ${body} return t; }`,
        )
        .join("\n")}
    }`;
  const reading = await readTree(java([api, ...SHOP]));
  const isRead = (_: string, n: number) => reading.at(`POST /${n}`, "x-evidence").effect === "read";
  expect(bodies.filter(isRead)).toEqual(READS);
});

it("says what decided, and takes no proof from a read-only transaction or an empty reply", async () => {
  const api = `@RestController class Api { Teams teams; RestTemplate rest; TransactionTemplate tx;
    @PostMapping("/list") Object list() { return teams.findAll(); }
    @PostMapping("/export") void export(HttpServletResponse out) { out.getWriter().print(teams.findAll()); }
    @PostMapping("/void") void check() { teams.findAll(); }
    @PostMapping("/empty") ResponseEntity<Void> empty() { teams.findAll(); return none(); }
    @PostMapping("/ok") Object ok() { teams.findAll(); return ResponseEntity.ok("done"); }
    @PostMapping("/remote") @Transactional(readOnly = true) Object remote() { teams.findAll(); return rest.exchange("/a"); }
    @GetMapping("/file") Object file() { if (off) return error("off"); Files.writeString(path, teams.findAll().toString()); return success(); }
    @PostMapping("/loose") Object loose() { Team t = teams.getById(1L); t.setName("*"); return t; }
    @GetMapping("/probe") Object probe(Team t) { t.setName("*"); return teams.findAll(Example.of(t)); }
    @PostMapping("/charged") @Charged Object charged() { return teams.findAll(); }
    @PostMapping("/logged") @Logged Object logged() { return teams.findAll(); }
    @PostMapping("/template") Object inside() { return tx.execute(s -> { Team t = teams.getById(1L); t.seen(); return t; }); }
  }`;
  const reading = await readTree(java([api, ...SHOP]));
  const verdicts = reading.routes.map((route) => [
    route,
    Object.values(reading.at(route, "x-evidence")).join(" "),
  ]);
  expect(Object.fromEntries(verdicts)).toEqual({
    "GET /file": "write write Files.writeString",
    "POST /list": "read query Teams.findAll",
    "POST /export": "read query Teams.findAll",
    "POST /void": "unknown no-reply",
    "POST /empty": "unknown no-reply",
    "POST /ok": "unknown no-reply",
    "POST /remote": "unknown remote RestTemplate.exchange",
    "POST /loose": "write entity Team.setName",
    "GET /probe": "unknown entity Team.setName",
    "POST /charged": "unknown unknown-call the aspect of @Charged",
    "POST /logged": "read query Teams.findAll",
    "POST /template": "write entity Team.views",
  });
});

it("follows Kotlin's init blocks, getters and prefix operators", async () => {
  const reading = await readTree({
    "src/main/kotlin/Api.kt": `package app
@Entity class Pet(var visits: Int) {
  val next: Int get() = ++visits
  val twice: Int get() = visits * 2
}
interface Pets : JpaRepository<Pet, Long>
class Visit(pet: Pet) { init { pet.visits++ } }
@RestController class Api(val pets: Pets) {
  @GetMapping("/init") fun a() = Visit(pets.getById(1))
  @GetMapping("/next") fun b(): Int { val pet = pets.getById(1); return pet.next }
  @GetMapping("/not") fun d(): Boolean = !pets.save<Pet>(Pet(1)).equals(null)
  @GetMapping("/plus") fun e(): Int { val pet = pets.getById(1); return ++pet.visits }
  @GetMapping("/twice") fun c(): Int { val pet = pets.getById(1); return pet.twice }
}`,
  });
  const effects = reading.routes.map((route) => reading.at(route, "x-evidence").effect);
  expect(effects).toEqual(["write", "write", "write", "write", "read"]);
});
