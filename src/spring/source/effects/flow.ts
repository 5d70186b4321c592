import { capitalise } from "../../../base/case.js";
import {
  fallbackOf,
  isNull,
  presentWhen,
  propertyOf,
  setsOthers,
  subexpressionsOf,
  testsPresence,
} from "../model/body.js";
import { ancestryOf, lastName, parsedBody, qualifierOf } from "../model/classpath.js";
import type { DeclaredType } from "../model/types.js";
import { type BeanProperty, propertiesOf } from "../schemas/properties.js";
import { type Assignment, type Expression, type MethodCall, methodCall } from "../syntax.js";
import {
  argumentFor,
  type Callee,
  fittingOverloads,
  libraryParents,
  overloadsOf,
} from "./dispatch.js";
import { copyOf } from "./library.js";
import type { MethodReader } from "./method-reader.js";
import { expressionsIn, pathsIn, type Statement } from "./statements.js";
import type { EffectTracer } from "./tracer.js";
import { classesIn, type Collaborator } from "./values.js";

/** An object that holds values of the request. */
export interface Carrier {
  /** `whole` is the request's own object, or a copy of it. A `loaded` one was read from a store. */
  kind: "whole" | "new" | "loaded";
  type?: DeclaredType;
  /** The request's property in each field that was set from one. */
  fields: Map<string, string>;
}

/** An object, or the name of the request's property whose value it is. */
export type Held = Carrier | string;

/** Where in the code something happens. */
export interface UseSite {
  callee: Callee;
  reader: MethodReader;
  /** The site of the call that led here. */
  caller?: UseSite;
  /** What its variables hold, `this` among them. */
  held: Map<string, Held>;
  /** The properties that are known here to have been given. */
  given: string[];
  /** The other properties that decide whether this code runs. */
  conditions: string[];
}

export type Use = { site: UseSite } & (
  | { kind: "read"; property: string }
  /** `sources` decide the new value. It is `property` itself where there is one. */
  | {
      kind: "set";
      carrier: Carrier;
      field: string;
      property?: string;
      sources: string[];
      keepsOld: boolean;
    }
  /** A value is worked out from `sources` and goes on, into a variable or to the call. */
  | { kind: "derive"; sources: string[]; from: Expression; call?: MethodCall }
  /** The statement `reads` these properties, and `readBy` gives those of one of its expressions. */
  | {
      kind: "statement";
      subject: string;
      statement: Statement;
      reads: string[];
      readBy: (code: string) => string[];
    }
  | { kind: "store"; carrier: Carrier; store: Collaborator; call: MethodCall }
  /** A call that nothing was followed into. */
  | { kind: "call"; call: Expression }
  /** The whole request goes to code that cannot be read. */
  | { kind: "escape" }
);

type Arguments = (Held | undefined)[];

const MAX_METHODS = 500;
/** Library calls that log an object or test it for null, and make no other use of it. */
const IGNORES = /^(?:trace|debug|info|warn|notNull|nonNull|isNull|isNotNull)$/;

/** Follows a request's values from a handler, through variables, copies and calls, to all their uses. */
export class Flow {
  readonly uses: Use[] = [];
  readonly #tracer: EffectTracer;
  readonly #followsLoaded: boolean;
  #methods = 0;

  constructor(
    tracer: EffectTracer,
    handler: Callee,
    held: Map<string, Held>,
    followsLoaded = false,
  ) {
    this.#tracer = tracer;
    this.#followsLoaded = followsLoaded;
    const reader = tracer.read(handler);
    if (!reader) return;
    const site = { callee: handler, reader, held, given: [], conditions: [] };
    this.#consume(this.#run(site), site);
  }

