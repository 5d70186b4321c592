package com.example.claims.web;

import io.swagger.v3.oas.annotations.media.Schema;

/** The envelope of every JSON reply. */
public record Result<T>(@Schema(description = "0 on success") int code, String msg, T data) {
  public static <T> Result<T> ok(T data) {
    return new Result<>(0, "ok", data);
  }

  public static Result<Void> failure(int code, String msg) {
    return new Result<>(code, msg, null);
  }
}
