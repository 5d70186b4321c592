import { memoize } from "../../../base/lazy.js";
import type { SourceEffect } from "../../../compiler/openapi/document.js";
import type { SourceTree } from "../build/tree.js";
import {
  type Annotation,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import type { Classpath } from "../model/classpath.js";
import { type DeclaredType, rawType } from "../model/types.js";
import type { JavaClass, Method } from "../syntax.js";
import { type Callee, Dispatch } from "./dispatch.js";
import { type Doings, MethodReader } from "./method-reader.js";
import { Statements } from "./statements.js";
import type { Act, Step } from "./step.js";

/** `of-class` is writable too, but covers every method of a class and so says nothing of this one. */
type Transaction = "none" | "read-only" | "of-method" | "of-class";

interface Reached extends Step {
  transaction: Transaction;
}

/** Follows a handler through services to mappers, repositories and SQL. */
export class EffectTracer {
  readonly #dispatch: Dispatch;
  readonly #doingsOf: (callee: Callee) => Doings;

  constructor(tree: SourceTree, classpath: Classpath) {
    const statements = new Statements(tree, classpath);
    this.#dispatch = new Dispatch(classpath);
    this.#doingsOf = memoize((callee: Callee) => {
      const body = this.#dispatch.bodyOf(callee);
      return body
        ? new MethodReader(callee, body, this.#dispatch, statements).read()
        : { steps: [], callees: new Set() };
    });
  }

  trace(controller: JavaClass, owner: DeclaredType, method: Method): SourceEffect {
    return verdictOf(this.#reach(this.start(controller, owner, method)));
  }

  /** The method as it runs on this controller. */
  start(controller: JavaClass, owner: DeclaredType, method: Method): Callee {
    return this.#dispatch.callee(rawType(controller), owner, method);
  }

  /** The methods of the source that this one calls itself. */
  calleesOf(callee: Callee): ReadonlySet<Callee> {
    return this.#doingsOf(callee).callees;
  }

  /** Every step that the method can come to, nearest first. */
  #reach(start: Callee): Reached[] {
    const reached: Reached[] = [];
    const queue: [Callee, Transaction][] = [[start, "none"]];
    const seen = new Map<Callee, Set<Transaction>>();
    for (const [callee, outer] of queue) {
      const { classpath } = this.#dispatch;
      const own = annotationsOf(callee.method, callee.owner.declaration, classpath);
      const ofClass = inheritedAnnotations(callee.self.declaration, classpath);
      const transaction = transactionOf(own, ofClass, outer);
      const visits = seen.get(callee) ?? new Set();
      if (visits.has(transaction)) continue;
      seen.set(callee, visits.add(transaction));

      const { steps, callees } = this.#doingsOf(callee);
      if (named(own, "CacheEvict", "CachePut")) {
        reached.push({
          act: "write",
          subject: `${callee.self.name}.${callee.method.name}`,
          transaction,
        });
      }
      for (const step of steps) reached.push({ ...step, transaction });
      for (const next of callees) queue.push([next, transaction]);
    }
    return reached;
  }
}

/** A method joins the transaction that it is called in, unless it asks for a new one. */
function transactionOf(own: Annotation[], ofClass: Annotation[], outer: Transaction): Transaction {
  const declared = named([...own, ...ofClass], "Transactional");
  if (!declared) return outer;
  if (outer !== "none" && declared.choice("propagation") !== "REQUIRES_NEW") return outer;
  if (declared.boolean("readOnly")) return "read-only";
  return own.includes(declared) ? "of-method" : "of-class";
}

/** A read is claimed only when something is read and every call on the way is understood. */
function verdictOf(steps: Reached[]): SourceEffect {
  const first = (...acts: Act[]): Reached | undefined =>
    steps.find(({ act }) => acts.includes(act));
  const saved = steps.find(
    ({ act, transaction }) =>
      (act === "entity-change" && transaction.startsWith("of-")) ||
      (act === "unknown" && transaction === "of-method"),
  );
  // Filling a cache after a miss is part of reading.
  const put = first("cache-read", "memory-read") ? undefined : first("cache-put");
  const write = first("write") ?? put;
  if (write) return { effect: "write", because: "write", subject: write.subject };
  if (saved) return { effect: "write", because: "entity", subject: saved.subject };

  const doubt =
    steps.find(({ act, transaction }) => act === "unknown" && transaction !== "read-only") ??
    first("cache-put") ??
    (first("memory-read") && first("object-change"));
  if (doubt) return { effect: "unknown", because: "unknown-call", subject: doubt.subject };
  const query = first("query") ?? first("cache-read", "memory-read");
  return query
    ? { effect: "read", because: "query", subject: query.subject }
    : { effect: "unknown", because: "no-query" };
}
