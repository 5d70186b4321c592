package com.example.claims.claim;

import com.example.claims.web.PageResult;
import com.example.claims.web.Result;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import org.springframework.data.domain.Pageable;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.multipart.MultipartFile;

/** Written as most controllers are, without the annotations that would make its spec accurate. */
@RestController
@RequestMapping("/claims")
@Tag(name = "claims")
class ClaimController {
  private final Claims claims;

  ClaimController(Claims claims) {
    this.claims = claims;
  }

  @GetMapping
  @Operation(summary = "List the claims that the caller may read", description = "Sorts by id, amount or treatedAt.")
  Result<PageResult<Claim>> listClaims(ClaimFilter filter, Pageable pageable) {
    return Result.ok(PageResult.of(claims.find(filter, pageable.getSort()), pageable));
  }

  @GetMapping("/{id}")
  @Operation(summary = "Get a claim")
  Result<Claim> getClaim(@PathVariable Long id) {
    return Result.ok(claims.get(id));
  }

  @PostMapping
  @Operation(summary = "Submit a claim on an active policy")
  Result<Claim> submitClaim(@Valid @RequestBody NewClaim claim) {
    return Result.ok(claims.submit(claim));
  }

  @PostMapping("/{id}/withdraw")
  @Operation(summary = "Withdraw a claim that has not been decided")
  Result<Claim> withdrawClaim(@PathVariable Long id) {
    return Result.ok(claims.withdraw(id));
  }

  @PostMapping("/{id}/attachments")
  @Operation(summary = "Attach a medical record or an invoice to a claim")
  Result<Claim> uploadAttachment(
      @PathVariable Long id, @RequestParam MultipartFile file, @RequestParam(required = false) String note) {
    var attachment = new Claim.Attachment(file.getOriginalFilename(), file.getContentType(), (int) file.getSize(), note);
    return Result.ok(claims.attach(id, attachment));
  }
}
