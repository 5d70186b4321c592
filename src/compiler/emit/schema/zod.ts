import { ALWAYS_SHOWN } from "../../../wire/host-schema/fit.js";
import { isNeverBlankFormat } from "../../../wire/schema/markers.js";
import { longestQuickText } from "../../../wire/schema/pattern-cost.js";
import { conforms } from "../../api/schema/conforms.js";
import type {
  ArraySchema,
  ObjectSchema,
  Property,
  Rule,
  Schema,
  EnumSchema,
  NumberSchema,
  Pattern,
  StringSchema,
} from "../../api/schema/schema.js";
import { describe, shownExamples } from "../../plan/schema/json-schema.js";
import { objectKey, quote, type CodeFile } from "../code.js";
import { RUNTIME } from "../paths.js";
import { type SchemaScope, layOut, isPrimitive } from "./scope.js";

export function printZod(schema: Schema, scope: SchemaScope): string {
  return printChecks(schema, scope) + printNotes(schema, scope);
}

/** A tool's arguments. Unlike a nested object, it refuses names that it does not know. */
export function printArguments(input: ObjectSchema, scope: SchemaScope): string {
  scope.file.use("z", "zod");
  return printObject({ ...input, additional: input.additional ?? false }, scope, true);
}

function printChecks(schema: Schema, scope: SchemaScope): string {
  let code = printKind(schema, scope);
  if (code.startsWith("z.")) scope.file.use("z", "zod");
  if (schema.implied) code = builder(scope, "ifType", quote(schema.kind), code);
  if (schema.rules)
    code += `.check(${schema.rules.map((rule) => printRule(rule, scope)).join(", ")})`;
  return schema.nullable ? `${code}.nullable()` : code;
}

function builder(scope: SchemaScope, name: string, ...args: (string | undefined)[]): string {
  return `${scope.file.use(name, RUNTIME.generated)}(${args.filter(Boolean).join(", ")})`;
}

function printKind(schema: Schema, scope: SchemaScope): string {
  switch (schema.kind) {
    case "any":
      return "z.unknown()";
    case "never":
    case "null":
    case "boolean":
      return `z.${schema.kind}()`;
    case "file":
      return builder(scope, "file");
    case "number":
      return printNumber(schema, scope.file);
    case "string":
      return printString(schema, scope.file);
    case "enum":
      return printEnum(schema, scope.file);
    case "array":
      return printArray(schema, scope);
    case "object":
      return printObject(schema, scope, false);
    case "union": {
      const members = new Set(schema.members.map((member) => printZod(member, scope)));
      return `z.union([${[...members].join(", ")}])`;
    }
    case "intersection":
      return schema.members
        .map((member) => printZod(member, scope))
        .reduce((left, right) => `z.intersection(${left}, ${right})`);
    case "ref": {
      const name = scope.zodName(schema.name);
      // `.check()` copies a lazy schema, and a copy within itself would unfold without end.
      return schema.rules ? `z.lazy(() => ${name})` : name;
    }
  }
}

function printArray(schema: ArraySchema, scope: SchemaScope): string {
  const { items, prefixItems, minItems = 0, maxItems } = schema;
  const checks = schema.uniqueItems ? [builder(scope, "uniqueItems")] : [];
  let code: string;
  if (prefixItems) {
    const members = prefixItems.map((item, index) => {
      if (index >= minItems) return `${printZod(item, scope)}.optional()`;
      // Zod takes a missing item for `undefined`, which an open schema would let through.
      const isOpen = !item.implied && conforms(item, undefined, scope.named);
      return printZod(item, scope) + (isOpen ? ".nonoptional()" : "");
    });
    const rest = items.kind === "never" ? "" : `, ${printZod(items, scope)}`;
    code = `z.tuple([${members.join(", ")}]${rest})`;
    if (minItems > prefixItems.length) checks.push(`z.minLength(${minItems})`);
    if (maxItems !== undefined) checks.push(`z.maxLength(${maxItems})`);
  } else {
    code = `z.array(${printZod(items, scope)})${call("min", schema.minItems)}${call("max", maxItems)}`;
  }
  if (checks.length > 0) code += `.check(${checks.join(", ")})`;
  if (schema.delimiter === undefined) return code;
  scope.file.use("z", "zod");
  return builder(scope, "joined", code, quote(schema.delimiter));
}

function printObject(object: ObjectSchema, scope: SchemaScope, isRoot: boolean): string {
  const { additional, patterns, minProperties: min, maxProperties: max } = object;
  // A named schema only mentions its defaults, so nothing is inherited where they must apply.
  const shown = scope.defaults ? { ...object, bases: undefined } : object;
  const { bases, own } = layOut(shown, "request", scope.named);
  const members = [
    ...bases.map((name) => `...${builder(scope, "fieldsOf", scope.zodName(name))}`),
    ...own.map((property) => printProperty(property, scope, isRoot)),
  ];
  const shape = members.length > 1 ? `{\n${members.join(",\n")},\n}` : `{ ${members.join("")} }`;
  const isOpen =
    additional === undefined || (additional && additional.kind === "any" && !additional.rules);
  const others = isOpen || !additional ? undefined : printZod(additional, scope);

  let code: string;
  if (patterns) {
    const pairs = patterns.map(
      (each) => `[${printPattern(each.pattern, scope.file)}, ${printZod(each.schema, scope)}]`,
    );
    const rest = additional === false ? "z.never()" : others;
    code = builder(scope, "withPatterns", `z.looseObject(${shape})`, `[${pairs.join(", ")}]`, rest);
    scope.file.use("z", "zod");
  } else if (others === undefined) {
    code = `z.${isOpen ? "loose" : "strict"}Object(${shape})`;
  } else if (members.length === 0) code = `z.record(z.string(), ${others})`;
  else code = `z.object(${shape}).catchall(${others})`;

  if (min === undefined && max === undefined) return code;
  return `${code}.check(${builder(scope, "propertyCount", scope.file.literal({ min, max }))})`;
}

