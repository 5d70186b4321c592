package com.example.claims.web;

import java.util.Comparator;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.MethodArgumentNotValidException;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.RestControllerAdvice;

@RestControllerAdvice
class ErrorAdvice {
  record Violation(String field, String message) {}

  record Invalid(int code, String msg, List<Violation> errors) {}

  @ExceptionHandler
  ResponseEntity<Result<Void>> refused(Refusal refusal) {
    return ResponseEntity.status(refusal.status)
        .contentType(MediaType.APPLICATION_JSON)
        .body(Result.failure(refusal.code, refusal.getMessage()));
  }

  @ExceptionHandler
  ResponseEntity<Invalid> invalid(MethodArgumentNotValidException exception) {
    List<Violation> errors = exception.getFieldErrors().stream()
        .map(error -> new Violation(error.getField(), error.getDefaultMessage()))
        .sorted(Comparator.comparing(Violation::field))
        .toList();
    return ResponseEntity.badRequest().body(new Invalid(400, "参数校验失败", errors));
  }
}
