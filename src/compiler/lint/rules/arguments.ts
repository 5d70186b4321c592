import { resolve } from "../../api/schema/inspect.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import type { Server } from "../../plan/server.js";
import { about, argumentKey, type RawFinding } from "../finding.js";
import { snakeCase } from "../../../base/case.js";
import { someOf } from "../../../base/plural.js";

const DATE_NAME = /(?:^|_)(?:date|time|datetime|birthday)$|^date_/;
const SHOWS_FORMAT = /yyyy|\d{4}[-/年]?\d\d|ISO[ -]?8601|RFC ?\d{3,4}|timestamp|epoch|时间戳/i;

export function* checkArguments({ tools, schemas }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    const bare = tool.input.properties
      .filter(({ name, schema }) => !isExplained(schema, name, schemas))
      .map(({ name }) => name);
    const [first] = bare;
    if (first === undefined) continue;
    const key = argumentKey(tool);
    yield about(tool, {
      at: [key, first],
      code: "undescribed-argument",
      message: `has no description for ${bare.length === 1 ? "the argument" : "the arguments"} ${someOf(bare)}.`,
      fix: `Give the meaning and an example, as \`${key}: { <argument>: { description: ... } }\`.`,
    });
  }
}

/** A service that compares such text with its own format finds nothing, and reports no error. */
export function* checkDateTexts({ tools, schemas }: Server): Iterable<RawFinding> {
  for (const tool of tools) {
    for (const { name, schema: given } of tool.input.properties) {
      const schema = resolve(given, schemas);
      if (schema.kind !== "string" || schema.format || schema.pattern || schema.examples) continue;
      if (!DATE_NAME.test(snakeCase(name)) || SHOWS_FORMAT.test(schema.description ?? "")) continue;
      yield about(tool, {
        at: [argumentKey(tool), name],
        severity: "info",
        code: "unknown-date-format",
        message: `takes ${name} as plain text. If it is a date, a model must guess its format, and a wrong one may silently find nothing.`,
        fix: tool.operation
          ? `Add \`args: { ${name}: { dates: { format: yyyy-MM-dd } } }\`, with the service's own pattern.`
          : "Give it `format: date` or `format: date-time`.",
      });
    }
  }
}

/** A closed set, a file and an object with named fields say enough by themselves. */
function isExplained(given: Schema, name: string, named: NamedSchemas, depth = 2): boolean {
  const schema = resolve(given, named);
  // Springfox and others repeat the name where the author wrote nothing.
  const text = schema.description?.trim().toLowerCase();
  if (text && text !== name.toLowerCase()) return true;
  if (schema.kind === "enum" || schema.kind === "file") return true;
  if (schema.kind === "object") return schema.properties.length > 0;
  if (depth === 0) return false;
  const explains = (part: Schema): boolean => isExplained(part, name, named, depth - 1);
  if (schema.kind === "array") return explains(schema.items);
  return "members" in schema && schema.members.some(explains);
}
