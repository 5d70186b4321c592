package com.example.claims.policy;

import com.example.claims.Seed;
import com.example.claims.web.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PostFilter;
import org.springframework.stereotype.Service;

/** Every read of a policy or a claim passes through here, where Spring Security checks the holder. */
@Service
public class Policies {
  private final Seed seed;
  private final List<Policy> policies;

  Policies(Seed seed) {
    this.seed = seed;
    this.policies = new CopyOnWriteArrayList<>(seed.policies());
  }

  @PostFilter("hasRole('REVIEWER') or filterObject.holder() == authentication.name")
  public List<Policy> visible() {
    return new ArrayList<>(policies);
  }

  @PostAuthorize("hasRole('REVIEWER') or returnObject.holder() == authentication.name")
  public Policy get(String policyNo) {
    return policies.stream()
        .filter(policy -> policy.policyNo().equals(policyNo))
        .findFirst()
        .orElseThrow(() -> Refusal.of(HttpStatus.NOT_FOUND, "保单不存在"));
  }

  public void save(Policy policy) {
    policies.replaceAll(each -> each.policyNo().equals(policy.policyNo()) ? policy : each);
  }

  public String documentOf(Policy policy) {
    return seed.documents().get(policy.product());
  }
}
