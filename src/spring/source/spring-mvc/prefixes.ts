import { type Application, classesOf } from "../application.js";
import { hasPlaceholder } from "../build/settings.js";
import { locationOf } from "../model/classpath.js";
import type { Call, JavaClass, Routine } from "../syntax.js";
import { type Frame, Interpreter, type Value } from "./interpreter.js";

interface Rule {
  prefix: Value;
  applies: Value;
  scope: JavaClass;
  line: number;
}

/** Finds the prefix that `addPathPrefix` or `setPathPrefixes` gives a controller. The first rule that fits wins. */
export function readPathPrefixes(application: Application): (controller: JavaClass) => string {
  const interpreter = new Interpreter(application);
  const rules = classesOf(application, /\b(?:addPathPrefix|setPathPrefixes)\(/)
    .filter((type) => type === type.unit.classes[0])
    .flatMap((scope) =>
      rulesIn(scope, application.classpath.parser.routines(scope.unit), interpreter),
    );

  return (controller) => {
    for (const { prefix, applies, scope, line } of rules) {
      const fits = typeof applies === "function" ? applies(controller) : undefined;
      if (fits === false) continue;
      const text = typeof prefix === "string" ? application.settings.fill(prefix) : undefined;
      if (fits === true && text !== undefined && !hasPlaceholder(text)) return text;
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

function rulesIn(scope: JavaClass, routines: Routine[], interpreter: Interpreter): Rule[] {
  /** One frame for each place in the file that calls the routine, since each may pass another prefix. */
  function framesOf(routine: Routine, trail: Routine[]): Frame[] {
    const callers = routines.filter((caller) => caller !== routine && !trail.includes(caller));
    const argumentLists = callers.flatMap((caller) =>
      caller.calls
        .filter(
          ({ name, target, args }) =>
            name === routine.name && !target && args.length === routine.parameters.length,
        )
        .flatMap(({ args }) =>
          framesOf(caller, [...trail, routine]).map((frame) =>
            args.map((argument) => interpreter.run(argument, frame)),
          ),
        ),
    );
    return (argumentLists.length > 0 ? argumentLists : [[]]).map((args) => {
      const variables = new Map<string, () => Value>();
      const frame = { scope, variables };
      for (const [index, { name, type }] of routine.parameters.entries()) {
        variables.set(name, () => args[index] ?? interpreter.injected(type.name, scope));
      }
      for (const [name, value] of routine.locals)
        variables.set(name, () => interpreter.run(value, frame));
      return frame;
    });
  }

  const fillsMap = scope.unit.file.text.includes("setPathPrefixes(");
  const isRule = ({ name, args }: Call): boolean =>
    name === "addPathPrefix" ||
    (fillsMap && /^(?:put|of|singletonMap)$/.test(name) && args.length >= 2);

  return routines.flatMap((routine) => {
    // In a chain of calls the outermost is found first, and runs last.
    const calls = routine.calls.filter(isRule);
    const ordered = calls.toSorted(
      (a, b) => a.line - b.line || calls.indexOf(b) - calls.indexOf(a),
    );
    if (ordered.length === 0) return [];
    return framesOf(routine, []).flatMap((frame) =>
      ordered.flatMap(({ args, line }) => {
        const values = args.map((argument) => interpreter.run(argument, frame));
        return values.flatMap((prefix, index) =>
          index % 2 === 0 ? [{ prefix, applies: values[index + 1], scope, line }] : [],
        );
      }),
    );
  });
}
