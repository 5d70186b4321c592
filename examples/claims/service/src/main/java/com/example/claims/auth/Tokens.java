package com.example.claims.auth;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Component;

/** Opaque, short-lived bearer tokens. */
@Component
public class Tokens {
  public record Token(String token, int expiresIn) {}

  private record Session(User user, Instant expiry) {}

  private final Map<String, Session> sessions = new ConcurrentHashMap<>();
  private final Duration lifetime;

  Tokens(@Value("${claims.token-lifetime}") Duration lifetime) {
    this.lifetime = lifetime;
  }

  Token issue(User user) {
    String token = UUID.randomUUID().toString();
    sessions.put(token, new Session(user, Instant.now().plus(lifetime)));
    return new Token(token, (int) lifetime.toSeconds());
  }

  Optional<User> userOf(String token) {
    sessions.values().removeIf(session -> session.expiry().isBefore(Instant.now()));
    return Optional.ofNullable(sessions.get(token)).map(Session::user);
  }

  public void revoke(String token) {
    sessions.remove(token);
  }
}
