package com.example.claims.claim;

import com.example.claims.web.Dates;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import org.springframework.format.annotation.DateTimeFormat;

public record ClaimFilter(
    String policyNo,
    Claim.Status status,
    @Schema(description = "Only claims for at least this many yuan") BigDecimal minAmount,
    @Schema(description = "Only treatment at or after this time")
    @DateTimeFormat(pattern = Dates.PATTERN) LocalDateTime treatedFrom,
    @Schema(description = "Only treatment at or before this time")
    @DateTimeFormat(pattern = Dates.PATTERN) LocalDateTime treatedTo) {

  boolean matches(Claim claim) {
    return (policyNo == null || policyNo.equals(claim.policyNo()))
        && (status == null || status == claim.status())
        && (minAmount == null || claim.amount().compareTo(minAmount) >= 0)
        && (treatedFrom == null || !claim.treatedAt().isBefore(treatedFrom))
        && (treatedTo == null || !claim.treatedAt().isAfter(treatedTo));
  }
}
