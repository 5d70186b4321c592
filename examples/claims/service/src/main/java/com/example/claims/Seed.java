package com.example.claims;

import com.example.claims.auth.User;
import com.example.claims.claim.Claim;
import com.example.claims.policy.Policy;
import java.util.List;
import java.util.Map;

/** What the service starts with. Documents are keyed by product. */
public record Seed(List<User> users, List<Policy> policies, Map<String, String> documents, List<Claim> claims) {}
