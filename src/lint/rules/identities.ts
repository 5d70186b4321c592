import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { childrenOf } from "../../api/schema/traverse.js";
import type { Server } from "../../plan/server.js";
import { namesIdentity, NameRules } from "../../contract/field-names.js";
import type { RawFinding } from "../finding.js";
import { someOf } from "../../text/plural.js";

/** Replies that may carry a person's ID number to the model. Whether they should is the team's call. */
export function* checkIdentities(server: Server): Iterable<RawFinding> {
  const { tools, resources, prompts, schemas, redact } = server;
  // A reply with `select` is passed over, since its fields were chosen by hand.
  const replies = [...tools, ...resources, ...prompts].flatMap(({ operation }) =>
    operation?.reply && !operation.data.select ? [operation.reply] : [],
  );
  const found = [...fieldNames(replies, schemas)].filter(namesIdentity);
  if (found.length === 0) return;
  const decided = new NameRules([...(redact?.everywhere ?? []), ...(redact?.logs ?? [])], {
    secrets: false,
  });
  const exposed = found.filter((name) => !decided.matches(name)).sort();
  if (exposed.length === 0) return;
  yield {
    severity: "warning",
    at: ["redact"],
    code: "unmasked-id-number",
    message: `Replies hold ${someOf(exposed)}, so ID numbers may reach the model.`,
    fix: `Add \`redact: { everywhere: [${exposed.join(", ")}] }\`, or list under \`redact.logs\` those that the model may see.`,
  };
}

function fieldNames(roots: Schema[], named: NamedSchemas): Set<string> {
  const names = new Set<string>();
  // Iterating a Set also visits what is added meanwhile.
  const reached = new Set(roots);
  for (const schema of reached) {
    const target = schema.kind === "ref" ? named.get(schema.name) : undefined;
    for (const inner of target ? [target] : childrenOf(schema)) reached.add(inner);
    if (schema.kind === "object") for (const { name } of schema.properties) names.add(name);
  }
  return names;
}
