package com.example.payment;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;
import org.springframework.web.filter.OncePerRequestFilter;

/** This service knows other systems, and not people: one key opens every payment. */
@Component
public class ApiKeyFilter extends OncePerRequestFilter {
  @Value("${payment.api-key}")
  private String key;

  @Override
  protected void doFilterInternal(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (key.equals(request.getHeader("X-Api-Key"))) chain.doFilter(request, response);
    else response.sendError(HttpServletResponse.SC_UNAUTHORIZED);
  }
}
