import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import { readsBefore } from "../server.js";
import { NameRules } from "../../../wire/field-names.js";
import { type Redaction, ruleOf } from "../../../contract/redaction.js";
import type { Planning } from "../context.js";
import type { CapabilityPlan } from "../server.js";
import { describedFields, describedHeadings } from "./described.js";
import { type SchemaField, fieldsIn } from "./fields.js";
import { idleRule } from "./idle-rules.js";

/** The manifest's `redact`, with the fields that descriptions bring under it. It warns of rules that miss. */
export function planRedaction(
  { schemas, diagnostics, locate }: Planning,
  redact: Redaction | undefined,
  capabilities: CapabilityPlan[],
): Redaction | undefined {
  const { logs = [], everywhere = [] } = redact ?? {};
  const fields = fieldsOf(capabilities, schemas);
  const warn = (
    code: string,
    at: (string | number)[],
    found: { message: string; fix: string },
  ): void => {
    diagnostics.push({ severity: "warning", code, ...found, location: locate(["redact", ...at]) });
  };

  const names = redact ? [...new Set(fields.map(({ name }) => name))] : [];
  for (const [list, entries] of Object.entries({ logs, everywhere })) {
    entries.forEach((entry, index) => {
      for (const field of ruleOf(entry).fields) {
        const idle = idleRule(field, names);
        if (idle)
          warn("idle-mask", [list, index], { ...idle, message: `redact.${list}: ${idle.message}` });
      }
    });
  }

  const shown = describedFields(everywhere.length > 0 ? fields : [], new NameRules(everywhere));
  for (const [name, label] of Object.entries(shown.ambiguous)) {
    warn("ambiguous-mask", ["everywhere"], {
      message: `"${name}" is described as ${label} in one place and stands for something else in another, so it is not masked.`,
      fix: `Add "${name}" to mask every field of that name, or add a detector or a pattern for its values.`,
    });
  }
  const logged = describedFields(
    fields,
    new NameRules([...logs, ...everywhere], { identities: true }),
  );
  const headings = describedHeadings(
    everywhere.length > 0 ? fields : [],
    new NameRules(everywhere),
  );
  const described = { ...headings, ...logged.labels, ...shown.labels };
  return Object.keys(described).length > 0 ? { ...redact, described } : redact;
}

export function fieldsOf(capabilities: CapabilityPlan[], schemas: NamedSchemas): SchemaField[] {
  const roots = capabilities.flatMap(({ input, operation, handler }): (Schema | undefined)[] => [
    input,
    handler?.output,
    ...[operation, ...(operation ? readsBefore(operation) : []), ...(handler?.uses ?? [])].flatMap(
      (each) => [each?.input, each?.reply],
    ),
  ]);
  return fieldsIn(
    roots.filter((root) => root !== undefined),
    schemas,
  );
}
