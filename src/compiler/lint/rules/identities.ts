import { NameRules, namesIdentity, namesPassword } from "../../../wire/field-names.js";
import { fieldsIn, holdsValue } from "../../plan/masking/fields.js";
import type { Server } from "../../plan/server.js";
import { someOf } from "../../../base/plural.js";
import type { RawFinding } from "../finding.js";

/** Replies that may carry a person's ID number or password to the model. Whether they should is the team's call. */
export function* checkIdentities(server: Server): Iterable<RawFinding> {
  const { tools, resources, prompts, schemas, redact } = server;
  const { logs = [], everywhere = [], described = {} } = redact ?? {};
  // A reply with `select` is passed over, since its fields were chosen by hand.
  const replies = [...tools, ...resources, ...prompts].flatMap(({ name, operation }) =>
    operation?.reply && !operation.data.select ? [{ name, reply: operation.reply }] : [],
  );
  const fields = fieldsIn(
    replies.map(({ reply }) => reply),
    schemas,
  );
  const decided = new NameRules([...everywhere, ...logs], { described });
  const exposed = (found: typeof fields): string[] =>
    [...new Set(found.map(({ name }) => name))].filter((name) => !decided.find(name)).sort();
  const fix = (names: string[]): string =>
    `Add \`redact: { everywhere: [${names.join(", ")}] }\`, or list under \`redact.logs\` those that the model may see.`;

  const labels = new Map(Object.entries(described));
  const identities = exposed(
    fields.filter(({ name }) => namesIdentity(name) || namesIdentity(labels.get(name) ?? "")),
  );
  if (identities.length > 0) {
    yield {
      severity: "warning",
      at: ["redact"],
      code: "unmasked-id-number",
      message: `Replies hold ${someOf(identities)}, so ID numbers may reach the model.`,
      fix: fix(identities),
    };
  }

  const passwordsIn = (found: typeof fields): string[] =>
    exposed(
      found.filter(
        ({ name, schema }) => namesPassword(name) && holdsValue(schema) && !schema.writeOnly,
      ),
    );
  const passwords = passwordsIn(fields);
  if (passwords.length === 0) return;
  const holders = replies.filter(({ reply }) => passwordsIn(fieldsIn([reply], schemas)).length > 0);
  yield {
    severity: "warning",
    at: ["redact"],
    code: "unmasked-password",
    message: `The reply of ${someOf(holders.map(({ name }) => name))} holds ${someOf(passwords)}, so a password or its hash may reach the model.`,
    fix: fix(passwords),
  };
}
