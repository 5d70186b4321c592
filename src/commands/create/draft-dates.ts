import type { Api } from "../../compiler/api/api.js";
import { childrenOf, isReadOnly } from "../../compiler/api/schema/traverse.js";
import type { Report } from "../../compiler/diagnostics/diagnostic.js";

const EXAMPLE = '{ format: "yyyy-MM-dd HH:mm:ss", zone: Asia/Shanghai }';

/** Whether some input is a date-time with no format of its own. */
export function takesPlainDateTime({ operations, schemas }: Api): boolean {
  const inputs = operations.flatMap(({ parameters, body }) => [...parameters, body ?? []].flat());
  // A set visits what is added while it is iterated, and each schema once.
  const reached = new Set(inputs.map(({ schema }) => schema));
  for (const schema of reached) {
    if (isReadOnly(schema, schemas)) continue;
    if (schema.kind === "string" && schema.format === "date-time" && !schema.date?.format)
      return true;
    const inner = schema.kind === "ref" ? [schemas.get(schema.name)] : childrenOf(schema);
    for (const each of inner) if (each) reached.add(each);
  }
  return false;
}

/** Warns that the format of dates is the user's to state, and returns a comment for the manifest. */
export function datesQuestion(report: Report): string {
  report({
    severity: "warning",
    code: "unknown-date-format",
    message:
      "Some arguments are date-times, and the spec does not say how the service reads them. springdoc calls a LocalDateTime date-time too, and Spring then drops or refuses an offset.",
    fix: `Unless they are all Instant or OffsetDateTime, set api.dates in mcp.yaml to the service's format and zone, such as ${EXAMPLE}.`,
  });
  return `dates: ${EXAMPLE}`;
}
