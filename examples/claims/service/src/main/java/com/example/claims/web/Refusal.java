package com.example.claims.web;

import org.springframework.http.HttpStatus;

/** A request that the service turns down. */
public class Refusal extends RuntimeException {
  final HttpStatus status;
  final int code;

  private Refusal(HttpStatus status, int code, String message) {
    super(message);
    this.status = status;
    this.code = code;
  }

  public static Refusal of(HttpStatus status, String message) {
    return new Refusal(status, status.value(), message);
  }

  /** A broken business rule is an HTTP 200, as in many services of this kind. */
  public static Refusal byRule(int code, String message) {
    return new Refusal(HttpStatus.OK, code, message);
  }
}
