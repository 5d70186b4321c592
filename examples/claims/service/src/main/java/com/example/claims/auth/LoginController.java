package com.example.claims.auth;

import com.example.claims.Seed;
import com.example.claims.web.Refusal;
import com.example.claims.web.Result;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.security.SecurityRequirements;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotBlank;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Tag(name = "auth")
class LoginController {
  record Login(@NotBlank String username, @NotBlank String password) {}

  private final Seed seed;
  private final Tokens tokens;

  LoginController(Seed seed, Tokens tokens) {
    this.seed = seed;
    this.tokens = tokens;
  }

  @PostMapping("/auth/login")
  @Operation(summary = "Exchange a username and password for a short-lived token")
  @SecurityRequirements
  Result<Tokens.Token> login(@Valid @RequestBody Login login) {
    User user = seed.users().stream()
        .filter(known -> known.username().equals(login.username()) && known.password().equals(login.password()))
        .findFirst()
        .orElseThrow(() -> Refusal.of(HttpStatus.UNAUTHORIZED, "用户名或密码错误"));
    return Result.ok(tokens.issue(user));
  }
}
