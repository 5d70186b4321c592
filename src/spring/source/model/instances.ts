// The values that the evaluator works with, and what library code does to them.

import type { MethodCall, EnumConstant, JavaClass, Method, JavaVariable } from "../syntax.js";
import { propertyOf } from "./body.js";
import type { Constant } from "./constants.js";

/** An object that the code builds. A map's keys are its fields, and a library's map has no `type`. */
export interface Instance {
  type?: JavaClass;
  constant?: EnumConstant;
  fields: Map<string, Value>;
  /** The methods that returned it, innermost first, as `Class.method`. */
  madeBy: string[];
  /** The block in which it was made. A change from inside another block may not happen. */
  block: object;
  /** Gives the fields that no code set, as Spring does for a bean. */
  lookUp?: (name: string) => Value;
  /** It is a `Class` object, of this class. */
  mirrors?: { name: string; type?: JavaClass };
}

type Lambda = (argument: Value) => Value;

/** Undefined is a value that cannot be known without running the service. */
export type Value = Constant | Instance | Lambda | null | undefined;

/** Where the code that makes or changes an object stands. */
type Place = Pick<Instance, "block">;

/** Library methods that give back what they are given. */
const KEEPS_ARGUMENT = /^(?:valueOf|ok|body|just|completedFuture|unmodifiableMap)$/;
const KEEPS_TARGET = /^(?:build|(?:int|long)Value|toInt|toLong)$/;

export function isInstance(value: Value): value is Instance {
  return typeof value === "object" && value !== null;
}

export function constantOf(value: Value): Constant | undefined {
  return typeof value === "object" || typeof value === "function" ? undefined : value;
}

export function blank(type: JavaClass | undefined, { block }: Place): Instance {
  return { type, fields: new Map(), madeBy: [], block };
}

export function copyOfInstance(value: Value): Value {
  if (!isInstance(value)) return value;
  return { ...value, fields: new Map(value.fields), madeBy: [...value.madeBy] };
}

export function set(target: Value, name: string, value: Value, { block }: Place): void {
  if (!isInstance(target)) return;
  const isSure = target.block === block || target.fields.get(name) === value;
  target.fields.set(name, isSure ? value : undefined);
}

export function memberOf({ fields, constant, type, lookUp }: Instance, name: string): Value {
  if (fields.has(name)) return fields.get(name);
  if (!constant) return lookUp?.(name);
  if (name === "ordinal") return type?.constants.indexOf(constant);
  return name === "name" || name === "toString" ? constant.name : undefined;
}

export function mapOf(pairs: Value[], frame: Place): Instance {
  const map = blank(undefined, frame);
  pairs.forEach(
    (key, at) => at % 2 === 0 && set(map, String(constantOf(key)), pairs[at + 1], frame),
  );
  return map;
}

export function classObject(name: string, type: JavaClass | undefined): Instance {
  const getters: Record<string, Value> = {
    simpleName: name,
    name: type?.qualifiedName,
    packageName: type?.unit.packageName,
    package: mapOf(["name", type?.unit.packageName], { block: {} }),
  };
  const lookUp = (getter: string): Value => getters[getter];
  return { ...blank(undefined, { block: {} }), mirrors: { name, type }, lookUp };
}

/** `&&`, `||` and `!`, where an operand may be unknown. */
export function logic(operator: string, left: Value, right?: Value): boolean | undefined {
  if (operator === "!") return typeof left === "boolean" ? !left : undefined;
  if (operator !== "&&" && operator !== "||") return undefined;
  const decisive = operator === "||";
  if (left === decisive || right === decisive) return decisive;
  return left === !decisive && right === !decisive ? !decisive : undefined;
}

/** A method whose source is not here: one of a library, or an accessor that Lombok writes. */
export function libraryCall(name: string, target: Value, args: Value[], frame: Place): Value {
  const [first, second] = args;
  if (KEEPS_TARGET.test(name) || (name === "value" && typeof target === "number")) return target;
  if (isInstance(target)) {
    const property = propertyOf(name.replace(/^with(?=[A-Z])/, "set"));
    if (args.length === 0) return memberOf(target, name) ?? memberOf(target, property);
    if (name === "get") return target.fields.get(String(constantOf(first)));
    if (args.length === 1) set(target, property, first, frame);
    else if (typeof first === "string") set(target, first, second, frame);
    return target;
  }
  if (KEEPS_ARGUMENT.test(name)) return first;
  if (typeof target === "string" && typeof first === "string") {
    if (name === "startsWith" || name === "endsWith") return target[name](first);
    if (name === "contains") return target.includes(first);
    if (name === "equals") return target === first;
  }
  if (constantOf(target) !== undefined) {
    if (/^(?:toLowerCase|lowercase)$/.test(name)) return String(constantOf(target)).toLowerCase();
    if (/^(?:toUpperCase|uppercase)$/.test(name)) return String(constantOf(target)).toUpperCase();
    if (name === "toString") return String(constantOf(target));
  }
  // Code that cannot be read may change the objects that it is given.
  for (const each of args) {
    if (isInstance(each) && !each.constant)
      for (const key of each.fields.keys()) each.fields.set(key, undefined);
  }
  return undefined;
}

const PLAIN_TYPE = /^(?:String|int|Integer|[lL]ong|[sS]hort|[bB]yte|[bB]oolean|char|Character)$/;

/** Whether the number of arguments fits, and no object is given for a number or a text. */
export function takes({ parameters }: Method, args: Value[]): boolean {
  const needed = parameters.filter(({ value, type }) => !value && type.name !== "[]").length;
  const fits = (value: Value, index: number): boolean => {
    const type = parameters[index]?.type.name ?? "";
    if (value == null || /^(?:Object|[A-Z]|\[\]|Serializable|Number)$/.test(type)) return true;
    if (constantOf(value) === undefined) return !PLAIN_TYPE.test(type);
    return typeof value === "string"
      ? /String|[cC]har/.test(type)
      : /^(?:[a-z]|Int|Long|Short|Byte|Boolean|Double|Float)/.test(type);
  };
  return args.length >= needed && args.length <= parameters.length && args.every(fits);
}

/** Puts Kotlin's named arguments in their places, and leaves holes for those that are not given. */
export function inOrder(
  parameters: JavaVariable[],
  args: Value[],
  labels: MethodCall["labels"],
): Value[] {
  const ordered: Value[] = [];
  args.forEach((value, at) => {
    const place = parameters.findIndex(({ name }) => name === labels?.[at]);
    ordered[place < 0 ? at : place] = value;
  });
  return ordered;
}
