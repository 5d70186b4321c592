package com.example.claims.claim;

import com.example.claims.Seed;
import com.example.claims.policy.Policies;
import com.example.claims.policy.Policy;
import com.example.claims.web.Dates;
import com.example.claims.web.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.data.domain.Sort;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Service;

@Service
class Claims {
  private static final Map<String, Comparator<Claim>> ORDERS = Map.of(
      "id", Comparator.comparing(Claim::id),
      "amount", Comparator.comparing(Claim::amount),
      "treatedAt", Comparator.comparing(Claim::treatedAt));

  private final TreeMap<Long, Claim> byId = new TreeMap<>();
  private final Policies policies;

  Claims(Seed seed, Policies policies) {
    this.policies = policies;
    seed.claims().forEach(this::save);
  }

  synchronized List<Claim> find(ClaimFilter filter, Sort sort) {
    List<String> visible = policies.visible().stream().map(Policy::policyNo).toList();
    return byId.values().stream()
        .filter(claim -> visible.contains(claim.policyNo()) && filter.matches(claim))
        .sorted(sort.stream().map(Claims::comparator).reduce(Comparator::thenComparing).orElse(ORDERS.get("id")))
        .toList();
  }

  synchronized Claim get(long id) {
    Claim claim = byId.get(id);
    if (claim == null) throw Refusal.of(HttpStatus.NOT_FOUND, "理赔申请不存在");
    // Refuses a caller who may not read the policy.
    policies.get(claim.policyNo());
    return claim;
  }

  synchronized Claim submit(NewClaim claim) {
    Policy policy = policies.get(claim.policyNo());
    if (policy.status() != Policy.Status.ACTIVE) throw Refusal.byRule(1001, "保单已失效");
    if (claim.amount().compareTo(policy.limit()) > 0) throw Refusal.byRule(1002, "申请金额超过保额");
    return save(new Claim(byId.lastKey() + 2, claim.policyNo(), claim.drug(), claim.diagnosis(), claim.amount(),
        Claim.Status.SUBMITTED, claim.treatedAt(), Dates.now(), List.of()));
  }

  synchronized Claim withdraw(long id) {
    Claim claim = get(id);
    if (claim.status() != Claim.Status.SUBMITTED) throw Refusal.byRule(1003, "只能撤回待审核的申请");
    return save(claim.with(Claim.Status.WITHDRAWN));
  }

  synchronized Claim attach(long id, Claim.Attachment attachment) {
    return save(get(id).with(attachment));
  }

  private Claim save(Claim claim) {
    byId.put(claim.id(), claim);
    return claim;
  }

  private static Comparator<Claim> comparator(Sort.Order order) {
    Comparator<Claim> ascending = ORDERS.get(order.getProperty());
    if (ascending == null) throw Refusal.of(HttpStatus.BAD_REQUEST, "只能按 id、amount 或 treatedAt 排序");
    return order.isAscending() ? ascending : ascending.reversed();
  }
}
