package com.example.payment;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.springframework.core.io.ClassPathResource;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
public class PaymentController {
  private final List<Payment> payments;

  PaymentController(ObjectMapper json) throws IOException {
    try (var seed = new ClassPathResource("seed.json").getInputStream()) {
      payments = List.of(json.readValue(seed, Payment[].class));
    }
  }

  /** List the payments of a claim. */
  @GetMapping("/payments")
  public Reply<List<Payment>> listPayments(@RequestParam String claimId) {
    return new Reply<>(
        true, null, payments.stream().filter(each -> each.claimId().equals(claimId)).toList());
  }
}
