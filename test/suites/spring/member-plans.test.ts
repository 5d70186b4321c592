import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runTests, succeed, workspace } from "../../support/project.js";
import { type Converted, convert, type Json, open, type Session } from "./converted.js";
import { MEMBER_PLANS, startMemberPlans } from "./service.js";

describe.for(["its source", "springdoc's spec"])(
  "a service converted from %s, with no tuning",
  (from) => {
    const space = workspace();
    let service: Awaited<ReturnType<typeof startMemberPlans>>;
    let converted: Converted;
    /** Its host approves each call. */
    let session: Session;

    /** What the service has stored, read around the server. `/members` selects every column of its table. */
    async function stored(path: string): Promise<Json[]> {
      const { data } = (await (await fetch(service.url + path)).json()) as {
        data: Json[] & { list?: Json[] };
      };
      return data.list ?? data;
    }

    beforeAll(async () => {
      service = await startMemberPlans();
      const source = from === "its source" ? MEMBER_PLANS : `${service.url}/v3/api-docs`;
      converted = await convert(space, "members", ["--from", source]);
      session = await open(converted, { API_BASE_URL: service.url });
    });

    afterAll(async () => {
      await session?.client.close();
      await service?.stop();
      space.remove();
    });

    test("has no write that these tests leave out, and passes its emitted tests", async () => {
      expect(
        [...converted.tools.keys()].filter((route) => !route.startsWith("GET")).sort(),
      ).toEqual([
        "DELETE /members/{id}",
        "PUT /claims/{no}/payout",
        "PUT /me/info",
        "PUT /me/pass",
        "PUT /plans/{id}",
      ]);
      await succeed(runTests(converted.project, "tools"));
    });

    test("renaming a plan keeps its hospitals, and inserts nothing", async () => {
      const [first, second] = await stored("/plans");
      expect(await session.ok("PUT /plans/{id}", { id: 1, name: "改名" })).not.toHaveProperty(
        "_edit",
      );
      expect(await stored("/plans")).toEqual([{ ...first, name: "改名" }, second]);
    });

    test("a second id, or the id of no plan, changes no plan", async () => {
      const plans = await stored("/plans");
      await session.error("PUT /plans/{id}", { id: 1, body_id: 2, name: "改错" });
      expect(await session.error("PUT /plans/{id}", { id: 9, name: "改错" })).toMatchObject({
        code: "NOT_FOUND",
      });
      expect(await stored("/plans")).toEqual(plans);
    });

    test("changing one's own phone changes that column alone", async () => {
      const [me, ...others] = await stored("/members");
      expect(await session.ok("PUT /me/info", { id: 1, phone: "13900000009" })).not.toHaveProperty(
        "_edit",
      );
      expect(await stored("/members")).toEqual([{ ...me, phone: "13900000009" }, ...others]);
    });

    test("another member never gets the caller's name, and no member gets a mask", async () => {
      const members = await stored("/members");
      expect(await session.error("PUT /me/info", { id: 2, phone: "13900000008" })).toMatchObject({
        code: "CONFLICT",
      });
      await session.error("PUT /me/info", { id: 1, phone: "139****0001" });
      expect(await stored("/members")).toEqual(members);
    });

    test("a refused delete and a refused password say why", async () => {
      const members = await stored("/members");
      // The spec does not say which code means success, so there the whole reply is passed on.
      const refusal = async (route: string, args: Json) =>
        from === "its source"
          ? (await session.error(route, args)).error
          : (await session.ok(route, args)).msg;
      expect(await refusal("DELETE /members/{id}", { id: 2 })).toContain("有未结理赔");
      const same = { body: { oldpass: "same-one", pass: "same-one" } };
      expect(await refusal("PUT /me/pass", same)).toContain("相同");
      await session.ok("PUT /me/pass", { body: { oldpass: "old-one", pass: "new-one" } });
      expect(await stored("/members")).toEqual(members);
    });

    test("a payout needs the user, and is made once although its reply is a 504", async () => {
      const claim = { no: "C1", amount: 100 };
      const unasked = await open(converted, { API_BASE_URL: service.url, MCP_CONFIRM: "ask" });
      const refusal = await unasked
        .error("PUT /claims/{no}/payout", claim)
        .finally(() => unasked.client.close());
      expect(refusal.code).toBe("CONFIRMATION_REQUIRED");
      expect(await session.error("PUT /claims/{no}/payout", claim)).toMatchObject({
        details: { outcome: "unknown" },
      });
      expect(await stored("/payments")).toEqual(["C1 100"]);
    });
  },
);
