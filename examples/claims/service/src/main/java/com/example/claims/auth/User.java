package com.example.claims.auth;

/** The passwords are public demo values. A real service stores hashes. */
public record User(String username, String password, Role role) {
  public enum Role { MEMBER, REVIEWER }
}
