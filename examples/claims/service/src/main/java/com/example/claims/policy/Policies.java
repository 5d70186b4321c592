package com.example.claims.policy;

import com.example.claims.Seed;
import com.example.claims.web.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.springframework.http.HttpStatus;
import org.springframework.security.access.prepost.PostAuthorize;
import org.springframework.security.access.prepost.PostFilter;
import org.springframework.stereotype.Service;

/** Every read of a policy or a claim passes through here, where Spring Security checks the holder. */
@Service
public class Policies {
  private final Seed seed;

  Policies(Seed seed) {
    this.seed = seed;
  }

  @PostFilter("hasRole('REVIEWER') or filterObject.holder() == authentication.name")
  public List<Policy> visible() {
    return new ArrayList<>(seed.policies());
  }

  @PostAuthorize("hasRole('REVIEWER') or returnObject.holder() == authentication.name")
  public Policy get(String policyNo) {
    return seed.policies().stream()
        .filter(policy -> policy.policyNo().equals(policyNo))
        .findFirst()
        .orElseThrow(() -> Refusal.of(HttpStatus.NOT_FOUND, "保单不存在"));
  }

  public String documentOf(Policy policy) {
    return seed.documents().get(policy.product());
  }
}
