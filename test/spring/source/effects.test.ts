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
    "names.shown();",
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
    'String sql = "insert into audit values (1) returning id"; jdbc.queryForObject(sql, Long.class);',
    'redis.opsForValue().set("code", "1");',
    'var ops = redis.opsForValue(); ops.increment("n");',
    "store.put(1L, new Claim());",
    "visits++;",
  ],
  unknown: [
    "",
    "mapper.monthEnd();",
    "mapper.overdue(); ledger.process();",
    "mapper.overdue(); com.acme.Legacy.process();",
    "mapper.overdue().forEach(each -> each.settle());",
    "store.get(1L).setId(2L);",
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
      JdbcTemplate jdbc; StringRedisTemplate redis; Map<Long, Claim> store = new HashMap<>(); int visits;
      ${cases.map(([body], n) => `@PostMapping("/${n}") void m${n}() { ${body} }`).join("\n")}
    }`;
  const reading = await readTree({
    ...java([api, ...CLASSES]),
    "src/main/resources/mapper/Claim.xml": MAPPER,
  });
  const found = cases.map(([body], n) => [body, reading.at(`POST /${n}`, "x-evidence").effect]);
  expect(Object.fromEntries(found)).toEqual(Object.fromEntries(cases));
  expect(reading.at("POST /3", "x-evidence").subject).toContain("ClaimMapper.overdue");
});
