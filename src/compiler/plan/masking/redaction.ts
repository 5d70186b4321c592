import { distance } from "fastest-levenshtein";
import { isFields, patternOf } from "../../../base/fields.js";
import { someOf } from "../../../base/plural.js";
import type { JsonSchema, Redaction } from "../../../contract/catalog.js";
import { NameRules, ruleOf, simplify } from "../../../wire/field-names.js";
import type { NamedSchemas, Schema } from "../../api/schema/schema.js";
import type { Planning } from "../context.js";
import { readsBefore, type CapabilityPlan, type ToolPlan, type Server } from "../server.js";
import { describedFields, describedHeadings, type SchemaField, fieldsIn } from "./described.js";
import { issuedSecrets } from "./issued-secrets.js";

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
  const all = new NameRules([...logs, ...everywhere], { audience: "result" });
  const logged = describedFields(fields, all);
  const headings = describedHeadings(
    everywhere.length > 0 ? fields : [],
    new NameRules(everywhere),
  );
  const described = { ...headings, ...logged.labels, ...shown.labels };
  return Object.keys(described).length > 0 ? { ...redact, described } : redact;
}

/** Tells the model which arguments take a token, and marks the tools that issue a masked secret. */
export function planMaskedTools(
  tools: Omit<ToolPlan, "group">[],
  redact: Redaction | undefined,
  schemas: NamedSchemas,
): void {
  const noteTokens = notingTokens(redact);
  const builtIn = new NameRules([], { audience: "result" });
  for (const tool of tools) {
    const { listing } = tool;
    listing.definition.inputSchema = noteTokens(listing.definition.inputSchema);
    listing.issues = issuedSecrets(tool, redact, schemas, builtIn);
  }
}

function fieldsOf(capabilities: CapabilityPlan[], schemas: NamedSchemas): SchemaField[] {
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

const PATTERN_SYNTAX = /[\\^|+{]|\$$|\.[*?]|\(\?|\[\w-\w|^\/|\/[a-z]?$/;
const MIN_TYPO_LENGTH = 5;

/** Why a rule's name cannot match what it was meant to, if that can be told. `names` are the API's fields. */
function idleRule(field: string, names: string[]): { message: string; fix: string } | undefined {
  if (patternOf(field) || names.includes(field)) return undefined;
  if (PATTERN_SYNTAX.test(field)) {
    const source = field.replace(/^\/|\/$/g, "");
    return {
      message: `"${field}" is read as a field's name, so it does not work as a pattern.`,
      fix: `Put it between slashes, in single quotes: '/${source}/'.`,
    };
  }
  const simple = simplify(field);
  // In `*.phone` and `rows[*].phone`, the last name is all that counts.
  if (/[*?]/.test(field.split(/[.\]]/).at(-1) ?? "") || simple === "") {
    const source = `^${field
      .replace(/[.()[\]$]/g, "\\$&")
      .replaceAll("?", ".")
      .replaceAll("*", "\\w*")}$`;
    const meant = names.filter((name) => new RegExp(source, "i").test(name));
    return {
      message: `"${field}" has a wildcard, which a name cannot have${meant.length > 0 ? `, so it does not cover ${someOf(meant)}` : ""}.`,
      fix: `List each field by its name, or write the pattern '/${source}/i'.`,
    };
  }
  // A name that the API lacks may still stand in a text or a file, so only a likely slip is reported.
  const rules = new NameRules([field]);
  if (
    simple.length < MIN_TYPO_LENGTH ||
    /\p{sc=Han}/u.test(field) ||
    names.some((name) => rules.find(name))
  )
    return undefined;
  const sorted = (text: string): string => Array.from(text).sort().join("");
  const meant = names.find((name) => {
    const other = simplify(name);
    return distance(simple, other) <= (sorted(simple) === sorted(other) ? 2 : 1);
  });
  return meant === undefined
    ? undefined
    : { message: `"${field}" is no field of this server.`, fix: `Did you mean "${meant}"?` };
}

const NOTE = "Takes the value, or its mtk_ token from an earlier result.";

/** Gives a function that notes in a listed schema where a token is taken, since its pattern and lengths say otherwise. */
function notingTokens(redact: Redaction | undefined): (schema: JsonSchema) => JsonSchema {
  const names = new NameRules(redact?.everywhere ?? [], { ...redact, audience: "result" });
  const own = names.rules.filter(({ style }) => style === "token");
  // A model looks people up by a number, and passes on a key or a token without being told.
  const takesToken = (name: string): boolean => {
    const match = names.find(name);
    const isNumber =
      match?.kind === "number" &&
      match.rule.style === "token" &&
      !/card$/i.test(name.replace(/id_?card$/i, ""));
    return isNumber || own.some((rule) => names.covers(rule, name));
  };

  function note(schema: JsonSchema, name?: string): JsonSchema {
    const { type, properties, items, description } = schema;
    if (isFields(items)) {
      const noted = note(items, name);
      return noted === items ? schema : { ...schema, items: noted };
    }
    if (isFields(properties)) {
      const entries = Object.entries(properties).map(
        ([key, each]) => [key, isFields(each) ? note(each, key) : each] as const,
      );
      if (entries.every(([key, each]) => each === properties[key])) return schema;
      return { ...schema, properties: Object.fromEntries(entries) };
    }
    if (name === undefined || [type].flat().includes("boolean") || !takesToken(name)) return schema;
    return {
      ...schema,
      description:
        typeof description === "string" ? `${description.replace(/[.。]$/, "")}. ${NOTE}` : NOTE,
    };
  }
  return note;
}

/** Gives the fields of a capability, among those that its schemas name, that the model does not see. */
export function maskedFields({
  redact,
  schemas,
}: Server): (capability: CapabilityPlan) => string[] {
  if (!redact?.everywhere?.length) return () => [];
  const rules = new NameRules(redact.everywhere, { described: redact.described });
  return (capability) => {
    const names = new Set(fieldsOf([capability], schemas).map(({ name }) => name));
    return [...names].filter((name) => rules.find(name)).sort();
  };
}
