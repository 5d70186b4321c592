import { expect, test } from "vitest";
import { LOCAL_IDENTITY } from "../../../src/runtime/base/caller.js";
import { LogWriter } from "../../../src/runtime/base/logger.js";
import type { Requester } from "../../../src/runtime/core/call.js";
import type { Capability } from "../../../src/runtime/core/capability.js";
import { createInvoke } from "../../../src/runtime/core/invoke.js";
import { MaskingPolicy } from "../../../src/runtime/features/masking/policy.js";
import { ID_NUMBER, deleteClaim, tool } from "../support/catalog.js";

/** `invoke` with no protocol in front of it, and a capability that records each step. */
function setUp(requester: Partial<Requester> = {}) {
  const steps: string[] = [];
  const logs: Record<string, unknown>[] = [];
  const invoke = createInvoke({
    serverName: "claims",
    settings: { readOnly: false, tags: undefined, confirm: "ask", logResults: false },
    masking: new MaskingPolicy({ everywhere: ["idCard"] }, []),
    logWriter: new LogWriter({ write: (line) => void logs.push(JSON.parse(line)) }, "info"),
    secretsOf: () => [],
  });
  const listing = tool("delete_claim", deleteClaim, { scopes: ["claims:write"] });
  const capability: Capability<string> = {
    kind: "tool",
    name: "delete_claim",
    access: listing,
    listing: { ...listing, confirm: true },
    load: async () => ({
      validate: ({ args }) => (steps.push("validate"), args),
      run: async () => (steps.push("run"), "deleted"),
    }),
  };
  const invoked = invoke(
    capability,
    { idCard: ID_NUMBER },
    {
      identity: LOCAL_IDENTITY,
      signal: new AbortController().signal,
      trace: { traceId: "t1" },
      ask: async ({ message }) => (steps.push(message.en), "accepted"),
      ...requester,
    },
  );
  return { invoked, steps, audit: () => logs.filter((line) => "outcome" in line) };
}

test("a call is validated, confirmed, run and audited, and gives a value", async () => {
  const { invoked, steps, audit } = setUp();
  expect(await invoked).toMatchObject({ status: "ok", value: "deleted" });
  expect(steps).toEqual(["validate", expect.stringContaining('"idCard": "[redacted]"'), "run"]);
  expect(audit()).toMatchObject([
    { outcome: "ok", confirmedBy: "user", args: { idCard: "[redacted]" }, traceId: "t1" },
  ]);
});

test("a caller without access is refused before validation, as a value", async () => {
  const { invoked, steps, audit } = setUp({
    identity: { caller: { id: "ann", scopes: [], claims: {} } },
  });
  expect(await invoked).toMatchObject({ status: "failed", failure: { code: "FORBIDDEN" } });
  expect(steps).toEqual([]);
  expect(audit()).toMatchObject([{ outcome: "FORBIDDEN", caller: "ann" }]);
});

test("a question that is still open runs nothing, and is not yet audited", async () => {
  const { invoked, steps, audit } = setUp({ ask: async () => ({ pending: "the form" }) });
  expect(await invoked).toEqual({ status: "pending", request: "the form" });
  expect(steps).toEqual(["validate"]);
  expect(audit()).toEqual([]);
});
