package com.example.claims.policy;

import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.LocalDate;

public record Policy(
    String policyNo,
    @Schema(description = "Username of the policyholder") String holder,
    String product,
    Status status,
    @Schema(description = "Most that one claim may ask for, in yuan") BigDecimal limit,
    String region,
    LocalDate startDate,
    LocalDate endDate,
    Insured insured) {

  public enum Status { ACTIVE, LAPSED }

  Policy with(Insured person) {
    return new Policy(policyNo, holder, product, status, limit, region, startDate, endDate, person);
  }

  public record Insured(String name, String idCard, String phone) {}
}
