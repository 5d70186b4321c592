import { clip, oneLine } from "../../../base/line.js";
import type { CallGraph } from "../effects/call-graph.js";
import type { Callee } from "../effects/dispatch.js";
import type { MethodReader } from "../effects/method-reader.js";
import { descendantsOf, mentions, subexpressionsOf } from "../model/body.js";
import { findClass, parsedBody } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import { shapeOf } from "../model/library.js";
import { rawType } from "../model/types.js";
import { documentationOf } from "../schemas/docs.js";
import { jsonProperties } from "../schemas/json-properties.js";
import type { Expression, MethodCall } from "../syntax.js";
import type { Describers, HandlerMethod, HandlerParameter, Input } from "./types.js";

// A `String`, a `Map` or a `JSONObject` says nothing of what it must hold. The code that uses it does.

/** A method, and the name that the value has in it. */
interface Use {
  callee: Callee;
  name: string;
  /** Absent for a method that has no body. */
  reader?: MethodReader;
}

const MAX_USES = 30;
const MAX_DESCRIPTION = 1000;
const PARSES_JSON = /^(?:parseObject|parseObj|readTree|readValue|fromJson|JSONObject)$/;
const CONVERTS = /^(?:parseObject|toJavaObject|to|toBean|convertValue|readValue|fromJson)$/;
const DATE_PATTERN = /^[yMdHhmsS\-/.:年月日 'T]*yy[yMdHhmsS\-/.:年月日 'T]+$/;

/** Adds to an input's description the keys or the date format that the service expects in it. */
export function withExpectations(
  input: Input,
  parameter: HandlerParameter,
  handler: HandlerMethod,
  describers: Describers,
): Input {
  const { classpath } = describers.application;
  const isText = parameter.type.name === "String";
  const isOpen = /^(?:map|any)$/.test(shapeOf(parameter.type).kind);
  if (!isText && !isOpen) return input;

  const uses = usesOf(parameter, handler, describers.effects);
  const keys = new Map(
    uses.flatMap((use) => keysIn(use, isOpen || input.source === "body", describers)),
  );
  const format = isText && uses.flatMap((use) => dateFormatIn(use) ?? [])[0];
  if (isOpen && keys.size === 0 && input.source === "body") {
    classpath.warn({
      code: "java-open-body",
      message: `${handler.controller.name}.${handler.name} takes a ${parameter.type.name}, and the source does not show its keys.`,
      fix: "Name them in the description of `body`, under the tool's args in mcp.yaml.",
      location: parameter.location,
    });
  }
  const listed = Array.from(keys, ([key, about]) => (about ? `${key} (${about})` : key)).join(", ");
  const said = listed
    ? `${isText ? "JSON text. " : ""}Its keys include ${clip(listed, MAX_DESCRIPTION)}.`
    : format && `Format: ${format}.`;
  if (!said) return input;
  const description = [input.schema.description, said].filter(Boolean).join(" ");
  return { ...input, schema: { ...input.schema, description } };
}

/** The handler, and each method that the value is handed on to. */
function usesOf({ name }: HandlerParameter, { callee }: HandlerMethod, graph: CallGraph): Use[] {
  const uses: Use[] = [{ callee, name, reader: graph.read(callee) }];
  for (const use of uses) {
    for (const call of callsIn(use)) {
      const index = call.args.findIndex((argument) => holds(argument, use.name));
      for (const next of index < 0 ? [] : targetsOf(call, use)) {
        const inner = next.method.parameters[index]?.name;
        if (inner && uses.length < MAX_USES && !uses.some((each) => each.callee === next))
          uses.push({ callee: next, name: inner, reader: graph.read(next) });
      }
    }
  }
  return uses;
}

/** In the order in which a chain runs them. */
function callsIn({ reader }: Use): MethodCall[] {
  const chain = (link: Expression | undefined): MethodCall[] =>
    link?.kind === "call" ? [...chain(link.target), link] : [];
  return reader?.body.calls.flatMap(chain) ?? [];
}

function targetsOf(call: MethodCall, { reader }: Use): Callee[] {
  return reader?.targets.get(call)?.callees ?? [];
}

/** Whether the expression is the variable, or the same value as JSON text or parsed from it. */
function holds(expression: Expression | undefined, name: string): boolean {
  if (expression?.kind === "name") return expression.name === name;
  if (expression?.kind !== "call") return false;
  const { target, args } = expression;
  const keepsValue = /^(?:toJSONString|toString|toJson\w*|parse(?:Object|Obj)|readTree)$/;
  return keepsValue.test(expression.name) && args.length < 2 && holds(args[0] ?? target, name);
}

/** The keys that are looked up in the value, and the fields of a class that it is parsed into. */
function keysIn(
  use: Use,
  isJson: boolean,
  { application, effects }: Describers,
): [string, string][] {
  const scope = use.callee.owner.declaration;
  return callsIn(use).flatMap((call): [string, string][] => {
    const isOn = holds(call.target, use.name);
    const operand = isOn ? call.args[0] : holds(call.args[0], use.name) ? call.args[1] : undefined;
    if (operand?.kind === "class" && CONVERTS.test(call.name)) {
      const declaration = findClass(operand.type.name, scope);
      const properties = declaration ? jsonProperties(rawType(declaration), application) : [];
      return properties.map(({ jsonName, type, annotations, doc }) => [
        jsonName,
        oneLine([type.name, documentationOf(annotations, doc)].filter(Boolean).join(": ")),
      ]);
    }
    const isLookUp = isOn
      ? /^(?:get\w*|path)$/.test(call.name) && call.name !== "getBytes"
      : (isJson && /^(?:parse|get)\w+$/.test(call.name)) ||
        targetsOf(call, use).some((callee) => mentions(effects.read(callee)?.body, PARSES_JSON));
    const key = isLookUp && operand && evaluate(operand, scope);
    return typeof key === "string" ? [[key, ""]] : [];
  });
}

/** The pattern that the value is parsed with, or that the time which is added to it implies. */
function dateFormatIn(use: Use): string | undefined {
  const { owner, method } = use.callee;
  const body = parsedBody(owner.declaration, method);
  const patternIn = (expression: Expression | undefined, depth = 3): string[] => {
    if (!expression || depth === 0) return [];
    if ("args" in expression) return expression.args.flatMap((each) => patternIn(each, depth - 1));
    const value = evaluate(expression, owner.declaration);
    if (typeof value === "string") return DATE_PATTERN.test(value) ? [value] : [];
    if (expression.kind !== "name") return [];
    const field = owner.declaration.fields.find(({ name }) => name === expression.name);
    return patternIn((body?.locals.get(expression.name) ?? field)?.value, depth - 1);
  };
  for (const { name, target, args } of callsIn(use)) {
    if (!name.startsWith("parse") || !args.some((each) => holds(each, use.name))) continue;
    const [pattern] = [target, ...args].flatMap((each) => patternIn(each));
    if (pattern) return pattern;
    if (target?.kind === "name" && target.name === "LocalDate" && args.length === 1)
      return "yyyy-MM-dd";
  }
  const addsTime = (body ? descendantsOf(body.code) : []).some((node) => {
    const isJoin = node.kind === "binary" || (node.kind === "assign" && node.isCompound);
    const [left, right] = isJoin ? subexpressionsOf(node) : [];
    const added = right && holds(left, use.name) && evaluate(right, owner.declaration);
    return /^ \d\d:\d\d/.test(String(added));
  });
  return addsTime ? "a date with no time, such as 2026-01-31" : undefined;
}
