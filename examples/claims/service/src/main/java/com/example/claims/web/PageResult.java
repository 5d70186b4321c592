package com.example.claims.web;

import java.util.List;
import org.springframework.data.domain.Pageable;

public record PageResult<T>(List<T> list, int total, int page, int size) {
  public static <T> PageResult<T> of(List<T> all, Pageable pageable) {
    List<T> list = all.stream().skip(pageable.getOffset()).limit(pageable.getPageSize()).toList();
    return new PageResult<>(list, all.size(), pageable.getPageNumber(), pageable.getPageSize());
  }
}
