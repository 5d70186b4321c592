package com.example.claims.web;

import java.time.LocalDateTime;
import java.time.ZoneId;

/** Times are China Standard Time, written without an offset. */
public final class Dates {
  public static final String PATTERN = "yyyy-MM-dd HH:mm:ss";

  private Dates() {}

  public static LocalDateTime now() {
    return LocalDateTime.now(ZoneId.of("Asia/Shanghai")).withNano(0);
  }
}
