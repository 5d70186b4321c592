import { fail } from "../../diagnostics/diagnostic.js";
import type { Probe } from "./prober.js";

const FROM_SOURCE = "give the folder of its Java source instead";

/** Says what was asked, what came back, and what to do about the likeliest cause. */
export function failToFind(source: string, tried: Probe[]): never {
  const pathsByOutcome = new Map<string, string[]>();
  for (const { outcome, path } of tried) {
    pathsByOutcome.set(outcome, [...(pathsByOutcome.get(outcome) ?? []), path]);
  }
  const lines = [...pathsByOutcome].map(
    ([outcome, paths]) => `\n  ${paths.join(", ")}: ${outcome}`,
  );
  return fail({
    code: "spec-not-found",
    message: `No OpenAPI spec was found at this address. Tried:${lines.join("")}`,
    fix: adviceFor(tried),
    location: { file: source },
  });
}

function adviceFor(tried: Probe[]): string {
  if (tried.some(({ refusal }) => refusal === "production")) {
    return `Knife4j hides the spec in production mode (knife4j.production). Use a test environment, or ${FROM_SOURCE}.`;
  }
  if (tried.some(({ refusal }) => refusal === "login")) {
    return `The service wants a login. Send a credential with --header "Authorization: Bearer <token>" (or Basic), or ${FROM_SOURCE}.`;
  }
  return `Include the context path, as in http://host:8080/app, or give the spec's own address. If the service publishes no spec, ${FROM_SOURCE}.`;
}
