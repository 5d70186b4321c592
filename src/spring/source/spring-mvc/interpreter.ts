import type { Application } from "../application.js";
import { annotationsOf, inheritedAnnotations, named } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import { combine, type Constant, evaluate, findField } from "../model/constants.js";
import type { Call, Expression, JavaClass } from "../syntax.js";

/** An object of a class in the tree. `prefix` is where its `@ConfigurationProperties` are. */
interface Bean {
  kind: "bean";
  type: JavaClass;
  args: Value[];
  prefix?: string;
}

interface ClassValue {
  kind: "class";
  name: string;
  type?: JavaClass;
}

export type Predicate = (controller: JavaClass) => Value;

/** Undefined is a value that cannot be known without running the service. */
export type Value = Constant | Bean | ClassValue | Predicate | undefined;

export interface Frame {
  scope: JavaClass;
  variables: ReadonlyMap<string, () => Value>;
}

/** Works out the small expressions in which a service configures its path prefixes. */
export class Interpreter {
  readonly #application: Application;
  readonly #running = new Set<Expression>();

  constructor(application: Application) {
    this.#application = application;
  }

  /** What Spring would inject for a field or parameter of that type. */
  injected(typeName: string, scope: JavaClass): Value {
    const { classpath } = this.#application;
    const type = classpath.find(typeName, scope);
    const prefix =
      type &&
      named(annotationsOf(type, type, classpath), "ConfigurationProperties")?.string(
        "prefix",
        "value",
      );
    return type && { kind: "bean", type, args: [], prefix };
  }

  run(expression: Expression | undefined, frame: Frame): Value {
    if (!expression || this.#running.has(expression)) return undefined;
    this.#running.add(expression);
    const value = this.#compute(expression, frame);
    this.#running.delete(expression);
    return value;
  }

  #compute(expression: Expression, frame: Frame): Value {
    const { classpath } = this.#application;
    switch (expression.kind) {
      case "name":
        return (
          frame.variables.get(expression.name)?.() ?? this.#field(expression.name, frame.scope)
        );
      case "class":
        return {
          kind: "class",
          name: lastName(expression.type.name),
          type: classpath.find(expression.type.name, frame.scope),
        };
      case "new": {
        const type = classpath.find(expression.type.name, frame.scope);
        return (
          type && {
            kind: "bean",
            type,
            args: expression.args.map((argument) => this.run(argument, frame)),
          }
        );
      }
      case "lambda":
        return (type) => {
          const argument = (): Value => ({ kind: "class", name: type.name, type });
          return this.run(expression.body, {
            ...frame,
            variables: new Map(frame.variables).set(expression.parameter, argument),
          });
        };
      case "unary":
        return expression.operator === "!"
          ? logic("!", this.run(expression.operand, frame))
          : undefined;
      case "binary": {
        const [left, right] = [this.run(expression.left, frame), this.run(expression.right, frame)];
        return typeof left === "string" && typeof right === "string"
          ? combine(expression.operator, left, right)
          : logic(expression.operator, left, right);
      }
      case "call":
        return this.#call(expression, frame);
      default:
        return evaluate(expression, frame.scope, classpath);
    }
  }

