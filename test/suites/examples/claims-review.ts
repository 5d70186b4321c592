import { beforeAll, expect, it } from "vitest";
import { type Services, serviceToken } from "../../../examples/claims/demo/desk.js";
import { runReview } from "../../../examples/claims/demo/review.js";
import { buildExample } from "../../../examples/prepare.js";

/** What the demo's review must show, whether the service is the stand-in or Spring Boot. */
export function testReview(start: () => Promise<Services & { stop(): Promise<unknown> }>): void {
  const steps: Record<string, unknown> = {};
  let log: Record<string, unknown>[] = [];
  let stored: unknown;

  beforeAll(async () => {
    buildExample("claims");
    const service = await start();
    try {
      log = await runReview(service, (step, result) => (steps[step] = result));
      const headers = { authorization: `Bearer ${await serviceToken(service.claims, "lisi")}` };
      stored = await (await fetch(`${service.claims}/policies/PA2024-100002`, { headers })).json();
    } finally {
      await service.stop();
    }
  });

  it("gives the reviewer the procedure, the claim and its policy", () => {
    expect(steps["A reviewer picks the prompt"]).toMatch(
      /drugs:\/\/catalog.*1873456789012345681.*query_policy for PA2024-100001.*CANNOT DECIDE/s,
    );
    expect(steps).toMatchObject({
      "The claim": { id: "1873456789012345681", drug: "云杉替尼", status: "SUBMITTED" },
      "Its policy": {
        status: "ACTIVE",
        limit: 500000,
        insured: { name: "张三", idCard: expect.stringMatching(/^mtk_/), phone: "10000000001" },
      },
      "The policy's wording": expect.stringContaining("# 安康特药医疗险条款"),
      "A policy that does not exist": { code: "NOT_FOUND", error: "保单不存在", retryable: false },
    });
  });

  it("finds the drug covered on the record's evidence, and not without it", () => {
    expect(steps).toMatchObject({
      "The medical record": {
        lines: expect.arrayContaining([
          { line: 7, text: "基因检测: KRM 阳性", confidence: expect.any(Number) },
        ]),
      },
      "The drug's cover": { decision: "covered", citation: "drugs://clause/A1" },
      "The clause that it cites": expect.stringContaining("only if the KRM test is positive"),
      "Without the test result": { decision: "insufficient_information" },
    });
  });

  it("lets the service refuse a member another's policy and record", () => {
    const refusal = { code: "FORBIDDEN", status: 403, error: "无权访问该保单" };
    expect(steps).toMatchObject({
      "The member lisi asks for another's policy": refusal,
      "And for its record": refusal,
      "And for its payments": refusal,
    });
  });

  it("joins a claim with its payments from the second service", () => {
    expect(steps["An earlier claim's payments"]).toMatchObject({
      status: "APPROVED",
      claimed: 15300.1,
      paid: 10000,
      payments: [
        { state: "paid", accountNo: "411*********1111" },
        { amount: 5300.1, state: "scheduled" },
      ],
    });
  });

  it("submits a claim in the service's own formats, and withdraws it only when told to", () => {
    const id = "1873456789012345687";
    expect(steps).toMatchObject({
      "She claims too much": { code: "REJECTED", error: "申请金额超过保额" },
      "She submits a claim": { id, amount: 5500.25, treatedAt: "2025-04-20 11:00:00" },
      "The server asks, and lisi says no": expect.stringContaining(id),
      "The claim stands": { code: "DECLINED" },
      "The claim is withdrawn": { id, status: "WITHDRAWN" },
    });
  });

  it("finds a person by the token of their ID number", () => {
    expect(steps["The same person's policies"]).toEqual({ result: [steps["Its policy"]] });
  });

  it("changes one field, and leaves the rest of the stored record intact", () => {
    expect(steps["A mask is not saved"]).toMatchObject({ code: "INVALID_ARGUMENTS" });
    expect(stored).toMatchObject({
      data: { insured: { name: "李四", idCard: "000000199202020022", phone: "10000000009" } },
    });
    expect(JSON.stringify([steps, log])).not.toContain("19920202");
  });

  it("detects a bank card in free text", () => {
    expect(steps["She submits a claim"]).toMatchObject({
      diagnosis: "乳腺癌，请赔付至 411*********1111",
    });
    expect(JSON.stringify([steps, log])).not.toContain("4111111111111111");
  });

  it("logs who read which policy", () => {
    const args = { policyNo: "PA2024-100001" };
    const reads = log.filter((line) => JSON.stringify(line.args)?.includes(args.policyNo));
    expect(reads).toMatchObject([
      { caller: "reviewer", capability: "query_policy", args, outcome: "ok" },
      { caller: "reviewer", capability: "policy_document", args, outcome: "ok" },
      { caller: "reviewer", capability: "read_medical_record", args, outcome: "ok" },
      { caller: "lisi", capability: "query_policy", args, outcome: "FORBIDDEN" },
      { caller: "lisi", capability: "read_medical_record", args, outcome: "FORBIDDEN" },
    ]);
  });

  it("shows no ID number to the model or the log, and logs no phone number", () => {
    expect(JSON.stringify([steps, log])).not.toContain("19800101");
    expect(JSON.stringify(log)).toContain("张三");
    expect(JSON.stringify(log)).not.toContain("10000000001");
  });
}
