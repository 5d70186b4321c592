import { inspect } from "node:util";
import { buildExample } from "../../prepare.js";
import { runReview } from "./review.js";

function show(step: string, result: unknown): void {
  const text =
    typeof result === "string" ? result.trim() : inspect(result, { depth: 4, breakLength: 100 });
  console.log(`\n== ${step}\n${text}`);
}

console.log("== Generate and build the server. The first run also installs its packages");
buildExample("claims");

// Only now, because the stand-in uses the runtime that was just generated.
const { startStandIn } = await import("./stand-in.js");
const service = await startStandIn();
try {
  const services = { claims: service.url, payment: service.url };
  const calls = (await runReview(services, show)).filter((line) => "outcome" in line);
  const lines = calls.map(({ caller, capability, args, outcome }) =>
    [caller, capability, JSON.stringify(args), outcome].join("  "),
  );
  show("The audit log", lines.join("\n"));
  show(
    "The policy, as it was logged",
    calls.find(({ capability }) => capability === "query_policy"),
  );
} finally {
  await service.close();
}
