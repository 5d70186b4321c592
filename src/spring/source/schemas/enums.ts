import type { JsonObject } from "../../../base/json.js";
import { memoize } from "../../../base/lazy.js";
import { type Application, bootVersionOf } from "../application.js";
import { annotationsOf, inheritedAnnotations, named } from "../model/annotations.js";
import { locationOf } from "../model/classpath.js";
import { type Constant, evaluate } from "../model/constants.js";
import { Evaluator } from "../model/evaluator.js";
import { constantOf } from "../model/instances.js";
import { type EnumConstant, type Expression, type JavaClass, methodCall } from "../syntax.js";
import { documentationOf } from "./docs.js";
import { byJacksonRules, jsonLibraryOf } from "./jackson-rules.js";
import { jsonValueMember } from "./jackson.js";

export function jsonEnum(
  declaration: JavaClass,
  application: Application,
  isRequest: boolean,
): JsonObject {
  const { classpath } = application;
  const values = byJacksonRules(declaration, application, (rules) =>
    jsonValues(
      declaration,
      jsonLibraryOf(application).name === "jackson" &&
        (isRequest ? rules.readsEnumsByText : rules.writesEnumsByText),
    ),
  );
  if (values.every((value) => value !== undefined)) return enumSchema(declaration, values);
  classpath.warn({
    code: "java-enum-values",
    message: `The JSON values of ${declaration.name} are computed by its code, so any value is allowed.`,
    fix: "List them in the argument's description in mcp.yaml.",
    location: locationOf(declaration),
  });
  return {
    description: `The JSON value of one of: ${declaration.constants.map(({ name }) => name).join(", ")}.`,
  };
}

/** With `byText`, a constant that nothing else names goes by its `toString()`. */
function jsonValues(declaration: JavaClass, byText = false): (Constant | undefined)[] {
  const member = jsonValueMember(declaration)?.member;
  const annotations = inheritedAnnotations(declaration);
  const shape = named(annotations, "JsonFormat")?.choice("shape");
  return declaration.constants.map((constant, ordinal) => {
    const valueOf = (expression: Expression | undefined): Constant | undefined =>
      expression && valueOn(constant, expression, declaration);

    if (member)
      return valueOf(
        "body" in member ? methodCall(member.name) : { kind: "name", name: member.name },
      );
    if (shape === "OBJECT") return undefined;
    if (shape?.startsWith("NUMBER")) return ordinal;
    const own = annotationsOf(constant, declaration);
    const explicit = named(own, "JsonProperty")?.string("value");
    if (explicit !== undefined || !byText) return explicit ?? constant.name;
    const text = named(annotations, "ToString") ? undefined : valueOf(methodCall("toString"));
    return text === undefined ? undefined : String(text);
  });
}

/** The value of an expression in an enum's method, when it runs on one constant. */
export function valueOn(
  constant: EnumConstant,
  expression: Expression,
  declaration: JavaClass,
): Constant | undefined {
  return constantOf(new Evaluator().valueOf(expression, declaration, { constant }));
}

export function enumSchema(declaration: JavaClass, values: Constant[]): JsonObject {
  if (values.length === 0) return { type: "string" };
  // A code such as 1 or "A" means nothing to a model without its label.
  const legend = declaration.constants.flatMap((constant, index) => {
    const value = values[index];
    const texts = constant.args.map((argument) => evaluate(argument, declaration));
    const label =
      documentationOf(annotationsOf(constant, declaration), constant.doc?.text) ??
      texts.findLast((text) => typeof text === "string" && text !== value) ??
      constant.name;
    return String(label).toLowerCase() === String(value).toLowerCase() ? [] : `${value}: ${label}`;
  });
  const [first] = values;
  return {
    type: values.every(Number.isInteger) ? "integer" : typeof first,
    enum: [...new Set(values)],
    description: legend.join("; ") || undefined,
  };
}

// Before 2.13, Jackson writes an enum's `@JsonValue` code but reads a number as a position, so
// that `LOW(1)` comes back as the second constant, with no error. Every version reads `"1"` rightly.

/** The enums whose codes this application would read as other constants. */
export const misreadEnums = memoize((application: Application): JavaClass[] => {
  const { classpath } = application;
  if (!mayHaveOldJackson(application) || jsonLibraryOf(application).name !== "jackson") return [];
  return classpath.classesMentioning(/\benum\s/).filter((type) => {
    if (type.kind !== "enum") return false;
    const readsItself =
      named(inheritedAnnotations(type), "JsonDeserialize") ??
      type.methods.find((method) => named(annotationsOf(method, type), "JsonCreator"));
    const codes = readsItself ? [] : jsonValues(type);
    return codes.every(Number.isInteger) && codes.some((code, position) => code !== position);
  });
});

export function codesAsText(schema: JsonObject): JsonObject {
  return { ...schema, type: "string", enum: [schema.enum].flat().map(String) };
}

/** Boot 2.6 brought Jackson 2.13. */
function mayHaveOldJackson(application: Application): boolean {
  const { major = 3, minor = 0 } = bootVersionOf(application) ?? {};
  return major < 2 || (major === 2 && minor < 6);
}
