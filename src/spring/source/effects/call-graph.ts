import { memoize } from "../../../base/lazy.js";
import type { SourceTree } from "../build/tree.js";
import type { Classpath } from "../model/classpath.js";
import { type DeclaredType, rawType } from "../model/types.js";
import type { JavaClass, Method } from "../syntax.js";
import { type Callee, Dispatch } from "./dispatch.js";
import { MethodReader } from "./method-reader.js";
import { Statements } from "./statements.js";

/** The methods of the source, each read once, and the calls between them. */
export class CallGraph {
  readonly dispatch: Dispatch;
  readonly statements: Statements;

  constructor(tree: SourceTree, classpath: Classpath) {
    this.dispatch = new Dispatch(classpath);
    this.statements = new Statements(tree, this.dispatch);
  }

  /** Undefined for a method that has no body. */
  readonly read = memoize((callee: Callee): MethodReader | undefined => {
    const body = this.dispatch.bodyOf(callee);
    return body && new MethodReader(callee, body, this.dispatch, this.statements);
  });

  /** The method as it runs on this class. */
  start(type: JavaClass, owner: DeclaredType, method: Method): Callee {
    return this.dispatch.callee(rawType(type), owner, method);
  }

  /** The method, and every method with a body that it can come to. */
  readonly readersFrom = memoize((start: Callee): MethodReader[] => {
    const reached = new Set([start]);
    for (const callee of reached)
      for (const next of this.read(callee)?.callees ?? []) reached.add(next);
    return [...reached].flatMap((callee) => this.read(callee) ?? []);
  });
}
