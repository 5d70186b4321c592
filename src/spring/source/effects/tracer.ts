import { lazy, memoize } from "../../../base/lazy.js";
import type { SourceEffect } from "../../../compiler/openapi/document.js";
import type { SpringSettings } from "../build/settings.js";
import {
  type Annotation,
  annotationsOf,
  inheritedAnnotations,
  named,
} from "../model/annotations.js";
import { descendantsOf } from "../model/body.js";
import { unwrapType } from "../model/library.js";
import { type JavaType, returnTypeOf } from "../model/types.js";
import type { Expression } from "../syntax.js";
import { writingAnnotations, CallGraph } from "./call-graph.js";
import { type Callee, loadsEntities } from "./dispatch.js";
import type { LibraryAct } from "./library.js";
import type { MethodReader, TraceStep } from "./method-reader.js";
import { classesIn, type TracedValue } from "./values.js";

/** `of-class` is writable too, but covers every method of a class and so says nothing of this one. */
type Transaction = "none" | "read-only" | "of-method" | "of-class";

interface Reached extends TraceStep {
  transaction: Transaction;
}

/** Follows a handler through services to mappers, repositories and SQL. */
export class EffectTracer extends CallGraph {
  /** `given` are the types that the handler takes from the request. */
  trace(handler: Callee, given: JavaType[], settings: SpringSettings): SourceEffect {
    const steps = this.reach(handler);
    // An entity that came with the request, or that was made here, is not managed.
    const unmanaged = lazy(() => [
      ...given.flatMap((type) => classesIn({ type })),
      ...this.readersFrom(handler).flatMap(({ body }) => body.created.map(({ type }) => type)),
    ]);
    const staysOpen = settings.get("spring.jpa.open-in-view") !== "false";
    const isManaged = ({ subject, transaction }: Reached): boolean =>
      transaction.startsWith("of-") ||
      ((staysOpen || transaction === "read-only") &&
        loadsEntities(this.classpath) &&
        !unmanaged().some(({ name }) => subject.startsWith(`${name}.`)));
    return verdictOf(steps, this.#replies(handler), isManaged);
  }

  /** Every step that one call of a method can come to. */
  stepsAt({ steps, targets }: MethodReader, call: Expression): TraceStep[] {
    const below = targets.get(call)?.callees.flatMap((callee) => this.reach(callee)) ?? [];
    return [...steps.filter(({ at }) => at === call), ...below];
  }

  /** Every step that the method can come to, nearest first. */
  readonly reach = memoize((start: Callee): Reached[] => {
    const reached: Reached[] = [];
    const queue: [Callee, Transaction][] = [[start, "none"]];
    const seen = new Map<Callee, Set<Transaction>>();
    for (const [callee, outer] of queue) {
      const own = annotationsOf(callee.method, callee.owner.declaration);
      const ofClass = inheritedAnnotations(callee.self.declaration);
      const transaction = this.#opensTransaction(callee)
        ? "of-class"
        : transactionOf(own, ofClass, outer);
      const visits = seen.get(callee) ?? new Set();
      if (visits.has(transaction)) continue;
      seen.set(callee, visits.add(transaction));

      if (named(own, "CacheEvict", "CachePut") ?? named(own, "Caching")?.has("evict")) {
        const subject = `${callee.self.name}.${callee.method.name}`;
        reached.push({ act: "write", subject, transaction });
      }
      for (const { name } of own.filter((each) => this.#writingAnnotations().has(each.name)))
        reached.push({ act: "unknown", subject: `the aspect of @${name}`, transaction });
      for (const step of this.#stepsOf(callee)) reached.push({ ...step, transaction });
      for (const next of this.read(callee)?.callees ?? []) queue.push([next, transaction]);
    }
    return reached;
  });

  readonly #writingAnnotations = lazy(() => writingAnnotations(this));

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
  readonly #stepsOf = memoize((callee: Callee): TraceStep[] => {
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
      ...stored.map(({ entity }): TraceStep => ({
        act: entity ? "entity-change" : "unknown",
        subject,
      })),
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
    const type = unwrapType(returnTypeOf(method, owner));
    if ([type, ...type.args].some(({ name }) => /^[vV]oid$/.test(name))) return false;
    const returned = this.read(handler)?.body.returned ?? [];
    const [only, more] = returned.filter(
      (each) => each.kind !== "call" || !/^(?:error|fail)/.test(each.name),
    );
    return !only || more !== undefined || !descendantsOf(only).every(acknowledges);
  }
}

function isStored({ entity, memory, isNew }: TracedValue): boolean {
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
function transactionOf(own: Annotation[], ofClass: Annotation[], outer: Transaction): Transaction {
  const declared = named([...own, ...ofClass], "Transactional");
  if (!declared) return outer;
  if (outer !== "none" && declared.choice("propagation") !== "REQUIRES_NEW") return outer;
  if (declared.boolean("readOnly")) return "read-only";
  return own.includes(declared) ? "of-method" : "of-class";
}

/** A read is claimed only when something is read and returned, and every call on the way is understood. */
function verdictOf(
  steps: Reached[],
  replies: boolean,
  isManaged: (step: Reached) => boolean,
): SourceEffect {
  const first = (...acts: LibraryAct[]): Reached | undefined =>
    steps.find(({ act }) => acts.includes(act));
  const verdict = (effect: SourceEffect["effect"], { act, subject }: TraceStep): SourceEffect => {
    const usual = ({ read: "query", write: "write", unknown: "unknown-call" } as const)[effect];
    const because =
      act === "entity-change" ? "entity" : effect === "unknown" && act === "remote" ? act : usual;
    return { effect, because, subject };
  };
  const write =
    first("write") ??
    // Filling a cache after a miss is part of reading.
    (first("cache-read", "memory-read") ? undefined : first("cache-put")) ??
    // Even outside a writable transaction, a managed entity is saved by any that follows.
    steps.find((step) => step.act === "entity-change" && isManaged(step)) ??
    // Nobody opens a transaction for a call, or makes one and returns nothing, only to read.
    steps.find(
      ({ act, transaction }) =>
        (act === "unknown" || act === "remote") && (transaction === "of-method" || !replies),
    );
  if (write) return verdict("write", write);

  // The items of a collection that a bean keeps are the records themselves.
  const inMemory = steps.flatMap(({ act, classes = [] }) => (act === "memory-read" ? classes : []));
  const doubt =
    first("entity-change") ??
    first("remote", "unknown") ??
    first("cache-put") ??
    steps.find(
      ({ act, classes = inMemory }) =>
        act === "object-change" && classes.some((name) => inMemory.includes(name)),
    );
  if (doubt) return verdict("unknown", doubt);
  const query = first("query") ?? first("cache-read", "memory-read");
  if (query && replies) return verdict("read", query);
  return { effect: "unknown", because: query ? "no-reply" : "no-query" };
}
