package com.example.claims.claim;

import com.example.claims.web.Dates;
import com.fasterxml.jackson.annotation.JsonFormat;
import io.swagger.v3.oas.annotations.media.Schema;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.stream.Stream;

public record Claim(
    Long id,
    String policyNo,
    String drug,
    String diagnosis,
    @Schema(description = "In yuan") BigDecimal amount,
    Status status,
    @JsonFormat(pattern = Dates.PATTERN) LocalDateTime treatedAt,
    @JsonFormat(pattern = Dates.PATTERN) LocalDateTime submittedAt,
    List<Attachment> attachments) {

  public enum Status { SUBMITTED, APPROVED, REJECTED, WITHDRAWN }

  /** The service keeps a file's description, and not its content. */
  public record Attachment(String filename, String contentType, int size, String note) {}

  Claim with(Status next) {
    return new Claim(id, policyNo, drug, diagnosis, amount, next, treatedAt, submittedAt, attachments);
  }

  Claim with(Attachment added) {
    List<Attachment> all = Stream.concat(attachments.stream(), Stream.of(added)).toList();
    return new Claim(id, policyNo, drug, diagnosis, amount, status, treatedAt, submittedAt, all);
  }
}
