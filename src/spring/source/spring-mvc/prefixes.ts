import {
  type Application,
  classesOf,
  injectedBean,
  injected,
  settledText,
} from "../application.js";
import { inheritedAnnotations, named } from "../model/annotations.js";
import { methodBodyOf, descendantsOf } from "../model/body.js";
import { ancestryOf, lastName, locationOf, parsedBody } from "../model/classpath.js";
import { Evaluator } from "../model/evaluator.js";
import { classObject, type Instance, isInstance, logic, type Value } from "../model/instances.js";
import type { MethodBody, MethodCall, Expression, JavaClass } from "../syntax.js";

interface Rule {
  prefix: Value;
  applies: Value;
  scope: JavaClass;
  line: number;
}

/** A method of a class, or of an anonymous class inside it, with the calls that it makes itself. */
interface Routine extends Pick<MethodBody, "locals"> {
  name: string;
  parameters: string[];
  calls: MethodCall[];
}

/** Finds the prefix that `addPathPrefix` or `setPathPrefixes` gives a controller. The first rule that fits wins. */
export function readPathPrefixes(application: Application): (controller: JavaClass) => string {
  const rules = classesOf(application, /\b(?:addPathPrefix|setPathPrefixes)\(/).flatMap((scope) =>
    rulesIn(scope, application),
  );

  return (controller) => {
    for (const { prefix, applies, scope, line } of rules) {
      const fits =
        typeof applies === "function"
          ? applies(classObject(controller.name, controller))
          : undefined;
      if (fits === false) continue;
      const text = settledText(prefix, application);
      if (fits === true && text !== undefined) return text;
      application.classpath.warn({
        code: "java-path-prefix",
        message:
          "This sets a path prefix that cannot be worked out from the source, so paths may lack it.",
        fix: "Put the prefix in api.baseUrl, or read the running service's spec instead.",
        location: locationOf(scope, line),
      });
    }
    return "";
  };
}

function routinesOf(scope: JavaClass): Routine[] {
  const anonymousIn = (code: Expression): [string, string[], MethodBody][] =>
    descendantsOf(code).flatMap((node) =>
      node !== code && node.kind === "other" && node.method
        ? [[node.method.name, node.method.parameters, methodBodyOf(node, [], false)]]
        : [],
    );
  return scope.methods
    .flatMap((method): [string, string[], MethodBody][] => {
      const body = parsedBody(scope, method);
      const parameters = method.parameters.map(({ name }) => name);
      return body ? [[method.name, parameters, body], ...anonymousIn(body.code)] : [];
    })
    .map(([name, parameters, { code, locals, everyCall }]) => {
      const inner = anonymousIn(code).flatMap(([, , body]) => body.everyCall);
      return { name, parameters, locals, calls: everyCall.filter((call) => !inner.includes(call)) };
    });
}

function rulesIn(scope: JavaClass, application: Application): Rule[] {
  const routines = routinesOf(scope);
  const evaluator = new Evaluator(askController);
  const self = injectedBean(scope, application);
  const valuesOf = (code: Expression[], locals: Map<string, Value>): Value[] =>
    code.map((each) => evaluator.valueOf(each, scope, { self, locals }));

  /** Its locals for each place in the class that calls it, since each may pass another prefix. */
  function localsOf(routine: Routine, trail: Routine[]): Map<string, Value>[] {
    const { name, parameters } = routine;
    const callers = routines.filter((caller) => !trail.includes(caller));
    const argumentLists = callers.flatMap((caller) =>
      caller.calls
        .filter(
          (call) => call.name === name && !call.target && call.args.length === parameters.length,
        )
        .flatMap(({ args }) =>
          localsOf(caller, [...trail, caller]).map((locals) => valuesOf(args, locals)),
        ),
    );
    return (argumentLists.length > 0 ? argumentLists : [[]]).map((args) => {
      const locals = new Map<string, Value>();
      for (const [local, { type, value }] of routine.locals) {
        const index = parameters.indexOf(local);
        locals.set(
          local,
          index < 0
            ? valuesOf([value], locals)[0]
            : (args[index] ?? injected(type.name, scope, application)),
        );
      }
      return locals;
    });
  }

  const fillsMap = routines.some(({ calls }) =>
    calls.some(({ name }) => name === "setPathPrefixes"),
  );
  const isRule = ({ name, args }: MethodCall): boolean =>
    name === "addPathPrefix" ||
    (fillsMap && /^(?:put|of|singletonMap)$/.test(name) && args.length >= 2);

  return routines.flatMap((routine) => {
    // In a chain of calls the outermost is found first, and runs last.
    const calls = routine.calls
      .filter(isRule)
      .reverse()
      .sort((a, b) => a.line - b.line);
    return (calls.length > 0 ? localsOf(routine, [routine]) : []).flatMap((locals) =>
      calls.flatMap(({ args, line }) =>
        valuesOf(args, locals).flatMap((prefix, index, values) =>
          index % 2 === 0 ? [{ prefix, applies: values[index + 1], scope, line }] : [],
        ),
      ),
    );
  });
}

/** What a rule may ask of a controller: through `HandlerTypePredicate`, `Class` or `AntPathMatcher`. */
function askController(name: string, target: Value, args: Value[]): Value {
  const [first, second] = args;
  if (name.startsWith("for")) return (controller) => selects(name, args, controller);
  if (name === "isAssignableFrom") return selects("forAssignableType", [target], first);
  if (name === "isAnnotationPresent") return selects("forAnnotation", args, target);
  if (name === "match" && typeof first === "string" && typeof second === "string")
    return antPattern(first).test(`${second}.`);
  if (typeof target !== "function") return undefined;
  const operator = { and: "&&", or: "||", negate: "!" }[name] ?? "";
  return (controller) =>
    logic(
      operator,
      target(controller),
      typeof first === "function" ? first(controller) : undefined,
    );
}

function classOf(value: Value): Instance["mirrors"] {
  return isInstance(value) ? value.mirrors : undefined;
}

/** The factory methods of Spring's HandlerTypePredicate. */
function selects(factory: string, args: Value[], subject: Value): Value {
  const controller = classOf(subject)?.type;
  if (factory === "forAnyHandlerType") return true;
  if (!controller || args.includes(undefined)) return undefined;
  const names = args.flatMap((each) => classOf(each)?.name ?? []);
  if (factory === "forAnnotation") {
    if (names.includes("Controller")) names.push("RestController");
    return named(inheritedAnnotations(controller), ...names) !== undefined;
  }
  if (factory === "forAssignableType") {
    const supertypes = ancestryOf(controller).flatMap((type) => [type, ...type.supertypes]);
    return supertypes.some(({ name }) => names.includes(lastName(name)));
  }
  if (!factory.startsWith("forBasePackage")) return undefined;
  return args
    .map((each) => classOf(each)?.type?.unit.packageName ?? each)
    .some(
      (name) =>
        typeof name === "string" && controller.qualifiedName.startsWith(name.replace(/\.?$/, ".")),
    );
}

/** An Ant pattern over package names, where `**` is any number of them. It matches a name with a dot after it. */
function antPattern(pattern: string): RegExp {
  const parts = pattern
    .split(".")
    .map((part) =>
      part === "**"
        ? "(?:[^.]+\\.)*"
        : `${part.replace(/[^\w*]/g, "[^.]").replaceAll("*", "[^.]*")}\\.`,
    );
  return new RegExp(`^${parts.join("")}$`);
}