  /** Gives what the method returns. */
  #run(site: UseSite): Held | undefined {
    const { code, isPartial, returned } = site.reader.body;
    if (isPartial) for (const held of site.held.values()) this.#consume(held, site);
    // A Kotlin parameter's default may be worked out from another parameter.
    for (const { value } of site.callee.method.parameters)
      if (value) this.#consume(this.#visit(value, site), site);
    this.#visit(code, site);
    const isSole = returned.filter((each) => !isNull(each)).length === 1;
    if (!isSole) this.#consume(site.held.get("return"), site);
    return isSole ? site.held.get("return") : undefined;
  }

  #consume(held: Held | undefined, site: UseSite): undefined {
    if (typeof held === "string") this.uses.push({ kind: "read", property: held, site });
    else if (held?.kind === "whole") this.uses.push({ kind: "escape", site });
    else if (held?.kind === "new")
      for (const property of held.fields.values()) this.#consume(property, site);
    return undefined;
  }

  #visit(node: Expression, site: UseSite): Held | undefined {
    switch (node.kind) {
      case "name":
        return this.#named(node.name, node.isOwn, site);
      case "call":
        return this.#call(node, site);
      case "assign":
        return this.#assign(node, site);
      case "if":
        return this.#branch(node.condition, node.whenTrue, node.whenFalse, site);
      case "return": {
        const held = this.#visit(node.value, site);
        if (held && site.held.has("return")) this.#consume(held, site);
        else if (held) site.held.set("return", held);
        return undefined;
      }
      default: {
        const isBlock = node.kind === "other" || node.kind === "lambda";
        const parts = subexpressionsOf(node).map((child) =>
          isBlock ? this.#statement(child, site) : this.#visit(child, site),
        );
        const testsNull = node.kind === "binary" && subexpressionsOf(node).some(isNull);
        for (const held of parts)
          if (!testsNull || typeof held === "string") this.#consume(held, site);
        if (node.kind === "binary" && node.operator === "?:" && typeof parts[0] === "object")
          return parts[0];
        if (node.kind !== "new") return undefined;
        this.uses.push({ kind: "call", call: node, site });
        return { kind: "new", type: classOf(node, site), fields: new Map() };
      }
    }
  }

  /** A setter gives its object back only to the next call of a chain. */
  #statement(node: Expression, site: UseSite): Held | undefined {
    const held = this.#visit(node, site);
    return node.kind === "call" && /^(?:set[A-Z]|copyProperties$)/.test(node.name)
      ? undefined
      : held;
  }

  /** The properties that were read since there were this many uses. */
  #readSince(count: number): string[] {
    return this.uses.slice(count).flatMap((use) => (use.kind === "read" ? use.property : []));
  }

  /** Visits a value that goes on to a variable or a call. */
  #pass(from: Expression, site: UseSite, call?: MethodCall): Held | undefined {
    const before = this.uses.length;
    const held = this.#visit(from, site);
    const sources = held ? [] : this.#readSince(before);
    if (sources.length > 0) this.uses.push({ kind: "derive", sources, from, call, site });
    return held;
  }

  #branch(
    condition: Expression,
    whenTrue: Expression,
    whenFalse: Expression,
    site: UseSite,
  ): undefined {
    const [ifTrue = [], ifFalse = []] = [true, false].map((outcome) =>
      presentWhen(condition, outcome).flatMap((each) => this.#peek(each, site)),
    );
    const before = this.uses.length;
    const tested = { ...site, given: [...site.given, ...ifTrue, ...ifFalse] };
    this.#consume(this.#visit(condition, tested), tested);
    const decisive = this.uses
      .slice(before)
      .flatMap((use) =>
        use.kind === "read" && use.site.reader === site.reader ? use.property : [],
      );
    for (const [code, given] of [
      [whenTrue, ifTrue],
      [whenFalse, ifFalse],
    ] as const) {
      const inner = {
        ...site,
        given: [...site.given, ...given],
        conditions: [...site.conditions, ...decisive],
      };
      this.#consume(this.#statement(code, inner), inner);
    }
    return undefined;
  }

  /** The property that an expression is, found without recording any use. */
  #peek(node: Expression, site: UseSite): string[] {
    const before = this.uses.length;
    const held = node.kind === "name" || node.kind === "call" ? this.#visit(node, site) : undefined;
    this.uses.length = before;
    return typeof held === "string" ? [held] : [];
  }

  #named(dotted: string, isOwn: boolean | undefined, site: UseSite): Held | undefined {
    const [head = "", ...rest] = dotted.split(".");
    const isVariable = head === "this" || (!isOwn && site.reader.body.locals.has(head));
    const start = site.held.get(isVariable ? head : "this");
    if (!isVariable && !site.reader.scope.ownField(head)) return undefined;
    return (isVariable ? rest : [head, ...rest]).reduce<Held | undefined>(
      (held, name) =>
        typeof held === "object" ? this.#field(held, name, site) : this.#consume(held, site),
      start,
    );
  }

  #field(carrier: Carrier, name: string, site: UseSite): Held | undefined {
    if (carrier.kind !== "whole")
      return carrier.kind === "loaded" ? partOf(carrier) : carrier.fields.get(name);
    const property = this.#propertyNamed(carrier, name);
    if (!property?.field || property.field.accessors?.isComputed)
      return this.#consume(carrier, site);
    return carrier.fields.get(name) ?? property.name;
  }

  #assign(assignment: Assignment, site: UseSite): undefined {
    const { target, value, declares } = assignment;
    if (target.kind === "name" && declares) {
      const held = this.#pass(value, site);
      if (typeof held === "object") held.type ??= classOf(target, site);
      if (held) site.held.set(target.name, held);
      else site.held.delete(target.name);
      return undefined;
    }
    const isLocal =
      target.kind === "name" && !target.isOwn && site.reader.body.locals.has(target.name);
    if (target.kind === "name" && !isLocal) {
      const [, path = "this", field = ""] = /^(?:(.*)\.)?(.*)$/.exec(target.name)!;
      const holder = this.#named(path, target.isOwn, site);
      if (typeof holder === "object") return this.#set(holder, field, value, site);
    }
    // The variable has a value whichever branch runs, so no guard around it counts.
    const before = this.uses.length;
    const old = this.#visit(target, site);
    if (!isLocal || typeof old === "string") this.#consume(old, site);
    this.#consume(this.#visit(value, site), site);
    const sources = this.#readSince(before);
    this.uses.push(
      isLocal
        ? { kind: "derive", sources, from: value, site: { ...site, given: [] } }
        : { kind: "call", call: assignment, site },
    );
    return undefined;
  }

  #set(carrier: Carrier, field: string, value: Expression | string, site: UseSite): undefined {
    const before = this.uses.length;
    const held = typeof value === "string" ? value : this.#visit(value, site);
    this.#consume(held, site);
    const property = typeof held === "string" ? held : undefined;
    if (property) carrier.fields.set(field, property);
    const keepsOld =
      typeof value !== "string" && this.#isOld(fallbackOf(value), carrier, field, site);
    const sources = this.#readSince(before);
    this.uses.push({ kind: "set", carrier, field, property, sources, keepsOld, site });
    return undefined;
  }

  /** Whether an expression is this field of this stored record, and not of another object. */
  #isOld(node: Expression | undefined, record: Carrier, field: string, site: UseSite): boolean {
    if (record.kind !== "loaded" || (node?.kind !== "name" && node?.kind !== "call")) return false;
    const target = node.kind === "call" ? node.target : { ...node, name: qualifierOf(node.name) };
    if (target && target.kind !== "name") return false;
    const holder = site.held.get(target?.name.split(".")[0] || "this");
    return (
      typeof holder === "object" &&
      holder.fields === record.fields &&
      propertyOf(lastName(node.name)) === field
    );
  }

  /** `handed` is the argument of a method reference. */
  #call(call: MethodCall, site: UseSite, handed?: Held): Held | undefined {
    const { name } = call;
    const [first] = call.args;
    const callees = site.reader.targets.get(call)?.callees ?? [];
    const isStatic = callees.some(({ method }) => method.modifiers.includes("static"));
    const own = isStatic ? undefined : site.held.get("this");
    const receiver = call.target ? this.#visit(call.target, site) : own;

    const runsIfGiven = name === "ifPresent" || (name === "let" && call.isNullSafe);
    if (typeof receiver === "string" && first && runsIfGiven) {
      const inner = { ...site, given: [...site.given, receiver] };
      this.#consume(receiver, inner);
      return this.#consume(this.#apply(first, receiver, inner), inner);
    }
    const hasCode = callees.some(({ method }) => method.body);
    if (typeof receiver === "object") {
      const value = typeof handed === "string" ? handed : call.args.length === 1 && first;
      const isBuilder = receiver.kind === "new" && !receiver.type && !hasCode;
      if (value && (/^set[A-Z]/.test(name) || isBuilder))
        return this.#set(receiver, propertyOf(name), value, site) ?? receiver;
      if (isBuilder && name === "build") return { ...receiver, type: classOf(call, site) };
      if (!hasCode && receiver.kind === "loaded") return this.#callOnLoaded(receiver, call, site);
      if (!hasCode && !first) return this.#field(receiver, propertyOf(name), site);
    }

    const args = handed ? [handed] : call.args.map((each) => this.#pass(each, site, call));
    if (name === "builder" && args.length === 0) return { kind: "new", fields: new Map() };
    if (/^(?:ofNullable|requireNonNull)$/.test(name) && !hasCode) return args[0];
    const self = typeof receiver === "object" && hasCode ? receiver : this.#consume(receiver, site);
    return this.#copy(call, args, site) ?? this.#handOver(call, self, args, site);
  }

  /** Gives a call's arguments to a store, to a library or to methods of the source. */
  #handOver(
    call: MethodCall,
    self: Carrier | undefined,
    args: Arguments,
    site: UseSite,
  ): Held | undefined {
    const { callees = [], store } = site.reader.targets.get(call) ?? {};
    const carriers = [self, ...args].filter((each) => typeof each === "object");
    const [carrier] = carriers;
    if (store && carrier) {
      for (const held of args) if (held !== carrier) this.#consume(held, site);
      this.uses.push({ kind: "store", carrier, store, call, site });
      return carrier.kind === "loaded" ? carrier : this.#loadedBy(call, site);
    }

    const isFollowed =
      carriers.some(({ kind }) => kind === "whole" || this.#followsLoaded) ||
      (args.some((each) => typeof each === "string") && !testsPresence(call));
    if (callees.length === 0 || !isFollowed) {
      const isIgnored =
        IGNORES.test(call.name) && this.#tracer.stepsAt(site.reader, call).length === 0;
      for (const held of args)
        if (!isIgnored || typeof held === "string") this.#consume(held, site);
      this.uses.push({ kind: "call", call, site });
      return this.#loadedBy(call, site);
    }
    const types = args.map((each) => (typeof each === "object" ? each.type : undefined));
    const [result, ...others] = fittingOverloads(callees, call, types).map((callee) =>
      this.#enter(callee, call, self, args, site),
    );
    for (const other of others) if (other !== result) this.#consume(other, site);
    return result ?? this.#loadedBy(call, site);
  }

  /** Runs a lambda or a method reference on a value. */
  #apply(action: Expression, held: Held, site: UseSite): Held | undefined {
    if (action.kind === "call" && action.isReference) return this.#call(action, site, held);
    if (action.kind === "lambda") site.held.set(action.parameter, held);
    return this.#visit(action, site);
  }

  /** A getter gives a part of the record. `orElseThrow`, `map` and the like pass the record on. */
  #callOnLoaded(loaded: Carrier, call: MethodCall, site: UseSite): Held {
    for (const argument of call.args) this.#consume(this.#apply(argument, loaded, site), site);
    this.uses.push({ kind: "call", call, site });
    return /^get[A-Z]/.test(call.name) ? partOf(loaded) : loaded;
  }

  #loadedBy(call: MethodCall, site: UseSite): Carrier | undefined {
    if (!this.#followsLoaded) return undefined;
    const type = classOf(call, site);
    const acts = type ? this.#tracer.stepsAt(site.reader, call).map(({ act }) => act) : [];
    const isRead =
      acts.some((act) => act === "query" || act === "memory-read") && !acts.includes("write");
    return isRead ? { kind: "loaded", type, fields: new Map() } : undefined;
  }

  /** A copy by the names of properties is as good as the object itself. */
  #copy(call: MethodCall, args: Arguments, site: UseSite): Carrier | undefined {
    const { scope, targets } = site.reader;
    const [callee] = targets.get(call)?.callees ?? [];
    const owner = call.target ? scope.valueOf(call.target).type : callee?.owner;
    // MapStruct copies by name unless an annotation says otherwise.
    const isMapped =
      callee &&
      !callee.method.body &&
      this.#tracer.statements.converts(callee) &&
      callee.method.annotations.length === 0 &&
      !callee.self.declaration.methods.some(({ annotations }) =>
        annotations.some(({ name }) => /(?:After|Before)Mapping$/.test(name)),
      );
    const [from = 0, to = 1] = (owner && copyOf(owner, call.name)) ?? (isMapped ? [] : [-1]);
    const [source, target] = [args[from], call.args[to]];
    if (typeof source !== "object" || source.kind !== "whole" || call.args.length > 2)
      return undefined;
    const type = classOf(target ?? call, site);
    if (!type || movesValues(type)) return undefined;
    const copy: Carrier = { kind: "whole", type, fields: new Map(source.fields) };
    if (!target || target.kind === "class") return copy;
    const old = args[to];
    // Only an object that was followed from its start has no other name by which it may be read.
    if (typeof old !== "object") return undefined;
    const skipsNulls =
      isMapped &&
      callee.self.declaration.annotations.some(({ values }) =>
        values.has("nullValuePropertyMappingStrategy"),
      );
    return skipsNulls ? undefined : Object.assign(old, copy);
  }

  #enter(
    callee: Callee,
    call: MethodCall,
    self: Carrier | undefined,
    args: Arguments,
    site: UseSite,
  ): Held | undefined {
    const { parameters, receiver } = callee.method;
    const held = new Map<string, Held>(self ? [["this", self]] : []);
    const unbound = new Set(args);
    for (const [index, { name, type }] of parameters.entries()) {
      const value = args[argumentFor(call, name, index)];
      const isVariadic = type.name === "[]" && index === parameters.length - 1;
      if (!value || (isVariadic && typeof value === "object")) continue;
      held.set(name, value);
      unbound.delete(value);
    }
    for (const value of unbound) this.#consume(value, site);
    const reader = this.#tracer.read(callee);
    let isRecursive = false;
    for (let outer: UseSite | undefined = site; outer; outer = outer.caller)
      isRecursive ||= outer.callee === callee;
    if (reader && !isRecursive && !(receiver && self) && this.#methods++ < MAX_METHODS)
      return this.#run({ ...site, callee, reader, caller: site, held });

    const statements = this.#tracer.statements.of(callee);
    const [carrier] = args.filter((each) => typeof each === "object");
    if (!reader && statements.length === 0 && carrier) {
      const store = { name: callee.self.name, isStore: true, bases: libraryParents(callee.self) };
      this.uses.push({ kind: "store", carrier, store, call, site });
      held.forEach((value) => value === carrier || this.#consume(value, site));
    } else if (reader || statements.length === 0 || statements.some(({ isPartial }) => isPartial)) {
      for (const value of held.values()) this.#consume(value, site);
      this.uses.push({ kind: "call", call, site });
    } else for (const statement of statements) this.#bind(statement, callee, held, site);
    return undefined;
  }

  #bind(statement: Statement, callee: Callee, held: Map<string, Held>, site: UseSite): void {
    const bindings = this.#tracer.statements.bindingsOf(callee);
    const readBy = (code: string): string[] => {
      const before = this.uses.length;
      for (const { parameter, names, isSole } of bindings) {
        const value = held.get(parameter);
        if (!names) this.#consume(value, site);
        for (const { head, next, isTested } of names && value ? pathsIn(code) : []) {
          const isNamed = (name = ""): boolean => names?.includes(name) === true;
          if (typeof value !== "object") {
            if (isSole || isNamed(head) || isNamed(next) || /^\d$/.test(code))
              this.#consume(value, site);
          } else if (isSole && this.#has(value, head)) this.#readMember(value, head, site);
          else if (isNamed(head) && next) this.#readMember(value, next, site);
          else if (isNamed(head) && !isTested) this.#consume(value, site);
        }
      }
      const found = this.uses.splice(before);
      this.uses.push(...found.filter(({ kind }) => kind === "escape"));
      return found.flatMap((use) => (use.kind === "read" ? use.property : []));
    };
    const reads = statement.pieces.flatMap(expressionsIn).flatMap(readBy);
    const subject = `${callee.self.name}.${callee.method.name}`;
    this.uses.push({ kind: "statement", subject, statement, reads, readBy, site });
  }

  #methodsFor({ type }: Carrier, name: string): Callee[] {
    const names = [name, `get${capitalise(name)}`, `is${capitalise(name)}`];
    return names.flatMap((each) => (type ? overloadsOf(type, methodCall(each)) : []));
  }

  #has(carrier: Carrier, name: string): boolean {
    const isProperty = carrier.fields.has(name) || this.#propertyNamed(carrier, propertyOf(name));
    return !!isProperty || this.#methodsFor(carrier, name).length > 0;
  }

  /** By the name of its field or of its accessors, in any case. */
  #propertyNamed({ type }: Carrier, name: string): BeanProperty | undefined {
    const all = type ? propertiesOf(type) : [];
    const wanted = name.toLowerCase();
    return all.find(
      ({ field, stem }) => field?.name.toLowerCase() === wanted || stem?.toLowerCase() === wanted,
    );
  }

  /** MyBatis reads a property through its getter, which may be worked out from other fields. */
  #readMember(carrier: Carrier, name: string, site: UseSite): void {
    const call = methodCall(name);
    const getters = carrier.kind === "whole" ? this.#methodsFor(carrier, name) : [];
    for (const getter of getters) this.#consume(this.#enter(getter, call, carrier, [], site), site);
    if (getters.length > 0) return;
    if (carrier.kind !== "whole") this.#consume(carrier.fields.get(name), site);
    else this.#consume(this.#field(carrier, propertyOf(name), site), site);
  }
}

function classOf(node: Expression, { reader }: UseSite): DeclaredType | undefined {
  return classesIn(reader.scope.valueOf(node))[0];
}

function partOf({ kind, fields }: Carrier): Carrier {
  return { kind, fields };
}

/** Whether a setter of the class puts its value into another field, so that a copy by names is no plain copy. */
function movesValues({ declaration }: DeclaredType): boolean {
  return ancestryOf(declaration).some((owner) =>
    owner.methods.some(
      (each) =>
        /^set[A-Z]/.test(each.name) && setsOthers(parsedBody(owner, each), propertyOf(each.name)),
    ),
  );
}
