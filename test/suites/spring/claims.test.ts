import { describe } from "vitest";
import { testReview } from "../examples/claims-review.js";
import { startPaymentService, startService } from "./service.js";

describe("the claims example, against Spring Boot", () =>
  testReview(async () => {
    const [claims, payment] = await Promise.all([startService(), startPaymentService()]);
    const stop = () => Promise.all([claims.stop(), payment.stop()]);
    return { claims: claims.url, payment: payment.url, stop };
  }));
