import { conforms } from "../../api/schema/inspect.js";
import type { ArraySchema, ObjectSchema, Property, Rule, Schema } from "../../api/schema/schema.js";
import { objectKey, quote } from "../code.js";
import { type Scope } from "./scope.js";
import { RUNTIME } from "../paths.js";
import { layOut } from "./sides.js";
import { printNotes } from "./zod-notes.js";
import { call, printEnum, printNumber, printPattern, printString } from "./zod-scalars.js";

export function printZod(schema: Schema, scope: Scope): string {
  return printChecks(schema, scope) + printNotes(schema, scope);
}

/** A tool's arguments. Unlike a nested object, it refuses names that it does not know. */
export function printArguments(input: ObjectSchema, scope: Scope): string {
  scope.file.use("z", "zod");
  return printObject({ ...input, additional: input.additional ?? false }, scope, true);
}

function printChecks(schema: Schema, scope: Scope): string {
  let code = printKind(schema, scope);
  if (code.startsWith("z.")) scope.file.use("z", "zod");
  if (schema.implied) code = builder(scope, "ifType", quote(schema.kind), code);
  if (schema.rules)
    code += `.check(${schema.rules.map((rule) => printRule(rule, scope)).join(", ")})`;
  return schema.nullable ? `${code}.nullable()` : code;
}

function builder(scope: Scope, name: string, ...args: (string | undefined)[]): string {
  return `${scope.file.use(name, RUNTIME.generated)}(${args.filter(Boolean).join(", ")})`;
}

function printKind(schema: Schema, scope: Scope): string {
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

function printArray(schema: ArraySchema, scope: Scope): string {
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

function printObject(object: ObjectSchema, scope: Scope, isRoot: boolean): string {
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
  scope: Scope,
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

function printRule(rule: Rule, outer: Scope): string {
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
