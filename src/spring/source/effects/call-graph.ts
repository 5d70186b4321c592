import { memoize } from "../../../base/lazy.js";
import { annotationOn, annotationsOf } from "../model/annotations.js";
import { descendantsOf, methodBodyOf, propertyOf, subexpressionsOf } from "../model/body.js";
import { type Classpath, lastName, parsedBody } from "../model/classpath.js";
import { evaluate } from "../model/constants.js";
import { rawType } from "../model/types.js";
import type { JavaClass } from "../syntax.js";
import { type Callee, calleeOf } from "./dispatch.js";
import { MethodReader } from "./method-reader.js";
import { Statements } from "./statements.js";

/** The methods of the source, each read once, and the calls between them. */
export class CallGraph {
  readonly classpath: Classpath;
  readonly statements: Statements;

  constructor(classpath: Classpath) {
    this.classpath = classpath;
    this.statements = new Statements(classpath.tree);
  }

  /** Undefined for a method that has no body. */
  readonly read = memoize((callee: Callee): MethodReader | undefined => {
    const { body: text, result, parameters } = callee.method;
    const body =
      !text && result
        ? methodBodyOf(result, parameters, false)
        : parsedBody(callee.owner.declaration, callee.method);
    return body && new MethodReader(callee, body, this.statements);
  });

  /** The method, and every method with a body that it can come to. */
  readonly readersFrom = memoize((start: Callee): MethodReader[] => {
    const reached = new Set([start]);
    for (const callee of reached)
      for (const next of this.read(callee)?.callees ?? []) reached.add(next);
    return [...reached].flatMap((callee) => this.read(callee) ?? []);
  });
}

// Code that runs around handlers and statements, with no call from them.

const INTERCEPTS =
  /@Aspect\b|@Intercepts\b|\b(?:implements|extends|:)\s*\w*(?:Interceptor|InterceptorAdapter|Filter|ArgumentResolver)\b/;
const CAST = /\(([A-Z]\w*)\)\s*[\w(]|\b(?:instanceof|is|as\??)\s+([A-Z]\w*)|\bargs\(/g;
/** A service may note that a query was made, and it is still a query. */
const ONLY_NOTES = /log|audit|trace|track|monitor|metric|history/i;

function readersOf(type: JavaClass, graph: CallGraph): MethodReader[] {
  return type.methods.flatMap(
    (method) => graph.read(calleeOf(rawType(type), rawType(type), method)) ?? [],
  );
}

/** What aspects, filters and interceptors may read: `keys` by name, and the properties of some classes. */
export const interceptionOf = memoize((graph: CallGraph) => {
  const { classpath } = graph;
  const keys = new Set<string>();
  const readers = classpath.classesMentioning(INTERCEPTS).map((type) => {
    const own = readersOf(type, graph);
    const ownCalls = own.flatMap(({ body }) => body.everyCall);
    const lookUps = ownCalls.filter(({ name }) =>
      /^(?:get|has|read|find|contains|equals)/.test(name),
    );
    for (const key of lookUps.flatMap(subexpressionsOf)) keys.add(String(evaluate(key, type)));
    // An aspect often hands the arguments to a helper, which does the reading.
    const helpers = annotationOn(type, "Aspect")
      ? own.flatMap(({ callees }) => [...callees].flatMap((each) => graph.read(each) ?? []))
      : [];
    // It gets its arguments as objects, so it can read only the classes to which it casts them.
    const text = [type.unit.file.text, ...helpers.map(({ callee }) => callee.method.body)].join();
    const names = [...own, ...helpers]
      .flatMap(({ body }) => descendantsOf(body.code))
      .flatMap((node) => {
        if (node.kind === "call") return propertyOf(node.name);
        return node.kind === "name" ? node.name.split(".").slice(1) : [];
      });
    return {
      classes: Array.from(text.matchAll(CAST), ([, cast, tested]) => cast ?? tested ?? "*"),
      properties: new Set(names),
    };
  });
  return { keys, readers };
});

/** The annotations for which an aspect writes to a database, as one that charges for each query does. */
export function writingAnnotations(graph: CallGraph): Set<string> {
  const writes = ({ steps, targets }: MethodReader): boolean =>
    steps.some(
      ({ act, at, subject }) =>
        act === "write" && at && targets.has(at) && !/Redis|Cache/.test(subject),
    );
  const names = graph.classpath.classesMentioning(/@Aspect\b/).flatMap((aspect) => {
    const marks = marksOf(aspect).filter((name) => !ONLY_NOTES.test(aspect.name + name));
    const advice = marks.length > 0 ? readersOf(aspect, graph) : [];
    return advice.some(({ callee }) => graph.readersFrom(callee).some(writes)) ? marks : [];
  });
  return new Set(names);
}

/** A pointcut names an annotation by its class, or by a parameter of the advice. */
function marksOf(aspect: JavaClass): string[] {
  return aspect.methods.flatMap((method) => {
    const pointcuts = annotationsOf(method, aspect).flatMap((each) =>
      each.strings("pointcut", "value"),
    );
    return Array.from(pointcuts.join().matchAll(/@annotation\(\s*([\w.]+)/g), ([, name = ""]) =>
      lastName(method.parameters.find((each) => each.name === name)?.type.name ?? name),
    );
  });
}