function printProperty(
  { name, schema, required }: Property,
  scope: SchemaScope,
  isRoot: boolean,
): string {
  const hasDefault = scope.defaults === true && schema.default !== undefined;
  const optional = required ? "" : ".optional()";
  const presence = hasDefault ? `.default(${scope.file.literal(schema.default)})` : optional;
  const notes = printNotes(hasDefault ? { ...schema, default: undefined } : schema, scope, isRoot);
  const checks = printChecks(schema, scope);
  const takesNull = !required && schema.mayBeNull && !schema.nullable;
  return `${objectKey(name)}: ${checks}${takesNull ? ".nullish()" : presence}${notes}`;
}

function printRule(rule: Rule, outer: SchemaScope): string {
  const scope = { ...outer, defaults: false };
  const schema = printZod(rule.schema, scope);
  switch (rule.kind) {
    case "not":
    case "propertyNames":
      return builder(scope, rule.kind, schema);
    case "dependent":
      return builder(scope, "whenPresent", quote(rule.name), schema);
    case "contains": {
      const isPlain = rule.min === 1 && rule.max === undefined;
      const limits = isPlain ? undefined : scope.file.literal({ min: rule.min, max: rule.max });
      return builder(scope, "contains", schema, limits);
    }
    case "if": {
      const branches = (["met", "unmet"] as const).flatMap((key) => {
        const branch = rule[key];
        return branch ? [`${key}: ${printZod(branch, scope)}`] : [];
      });
      return builder(scope, "when", schema, `{ ${branches.join(", ")} }`);
    }
  }
}

/** A method call, or nothing when there is no value for it. */
function call(method: string, value: number | undefined): string {
  return value === undefined ? "" : `.${method}(${value})`;
}

function printNumber(schema: NumberSchema, file: CodeFile): string {
  const { format, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf } = schema;
  if (format === "int64" || format === "decimal") {
    const bounds = file.literal({
      minimum,
      maximum,
      exclusiveMinimum,
      exclusiveMaximum,
      multipleOf,
    });
    return `${file.use(format, RUNTIME.generated)}(${bounds === "{}" ? "" : bounds})`;
  }
  return (
    (schema.integer ? "z.int()" : "z.number()") +
    call("min", minimum) +
    call("gt", exclusiveMinimum) +
    call("max", maximum) +
    call("lt", exclusiveMaximum) +
    call("multipleOf", multipleOf)
  );
}

/** The builder for a string that may need converting. A plain `date` never does. */
function dateBuilder({ format, date }: StringSchema): string | undefined {
  if (format === "date-time") return "dateTime";
  return date?.format !== undefined && (format === "date" || format === "time")
    ? format
    : undefined;
}

function printString(schema: StringSchema, file: CodeFile): string {
  const { date, minLength, maxLength, pattern } = schema;
  const builder = schema.encode ? "base64Text" : dateBuilder(schema);
  return (
    (builder
      ? `${file.use(builder, RUNTIME.generated)}(${date ? file.literal(date) : ""})`
      : "z.string()") +
    call("min", minLength) +
    call("max", maxLength) +
    (pattern ? `.regex(${printPattern(pattern, file)})` : "")
  );
}

function printPattern(pattern: Pattern, file: CodeFile): string {
  const text = printRegExp(pattern);
  const isLinear = longestQuickText(pattern) === Infinity;
  return isLinear ? text : `${file.use("timed", RUNTIME.generated)}(${text})`;
}

function printRegExp({ source, flags }: Pattern): string {
  // TypeScript refuses, in a literal, some of what only compiles without `u`.
  const isPlain = flags.includes("u") && !/[\p{C}\p{Zl}\p{Zp}]/u.test(source);
  return isPlain
    ? `/${source}/${flags}`
    : `new RegExp(${quote(source)}${flags && `, ${quote(flags)}`})`;
}

function printEnum({ values }: EnumSchema, file: CodeFile): string {
  const list = file.literal(values);
  if (!values.every(isPrimitive)) return `${file.use("jsonLiteral", RUNTIME.generated)}(${list})`;
  if (values.length === 1) return `z.literal(${file.literal(values[0])})`;
  // `z.enum` keeps its values as the keys of an object.
  const areKeys = values.every((value) => typeof value === "string" && value !== "__proto__");
  return areKeys ? `z.enum(${list})` : `z.literal(${list})`;
}

/**
 * What a model should be told when it expands a part that was cut from a tool's listing.
 * The listing always shows a short argument in full, so there it is not said again.
 */
function printNotes(schema: Schema, scope: SchemaScope, isArgument = false): string {
  const description = describe(schema);
  const format = schema.kind === "string" && !dateBuilder(schema) ? schema.format : undefined;
  // By its format, the runtime knows an empty text for a filler.
  if (isArgument && (description?.length ?? 0) <= ALWAYS_SHOWN)
    return isNeverBlankFormat(format) ? `.meta(${scope.file.literal({ format })})` : "";
  const others = {
    format,
    default: schema.default,
    examples: shownExamples(schema, scope.named),
    deprecated: schema.deprecated,
  };
  if (Object.values(others).some((value) => value !== undefined)) {
    return `.meta(${scope.file.literal({ description, ...others })})`;
  }
  return description === undefined ? "" : `.describe(${quote(description)})`;
}
