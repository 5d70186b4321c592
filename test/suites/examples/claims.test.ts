import { describe, expect, it } from "vitest";
import { REPO, run, succeed } from "../../support/project.js";
import { testReview } from "./claims-review.js";
import { testServerExample } from "./server-checks.js";

describe("examples/claims", () => {
  testServerExample("claims");

  describe("against the stand-in", () =>
    testReview(async () => {
      // It imports the example's runtime, which a fresh checkout lacks.
      const { startStandIn } = await import("../../../examples/claims/demo/stand-in.js");
      const standIn = await startStandIn();
      return { claims: standIn.url, payment: standIn.url, stop: () => standIn.close() };
    }));

  it("runs as npm run demo:claims", async () => {
    const demo = run(process.execPath, ["--import", "tsx", "examples/claims/demo/run.ts"], {
      cwd: REPO,
    });
    const { stdout } = await succeed(demo);
    expect(stdout).toContain("decision: 'covered'");
    expect(stdout).toContain('lisi  query_policy  {"policyNo":"PA2024-100001"}  FORBIDDEN');
  });
});
