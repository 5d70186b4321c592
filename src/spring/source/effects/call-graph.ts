import { memoize } from "../../../base/lazy.js";
import type { SourceTree } from "../build/tree.js";
import { methodBodyOf } from "../model/body.js";
import { type Classpath, parsedBody } from "../model/classpath.js";
import { type DeclaredType, rawType } from "../model/types.js";
import type { JavaClass, Method } from "../syntax.js";
import { type Callee, calleeOf } from "./dispatch.js";
import { MethodReader } from "./method-reader.js";
import { Statements } from "./statements.js";

/** The methods of the source, each read once, and the calls between them. */
export class CallGraph {
  readonly classpath: Classpath;
  readonly statements: Statements;

  constructor(tree: SourceTree, classpath: Classpath) {
    this.classpath = classpath;
    this.statements = new Statements(tree);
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

  /** The method as it runs on this class. */
  start(type: JavaClass, owner: DeclaredType, method: Method): Callee {
    return calleeOf(rawType(type), owner, method);
  }

  /** The method, and every method with a body that it can come to. */
  readonly readersFrom = memoize((start: Callee): MethodReader[] => {
    const reached = new Set([start]);
    for (const callee of reached)
      for (const next of this.read(callee)?.callees ?? []) reached.add(next);
    return [...reached].flatMap((callee) => this.read(callee) ?? []);
  });
}
