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
import { descendantsOf } from "../model/body.js";
import { unwrap } from "../model/library.js";
import { returnTypeOf, type DeclaredType, rawType } from "../model/types.js";
import type { Expression, JavaClass, Method } from "../syntax.js";
import { type Callee, Dispatch } from "./dispatch.js";
import type { Act } from "./library.js";
import { MethodReader, type Step } from "./method-reader.js";
import { Statements } from "./statements.js";
import type { Value } from "./values.js";

type Transaction = "none" | "read-only" | "writable";

const DOUBTS: Partial<Record<Act, SourceEffect["because"]>> = {
  "entity-change": "entity",
  remote: "remote",
};

interface Reached extends Step {
  transaction: Transaction;
}

/** Follows a handler through services to mappers, repositories and SQL. */
export class EffectTracer {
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

  trace(handler: Callee): SourceEffect {
    const verdict = verdictOf(this.reach(handler));
    return verdict.effect === "read" && !this.#replies(handler)
      ? { effect: "unknown", because: "no-reply" }
      : verdict;
  }

  /** The method as it runs on this controller. */
  start(controller: JavaClass, owner: DeclaredType, method: Method): Callee {
    return this.dispatch.callee(rawType(controller), owner, method);
  }

  /** The methods of the source that this one calls itself. */
  calleesOf(callee: Callee): ReadonlySet<Callee> {
    return this.read(callee)?.callees ?? new Set();
  }

  /** Every step that one call of a method can come to. */
  stepsAt({ steps, targets }: MethodReader, call: Expression): Step[] {
    const below = targets.get(call)?.callees.flatMap((callee) => this.reach(callee)) ?? [];
    return [...steps.filter(({ at }) => at === call), ...below];
  }

  /** Every step that the method can come to, nearest first. */
  readonly reach = memoize((start: Callee): Reached[] => {
    const { classpath } = this.dispatch;
    const reached: Reached[] = [];
    const queue: [Callee, Transaction][] = [[start, "none"]];
    const seen = new Map<Callee, Set<Transaction>>();
    for (const [callee, outer] of queue) {
      const own = annotationsOf(callee.method, callee.owner.declaration, classpath);
      const ofClass = inheritedAnnotations(callee.self.declaration, classpath);
      const transaction = this.#opensTransaction(callee)
        ? "writable"
        : transactionOf([...own, ...ofClass], outer);
      const visits = seen.get(callee) ?? new Set();
      if (visits.has(transaction)) continue;
      seen.set(callee, visits.add(transaction));

      if (named(own, "CacheEvict", "CachePut") ?? named(own, "Caching")?.has("evict")) {
        const subject = `${callee.self.name}.${callee.method.name}`;
        reached.push({ act: "write", subject, transaction });
      }
      for (const step of this.#stepsOf(callee)) reached.push({ ...step, transaction });
      for (const next of this.calleesOf(callee)) queue.push([next, transaction]);
    }
    return reached;
  });

  readonly #opensTransaction = memoize((callee: Callee): boolean => {
    const reader = this.read(callee);
    return !!reader?.body.calls.some(
      ({ name, target }) =>
        name.startsWith("execute") &&
        target &&
        reader.scope.valueOf(target).type?.name.startsWith("Transaction"),
    );
  });

  /** A method's own steps, and the changes to stored objects that it makes through other methods. */
  readonly #stepsOf = memoize((callee: Callee): Step[] => {
    const { steps = [], handed = [], changed = [] } = this.read(callee) ?? {};
    const subject = `${callee.self.name}.${callee.method.name}`;
    const given = handed
      .filter(({ value, index, ...to }) => isStored(value) && this.#changes(to.callee, index))
      .map(({ value }) => value);
    const taken = changed
      .flatMap(({ givenBy = [] }) => givenBy)
      .flatMap((giver) => {
        const reader = this.read(giver);
        return reader?.body.returned.map((each) => reader.scope.valueOf(each)) ?? [];
      });
    const stored = [...given, ...taken].filter(isStored);
    return [
      ...steps,
      ...stored.map(({ entity }): Step => ({ act: entity ? "entity-change" : "unknown", subject })),
    ];
  });

  /** Whether a method, or one that it calls, changes the object that it is given at this place. */
  #changes(callee: Callee, index: number, seen = new Set<Callee>()): boolean {
    const reader = seen.has(callee) ? undefined : this.read(callee);
    seen.add(callee);
    return (
      !!reader &&
      (reader.changed.some(({ parameter }) => parameter === index) ||
        reader.handed.some(
          (to) => to.value.parameter === index && this.#changes(to.callee, to.index, seen),
        ))
    );
  }

  /** Whether the caller learns anything: a handler that only acknowledges is there to do something. */
  #replies(handler: Callee): boolean {
    const { owner, method } = handler;
    if (method.parameters.some(({ type }) => /(?:Response|OutputStream|Writer)$/.test(type.name)))
      return true;
    const type = unwrap(returnTypeOf(method, owner, this.dispatch.classpath));
    if ([type, ...type.args].some(({ name }) => /^[vV]oid$/.test(name))) return false;
    const [only, more] = this.read(handler)?.body.returned ?? [];
    return !only || more !== undefined || !descendantsOf(only).every(acknowledges);
  }
}

function isStored({ entity, memory, isNew }: Value): boolean {
  return !isNew && (entity ?? memory) !== undefined;
}

/** The parts of a fixed reply, such as `Result.ok(true)`. */
function acknowledges(node: Expression): boolean {
  if (node.kind === "name") return /^[A-Z]/.test(node.name);
  return node.kind === "call"
    ? /^(?:ok\w*|success\w*|status|body|build|noContent|accepted)$/.test(node.name)
    : node.kind === "literal";
}

/** A method joins the transaction that it is called in, unless it asks for a new one. */
function transactionOf(annotations: Annotation[], outer: Transaction): Transaction {
  const declared = named(annotations, "Transactional");
  if (!declared) return outer;
  if (outer !== "none" && declared.choice("propagation") !== "REQUIRES_NEW") return outer;
  return declared.boolean("readOnly") ? "read-only" : "writable";
}

/** A read is claimed only when something is read and every call on the way is understood. */
function verdictOf(steps: Reached[]): SourceEffect {
  const first = (...acts: Act[]): Reached | undefined =>
    steps.find(({ act }) => acts.includes(act));
  // Outside a writable transaction, a change to an entity is saved only if another transaction follows.
  const saved = steps.find(
    ({ act, transaction }) => act === "entity-change" && transaction === "writable",
  );
  // Filling a cache after a miss is part of reading.
  const put = first("cache-read", "memory-read") ? undefined : first("cache-put");
  const write = first("write") ?? put;
  if (write) return { effect: "write", because: "write", subject: write.subject };
  if (saved) return { effect: "write", because: "entity", subject: saved.subject };

  // The items of a collection that a bean keeps are the records themselves.
  const inMemory = steps.flatMap(({ act, classes = [] }) => (act === "memory-read" ? classes : []));
  const doubt =
    first("entity-change") ??
    first("remote", "unknown") ??
    first("cache-put") ??
    steps.find(
      ({ act, classes }) =>
        act === "object-change" && (classes ?? inMemory).some((name) => inMemory.includes(name)),
    );
  if (doubt)
    return {
      effect: "unknown",
      because: DOUBTS[doubt.act] ?? "unknown-call",
      subject: doubt.subject,
    };
  const query = first("query") ?? first("cache-read", "memory-read");
  return query
    ? { effect: "read", because: "query", subject: query.subject }
    : { effect: "unknown", because: "no-query" };
}
