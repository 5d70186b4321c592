import { memoize } from "../../../base/lazy.js";
import {
  type Expression,
  type JavaVariable,
  type MethodBody,
  type MethodCall,
  typeNamed,
} from "../syntax.js";
import { lastName } from "./classpath.js";

const IS_PRESENT = /^(?:nonNull|isNot(?:Null|Empty|Blank)|has(?:Text|Length)|isPresent)$/;
const IS_ABSENT = /^is(?:Null|Empty|Blank|NullOr(?:Empty|Blank))$/;

/** The code that stands directly inside an expression or a statement. */
export function subexpressionsOf(node: Expression): Expression[] {
  switch (node.kind) {
    case "call":
      return node.target ? [node.target, ...node.args] : node.args;
    case "new":
      return node.body ? [...node.args, node.body] : node.args;
    case "array":
      return node.items;
    case "unary":
      return [node.operand];
    case "binary":
      return [node.left, node.right];
    case "lambda":
      return [node.body];
    case "if":
      return [node.condition, node.whenTrue, node.whenFalse];
    case "assign":
      return [node.target, node.value];
    case "return":
      return [node.value];
    case "other":
      return node.parts ?? [];
    default:
      return [];
  }
}

/** The node and all the code inside it, in the order in which it is written. */
export function descendantsOf(node: Expression, found: Expression[] = []): Expression[] {
  found.push(node);
  for (const child of subexpressionsOf(node)) descendantsOf(child, found);
  return found;
}

/** Lists what a method's code holds, in the same way for both languages. */
export function methodBodyOf(
  code: Expression,
  parameters: JavaVariable[],
  isPartial: boolean,
): MethodBody {
  const nodes = descendantsOf(code);
  const everyCall = nodes.filter((node) => node.kind === "call");
  const links = new Set(everyCall.map(({ target }) => target));
  const body: MethodBody = {
    code,
    locals: new Map(parameters.map(({ name, type }) => [name, { type, value: { kind: "other" } }])),
    calls: everyCall.filter((call) => !links.has(call)),
    everyCall,
    created: nodes.filter((node) => node.kind === "new"),
    assignments: nodes.filter((node) => node.kind === "assign"),
    returned: nodes.flatMap((node) => (node.kind === "return" ? node.value : [])),
    isPartial,
  };

  const declares = typeNamed("var");
  const callers = new Map(everyCall.flatMap((call) => call.args.map((each) => [each, call])));
  for (const lambda of nodes.filter((node) => node.kind === "lambda")) {
    const value = handedOutBy(callers.get(lambda));
    for (const name of lambda.parameters)
      body.assignments.push({ kind: "assign", target: { kind: "name", name }, value, declares });
  }
  for (const { target, value, declares: type } of body.assignments) {
    if (type && target.kind === "name" && !body.locals.has(target.name))
      body.locals.set(target.name, { type, value });
  }
  return body;
}

/** A lambda is given the receiver of the call, another of its arguments, or an item of those. */
function handedOutBy(call: MethodCall | undefined): Expression {
  const parts = call ? subexpressionsOf(call).filter(({ kind }) => kind !== "lambda") : [];
  return { kind: "other", parts };
}

/** The names, types and strings that some code holds. A member also stands with its owner, as in `Type.member`. */
export function wordsOf(code: Expression | undefined): string[] {
  return (code ? descendantsOf(code) : []).flatMap((node) => {
    if (node.kind === "name") return [node.name, ...node.name.split(".")];
    if (node.kind === "literal") return typeof node.value === "string" ? node.value : [];
    if (node.kind === "new" || node.kind === "class") return node.type.name;
    if (node.kind === "assign") return node.declares?.name ?? [];
    if (node.kind !== "call") return [];
    return node.target?.kind === "name"
      ? [node.name, `${node.target.name}.${node.name}`]
      : node.name;
  });
}

const wordsIn = memoize(({ code }: MethodBody) => [...new Set(wordsOf(code))]);

export function mentions(body: MethodBody | undefined, word: RegExp): boolean {
  return !!body && wordsIn(body).some((each) => word.test(each));
}

/** The property that an accessor is for. Any other name stays as it is. */
export function propertyOf(accessor: string): string {
  return accessor.replace(/^(?:get|is|set)([A-Z])/, (_, first: string) => first.toLowerCase());
}

export function isNull(node: Expression): boolean {
  return node.kind === "literal" && node.value === null;
}

/** The expressions that cannot be null when the condition has this outcome. */
export function presentWhen(condition: Expression, outcome: boolean): Expression[] {
  if (condition.kind === "unary" && condition.operator === "!")
    return presentWhen(condition.operand, !outcome);
  if (condition.kind === "call") {
    const subject = condition.args[0] ?? condition.target;
    return subject && (outcome ? IS_PRESENT : IS_ABSENT).test(condition.name) ? [subject] : [];
  }
  if (condition.kind !== "binary") return [];
  const { operator, left, right } = condition;
  if (operator === (outcome ? "&&" : "||"))
    return [left, right].flatMap((each) => presentWhen(each, outcome));
  if (operator !== (outcome ? "!=" : "==")) return [];
  return isNull(right) ? [left] : isNull(left) ? [right] : [];
}

/** What a value falls back on when the one that it prefers is absent: `user.name` in `form.name ?: user.name`. */
export function fallbackOf(value: Expression): Expression | undefined {
  if (value.kind === "binary") return value.operator === "?:" ? value.right : undefined;
  if (value.kind === "call")
    return /^(?:orElse|requireNonNullElse|defaultIf\w+|firstNonNull)$/.test(value.name)
      ? value.args.at(-1)
      : undefined;
  if (value.kind !== "if") return undefined;
  if (presentWhen(value.condition, true).length > 0) return value.whenFalse;
  return presentWhen(value.condition, false).length > 0 ? value.whenTrue : undefined;
}

/** Whether the call only asks if a value is null, empty or blank. */
export function testsPresence({ name }: MethodCall): boolean {
  return IS_PRESENT.test(name) || IS_ABSENT.test(name);
}

/** Whether a setter's code writes any property but its own. */
export function setsOthers(body: MethodBody | undefined, property: string): boolean {
  const isOther = (name: string): boolean =>
    propertyOf(lastName(name)).toLowerCase() !== propertyOf(property).toLowerCase();
  return (
    !!body &&
    (body.assignments.some(
      ({ target, declares }) => !declares && (target.kind !== "name" || isOther(target.name)),
    ) ||
      body.everyCall.some(({ name }) => /^(?:set[A-Z]|put$)/.test(name) && isOther(name)))
  );
}