  #field(name: string, scope: JavaClass): Value {
    const { classpath, settings } = this.#application;
    const found = findField(name, scope, classpath);
    if (!found) return evaluate({ kind: "name", name }, scope, classpath);
    const { field, owner } = found;
    const setting = named(annotationsOf(field, owner, classpath), "Value")?.string("value");
    if (setting) return settings.fill(setting);
    return field.value
      ? this.run(field.value, { scope: owner, variables: new Map() })
      : this.injected(field.type.name, owner);
  }

  #property({ type, args, prefix }: Bean, name: string): Value {
    const fields = type.fields.filter(({ modifiers }) => !modifiers.includes("static"));
    const key = prefix && `${prefix}.${name}`;
    const parameters =
      type.constructors.find((candidate) => candidate.parameters.length === args.length)
        ?.parameters ?? fields;
    const value =
      (key ? this.#application.settings.get(key) : undefined) ??
      args[parameters.findIndex((parameter) => parameter.name === name)] ??
      this.#field(name, type);
    return typeof value === "object" && value.kind === "bean" ? { ...value, prefix: key } : value;
  }

  #call({ target: receiver, name, args: written }: Call, frame: Frame): Value {
    const target = this.run(receiver, frame);
    const args = written.map((argument) => this.run(argument, frame));
    const [first, second] = args;
    if (name.startsWith("for")) return (controller) => this.#selects(name, args, controller);
    if (name === "match" && typeof first === "string" && typeof second === "string")
      return antPattern(first).test(second);
    if (typeof target === "string") return textMethod(target, name, first);
    if (typeof target === "function") {
      const operator = { and: "&&", or: "||", negate: "!" }[name] ?? "";
      return (controller) =>
        logic(
          operator,
          target(controller),
          typeof first === "function" ? first(controller) : undefined,
        );
    }
    if (typeof target !== "object") return undefined;
    if (target.kind === "bean")
      return this.#property(
        target,
        name.replace(/^get(.)/, (_, letter: string) => letter.toLowerCase()),
      );

    if (name === "isAssignableFrom") {
      return isClass(first) && first.type
        ? this.#selects("forAssignableType", [target], first.type)
        : undefined;
    }
    if (!target.type) return undefined;
    if (name === "isAnnotationPresent") return this.#selects("forAnnotation", args, target.type);
    if (name === "getPackage" || name === "getPackageName") return target.type.unit.packageName;
    if (name === "getSimpleName") return target.name;
    return name === "getName" ? target.type.qualifiedName : undefined;
  }

  /** The factory methods of Spring's HandlerTypePredicate. */
  #selects(factory: string, args: Value[], controller: JavaClass): boolean | undefined {
    const { classpath } = this.#application;
    if (factory === "forAnyHandlerType") return true;
    if (args.includes(undefined)) return undefined;
    const names = args.filter(isClass).map(({ name }) => name);
    if (factory === "forAnnotation") {
      const annotations = inheritedAnnotations(controller, classpath);
      return (
        named(
          annotations,
          ...names,
          ...(names.includes("Controller") ? ["RestController"] : []),
        ) !== undefined
      );
    }
    if (factory === "forAssignableType") {
      const supertypes = classpath
        .ancestry(controller)
        .flatMap((type) => [type, ...type.supertypes]);
      return supertypes.some(({ name }) => names.includes(lastName(name)));
    }
    if (!factory.startsWith("forBasePackage")) return undefined;
    const packages = args.map((argument) =>
      isClass(argument) ? argument.type?.unit.packageName : argument,
    );
    return packages.some(
      (name) =>
        typeof name === "string" && controller.qualifiedName.startsWith(name.replace(/\.?$/, ".")),
    );
  }
}

function isClass(value: Value): value is ClassValue {
  return typeof value === "object" && value.kind === "class";
}

function logic(operator: string, left: Value, right?: Value): Value {
  if (operator === "!") return typeof left === "boolean" ? !left : undefined;
  if (operator !== "&&" && operator !== "||") return undefined;
  const decisive = operator === "||";
  if (left === decisive || right === decisive) return decisive;
  return left === !decisive && right === !decisive ? !decisive : undefined;
}

function textMethod(text: string, name: string, argument: Value): Value {
  // A package is held as its name.
  if (name === "getName") return text;
  if (typeof argument !== "string") return undefined;
  if (name === "startsWith") return text.startsWith(argument);
  if (name === "endsWith") return text.endsWith(argument);
  if (name === "contains") return text.includes(argument);
  return name === "equals" ? text === argument : undefined;
}

/** An Ant pattern over package names, where `**` is any number of them. */
function antPattern(pattern: string): { test(name: string): boolean } {
  const parts = pattern
    .split(".")
    .map((part) =>
      part === "**"
        ? "(?:[^.]+\\.)*"
        : `${part.replace(/[^\w*]/g, "[^.]").replaceAll("*", "[^.]*")}\\.`,
    );
  return { test: (name) => new RegExp(`^${parts.join("")}$`).test(`${name}.`) };
}
