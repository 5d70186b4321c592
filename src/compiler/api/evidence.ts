import type { SourceEffect } from "../openapi/document.js";

/** What the source shows of an operation's effect, as a clause for a reviewer. */
export function explainEvidence({ effect, because, subject }: SourceEffect): string {
  if (!because) return `its source ${effect === "unknown" ? "may write" : `shows a ${effect}`}`;
  return {
    query: `it reaches ${subject}, and nothing that writes`,
    write: `it reaches ${subject}`,
    entity: `it changes a managed entity, in ${subject}`,
    "unknown-call": `it reaches ${subject}, which may write`,
    remote: `it calls another service through ${subject}, which may write`,
    "no-query": "it reaches no database or service",
    "no-reply": "it returns nothing, so it is no query",
  }[because];
}
