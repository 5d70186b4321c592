package com.example.claims;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.swagger.v3.oas.annotations.OpenAPIDefinition;
import io.swagger.v3.oas.annotations.enums.SecuritySchemeType;
import io.swagger.v3.oas.annotations.info.Info;
import io.swagger.v3.oas.annotations.security.SecurityRequirement;
import io.swagger.v3.oas.annotations.security.SecurityScheme;
import java.io.IOException;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.security.servlet.UserDetailsServiceAutoConfiguration;
import org.springframework.context.annotation.Bean;

@SpringBootApplication(exclude = UserDetailsServiceAutoConfiguration.class)
@OpenAPIDefinition(
    info = @Info(title = "Claims service", version = "1.0.0", description = "Specialty-drug policies and claims. All data is invented."),
    security = @SecurityRequirement(name = "bearer"))
@SecurityScheme(name = "bearer", type = SecuritySchemeType.HTTP, scheme = "bearer")
public class ClaimsApplication {
  public static void main(String[] args) {
    SpringApplication.run(ClaimsApplication.class, args);
  }

  @Bean
  Seed seed(ObjectMapper json) throws IOException {
    return json.readValue(ClaimsApplication.class.getResourceAsStream("/seed.json"), Seed.class);
  }
}
