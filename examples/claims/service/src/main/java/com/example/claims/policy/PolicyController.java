package com.example.claims.policy;

import com.example.claims.web.Result;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/policies")
@Tag(name = "policies")
class PolicyController {
  private final Policies policies;

  PolicyController(Policies policies) {
    this.policies = policies;
  }

  @GetMapping
  @Operation(summary = "List the policies that the caller may read")
  Result<List<Policy>> listPolicies(@RequestParam(required = false) String idCard) {
    return Result.ok(policies.visible().stream()
        .filter(policy -> idCard == null || idCard.equals(policy.insured().idCard()))
        .toList());
  }

  @GetMapping("/{policyNo}")
  @Operation(summary = "Get the status, limit and insured person of a policy")
  Result<Policy> getPolicy(@PathVariable String policyNo) {
    return Result.ok(policies.get(policyNo));
  }

  @GetMapping("/{policyNo}/insured")
  @Operation(summary = "Get the insured person of a policy")
  Result<Policy.Insured> getInsured(@PathVariable String policyNo) {
    return Result.ok(policies.get(policyNo).insured());
  }

  /** As many services do, it stores null for a field that is left out. */
  @PutMapping("/{policyNo}/insured")
  @Operation(summary = "Replace the insured person of a policy")
  Result<Policy.Insured> replaceInsured(@PathVariable String policyNo, @RequestBody Policy.Insured insured) {
    policies.save(policies.get(policyNo).with(insured));
    return Result.ok(insured);
  }

  @GetMapping(value = "/{policyNo}/document", produces = "text/markdown")
  @Operation(summary = "Get the terms of a policy")
  String getPolicyDocument(@PathVariable String policyNo) {
    return policies.documentOf(policies.get(policyNo));
  }
}
