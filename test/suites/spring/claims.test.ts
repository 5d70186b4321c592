import { describe } from "vitest";
import { testReview } from "../examples/claims-review.js";
import { startService } from "./service.js";

describe("the claims example, against Spring Boot", () => testReview(() => startService()));
