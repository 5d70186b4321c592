import { annotationsOf, named } from "../model/annotations.js";
import { descendantsOf, propertyOf } from "../model/body.js";
import { classpathOf, lastName, parsedBody, qualifierOf } from "../model/classpath.js";
import { evaluate, findField } from "../model/constants.js";
import { type DeclaredType, hierarchy, isDeclared, rawType, returnTypeOf } from "../model/types.js";
import {
  type Assignment,
  type Creation,
  type Expression,
  type MethodBody,
  type MethodCall,
  typeNamed,
} from "../syntax.js";
import {
  argumentFor,
  builds,
  type Callee,
  calleeOf,
  extensionsFor,
  hasEntities,
  implementationsOf,
  isBean,
  isManaged,
  libraryParents,
  makersOf,
  overloadsOf,
} from "./dispatch.js";
import * as library from "./library.js";
import type { Statements } from "./statements.js";
import { classesIn, type Collaborator, drawnFrom, Scope, type TracedValue } from "./values.js";

export interface TraceStep {
  act: library.LibraryAct;
  /** The call or field, as in `ClaimMapper.insert`. */
  subject: string;
  /** The code that does it. */
  at?: Expression;
  /** The classes of the objects that it reads or changes. Absent where they are not known. */
  classes?: string[];
}

/** A call, or a field with the code that assigns to it. */
type Member = MethodCall | { name: string; at?: Expression };

/** What a call runs: methods of the source, or a library's method on a store. */
interface CallTarget {
  callees: Callee[];
  store?: Collaborator;
}

/** A query may keep a long list of ids in such a table, and filling it changes no record. */
const TEMPORARY_TABLE = /\bcreate temp(?:orary)? table\b/i;

/** Making an object of these classes opens a file, a process or a connection. */
const OPENS_OUTSIDE = /^(?:FileOutputStream|FileWriter|RandomAccessFile|ProcessBuilder|\w*Socket)$/;
/** Calls that take one item out of a container. */
const GIVES_ITEM =
  /^(?:get(?:OrDefault|First|Last|Value)?|orElse\w*|next|getObject|getBean|currentProxy)$/;

/** Finds what one method does itself, and which methods of the source it calls. */
export class MethodReader {
  readonly steps: TraceStep[] = [];
  readonly callees = new Set<Callee>();
  readonly targets = new Map<Expression, CallTarget>();
  /** What it changes without knowing whose it is: its parameters, and what other methods gave it. */
  readonly changed: TracedValue[] = [];
  /** What it hands to methods of the source, which may change it. */
  readonly handed: { callee: Callee; index: number; value: TracedValue }[] = [];
  readonly body: MethodBody;
  readonly scope: Scope;
  readonly callee: Callee;
  readonly #statements: Statements;
  readonly #results = new Map<MethodCall, TracedValue>();
  /** Kotlin seldom states a local's type, and has calls with no visible receiver. Less may be assumed of it. */
  readonly #isKotlin: boolean;

  constructor(callee: Callee, body: MethodBody, statements: Statements) {
    this.body = body;
    this.scope = new Scope(callee, body, (call) => this.#resultOf(call));
    this.callee = callee;
    this.#statements = statements;
    this.#isKotlin = callee.owner.declaration.unit.file.language === "Kotlin";

    if (body.isPartial) this.#note("unknown", callee.self.name, { name: callee.method.name });
    for (const call of body.everyCall) this.#resultOf(call);
    for (const assignment of body.assignments) this.#assign(assignment);
    for (const creation of body.created) this.#create(creation);
    // In Kotlin, naming a property may run its getter.
    for (const node of this.#isKotlin ? descendantsOf(body.code) : [])
      if (node.kind === "name") this.scope.valueOf(node);
    for (const getter of this.scope.getters) this.callees.add(getter);
  }

  #note(
    act: library.LibraryAct | undefined,
    owner: string,
    member: Member,
    on: TracedValue = {},
  ): void {
    const at = "kind" in member ? member : member.at;
    const classes = on.type && classesIn(on).map(({ name }) => name);
    if (act) this.steps.push({ act, subject: `${owner}.${member.name}`, at, classes });
  }

  #create(creation: Creation): void {
    const type = this.scope.resolve(creation.type);
    const member = { name: "new" };
    if (!isDeclared(type)) {
      if (OPENS_OUTSIDE.test(type.name)) this.#note("unknown", type.name, member);
      if (library.isReflective(type.name)) this.#entrust(creation.args, type.name, member);
      return;
    }
    const owners = hierarchy(type).filter(isDeclared);
    // A task that is handed to a thread runs although nothing here calls it.
    const callees = owners.flatMap((owner) =>
      [
        ...owner.declaration.constructors,
        ...makersOf(owner.declaration),
        ...owner.declaration.methods.filter(({ name }) =>
          /^(?:run|call|accept|apply|doIn\w+)$/.test(name),
        ),
      ]
        .filter(({ body, result }) => body || result)
        .map((method) => calleeOf(type, owner, method)),
    );
    for (const callee of callees) {
      this.callees.add(callee);
      if (!builds(callee) || callee.method.parameters.length !== creation.args.length) continue;
      for (const [index, argument] of creation.args.entries())
        this.handed.push({ callee, index, value: this.scope.valueOf(argument) });
    }
    this.targets.set(creation, { callees });
  }

  #assign(assignment: Assignment): void {
    const { target, declares, isCompound } = assignment;
    const { self, owner, method } = this.callee;
    if (declares) return;
    if (target.kind === "call" && target.target)
      return this.#change(this.scope.valueOf(target.target), { name: target.name, at: assignment });
    if (target.kind !== "name") return this.#note("unknown", self.name, { name: method.name });

    const member = { name: lastName(target.name), at: assignment };
    const field = findField(target.name, owner.declaration)?.field;
    if (!target.isOwn && this.body.locals.has(target.name)) {
      // Kotlin's `+=` adds to a collection in place.
      const value = this.scope.valueOf(target);
      if (isCompound && this.#isKotlin && (value.entity ?? value.memory))
        this.#change(value, member);
    } else if (field?.modifiers.includes("static")) {
      // Setting a static field once is how a singleton is made on first use.
      if (isCompound) this.#note("write", self.name, member);
      else if (isBean(self.declaration)) this.#note("unknown", self.name, member);
    } else if (target.name.includes(".")) {
      const holder = { ...target, name: qualifierOf(target.name) };
      this.#change(this.scope.valueOf(holder), member);
    } else if (!field) {
      // In Kotlin, a property of the receiver of `apply` or of an extension.
      if (this.#isKotlin) this.#change({}, member);
    } else if (builds(this.callee)) return;
    else this.#change(this.scope.ofType(self), member);
  }

  #change(value: TracedValue, member: Member): void {
    const { type, entity, memory, isNew } = value;
    if (isNew || (entity && this.#isTransient(value, member))) return;
    const managed = type
      ? undefined
      : classesIn(value).find(({ declaration }) => isManaged(declaration));
    const bean = type?.declaration && isBean(type.declaration) ? type.name : undefined;
    if (entity ?? managed) return this.#note("entity-change", entity ?? managed!.name, member);
    if (memory ?? bean) return this.#note("write", memory ?? bean!, member);
    this.changed.push(value);
    const mayBeEntity =
      !type &&
      value.parameter === undefined &&
      (this.#isKotlin || hasEntities(classpathOf(this.callee.self.declaration)));
    if (mayBeEntity) this.#note("unknown", "an object", member);
    else if (!type || type.declaration)
      this.#note("object-change", type?.name ?? "an object", member, value);
  }

  /** JPA stores no such field, so services fill it for display. */
  #isTransient({ type }: TracedValue, { name }: Member): boolean {
    const found = type?.declaration && findField(propertyOf(name), type.declaration);
    return !!found?.field.annotations.some((each) => lastName(each.name) === "Transient");
  }

  /** Code that is not here may change what it is given. */
  #entrust(args: Expression[], owner: string, member: Member): void {
    for (const value of args.map((each) => this.scope.valueOf(each))) {
      if (value.isNew) continue;
      if (value.entity ?? value.memory) this.#note("unknown", owner, member);
      else this.changed.push(value);
    }
  }

  #resultOf(call: MethodCall): TracedValue {
    if (!this.#results.has(call)) {
      // A local's value may be given by a call on that local.
      this.#results.set(call, {});
      this.#results.set(call, this.#shared(call, this.#call(call)));
    }
    return this.#results.get(call)!;
  }

  /** After `view.setTags(entity.getTags())` or a copy of properties, the view's collection is the entity's. */
  #shared({ name, target }: MethodCall, result: TracedValue): TracedValue {
    const isCollection = result.type && library.COLLECTION.test(result.type.name);
    if (!isCollection || target?.kind !== "name" || !name.startsWith("get")) return result;
    const isView = (node?: Expression): boolean =>
      node?.kind === "name" && node.name === target.name;
    const fills = (call: MethodCall): boolean =>
      call.name === "copyProperties"
        ? isView(call.args[1])
        : call.name === `s${name.slice(1)}` && isView(call.target);
    const given = this.body.everyCall.filter(fills).flatMap(({ args }) => args.slice(0, 1));
    const entity = given.map((each) => this.scope.valueOf(each).entity).find(Boolean);
    return { ...result, entity: result.entity ?? entity };
  }

  #call(call: MethodCall): TracedValue {
    const { self, owner } = this.callee;
    const { target } = call;
    const extensions = this.#isKotlin ? extensionsFor(self, call) : [];
    if (extensions.length > 0) {
      // A member of the receiver outranks an extension of the same name, so both count.
      const receiver = target ? this.scope.valueOf(target) : { type: self };
      const value = this.#follow(extensions, call, receiver)!;
      if (receiver.resource) return this.#callResource(receiver, call);
      const { type } = receiver;
      const members = type && isDeclared(type) ? implementationsOf(type, call) : [];
      return this.#follow(members, call, receiver) ?? value;
    }
    if (!target) return this.#callOwn(call);
    if (target.kind === "name" && target.name === "super") {
      const parent = hierarchy(owner)[1];
      const callees = parent && isDeclared(parent) ? overloadsOf(self, call, parent) : [];
      return (
        this.#follow(callees, call) ?? this.#callUndeclared(this.scope.ofType(self), self, call)
      );
    }
    return this.#callOn(this.scope.valueOf(target), call);
  }

  #callOn(receiver: TracedValue, call: MethodCall): TracedValue {
    const { type } = receiver;
    if (this.#isKotlin && library.isScopeFunction(call.name)) {
      this.#lend(receiver, call);
      return /^(?:also|apply|take\w+)$/.test(call.name) ? receiver : this.#drawn(receiver, call);
    }
    if (type && isDeclared(type)) return this.#callDeclared(receiver, type, call);
    const isAccessor = /^(?:get|is|set)[A-Z]/.test(call.name);
    const candidates = (type || receiver.resource ? [] : classesIn(receiver)).filter(
      (each) =>
        overloadsOf(each, call).length > 0 ||
        (isAccessor && this.scope.field({ type: each }, propertyOf(call.name))) ||
        (!receiver.isPlain &&
          libraryParents(each).some(library.isStoreParent) &&
          library.actOfName(call.name) !== "unknown"),
    );
    const before = this.steps.length;
    const results = candidates.map((each) =>
      this.#callDeclared({ ...receiver, ...this.scope.ofType(each) }, each, call),
    );
    // Where it may be of several classes, it is not known to be the entity.
    for (const step of results.length > 1 ? this.steps.slice(before) : [])
      if (step.act === "entity-change") step.act = "unknown";
    if (results.length === 0) return this.#callLibrary(receiver, call);
    return results.length === 1
      ? results[0]!
      : { ...drawnFrom(results), entity: results.find(({ entity }) => entity)?.entity };
  }

  #callDeclared(receiver: TracedValue, type: DeclaredType, call: MethodCall): TracedValue {
    if (call.name === "new") return this.#createByReference(type, call);
    const callees = implementationsOf(type, call);
    if (/^set[A-Z]/.test(call.name) && !(receiver.isClass && !call.isReference)) {
      const isPlainSetter = callees.every(
        ({ owner, method }) => parsedBody(owner.declaration, method)?.everyCall.length === 0,
      );
      if (isPlainSetter || receiver.entity) this.#change(receiver, call);
      if (isPlainSetter && callees.length > 0) return receiver;
    }
    return (
      this.#copy(receiver, call) ??
      this.#follow(callees, call, receiver) ??
      this.#callUndeclared(receiver, type, call)
    );
  }

  #createByReference(type: DeclaredType, { line }: MethodCall): TracedValue {
    this.#create({ kind: "new", type: typeNamed(type.qualifiedName, line), args: [] });
    return { type, isNew: true };
  }

  /** Copying properties changes its target, unless the target is a class of which an object is made. */
  #copy({ type }: TracedValue, call: MethodCall): TracedValue | undefined {
    const places = type && library.copyOf(type, call.name);
    const target = places && call.args[places[1]];
    if (!target) return undefined;
    if (target.kind === "class") return { ...drawnFrom([this.scope.valueOf(target)]), isNew: true };
    const value = this.scope.valueOf(target);
    if (value.type?.name !== "Class") this.#change(value, call);
    return {};
  }

  /** Inside the lambda, calls on a store no longer show what they are made on. */
  #lend({ type, resource, memory, entity }: TracedValue, call: MethodCall): void {
    const isStore =
      type?.declaration && (type.declaration.kind === "interface" || isBean(type.declaration));
    const hidesReceiver = /^(?:apply|run|with)$/.test(call.name);
    const subject =
      resource?.name ?? memory ?? (isStore ? type.name : hidesReceiver ? entity : undefined);
    if (subject) this.#note("unknown", subject, call);
  }

  #callOwn(call: MethodCall): TracedValue {
    const { self, owner } = this.callee;
    const own = overloadsOf(self, call).length > 0 ? implementationsOf(self, call) : [];
    const result = this.#follow(own, call, this.scope.ofType(self));
    if (result) return result;
    const imports = this.scope.importsOf(call.name).map((name) => this.scope.classNamed(name));
    const { outer } = owner.declaration;
    for (const holder of [...(outer ? [{ type: rawType(outer) }] : []), ...imports]) {
      const { type } = holder;
      if (type && isDeclared(type) && overloadsOf(type, call).length > 0)
        return this.#callDeclared(holder, type, call);
    }
    if (this.#isKotlin) return this.#callUnseen(call);
    const mapper = this.scope.inherited(call.name);
    if (mapper.type) return mapper;
    const isInherited =
      libraryParents(self).some(library.isStoreParent) &&
      library.actOfName(call.name) !== "unknown";
    const fromJars = isInherited ? [] : imports.filter(({ type }) => !type?.declaration);
    const [imported] = fromJars.map((each) => this.#callLibrary(each, call));
    return imported ?? this.#callUndeclared(this.scope.ofType(self), self, call);
  }

  /** A Kotlin call that is no method of the source: on a value, a lambda's receiver, or the standard library. */
  #callUnseen(call: MethodCall): TracedValue {
    const { self } = this.callee;
    const { name, args } = call;
    const isValue = this.body.locals.has(name) || this.scope.ownField(name);
    const { type } = isValue ? this.scope.valueOf({ kind: "name", name }) : {};
    const invoked =
      type && isDeclared(type) && implementationsOf(type, { ...call, name: "invoke" });
    if (invoked && invoked.length > 0) return this.#follow(invoked, call)!;
    if (name === "with" && args[0]) this.#lend(this.scope.valueOf(args[0]), call);
    if (!isValue && library.KOTLIN_FUNCTION.test(name))
      return { ...this.#drawn({}, call), isPlain: true };
    if (libraryParents(self).some(library.isStoreParent))
      return this.#callUndeclared({ type: self }, self, call);
    this.#note(
      isValue ? "unknown" : (library.actOnValue(name, "untyped") ?? this.#doubt(name)),
      self.name,
      call,
    );
    return {};
  }

  /** For a call on a value whose type is not known, and which may be any class of the source. */
  #doubt(name: string): library.LibraryAct | undefined {
    const isUsual =
      !this.#isKotlin &&
      /^(?:set[A-Z]\w*|[a-z]+(?:All)?|forEach|flatMap|orElse\w*|ifPresent)$/.test(name);
    return !isUsual &&
      !library.onlyLooks(name) &&
      classpathOf(this.callee.self.declaration).declaresMethod(name)
      ? "unknown"
      : undefined;
  }

  /** Gives what the methods return, or undefined when there are none. */
  #follow(
    callees: Callee[],
    call: MethodCall,
    receiver: TracedValue = {},
  ): TracedValue | undefined {
    const [first] = callees;
    if (!first) return undefined;
    this.targets.set(call, { callees: [...(this.targets.get(call)?.callees ?? []), ...callees] });
    const values = call.args.map((each) => this.scope.valueOf(each));
    for (const callee of callees) {
      const { self, owner, method } = callee;
      if (method.body) this.callees.add(callee);
      else this.#note(this.#statements.actOf(callee), self.name, call);
      method.parameters.forEach((parameter, index) => {
        const value = values[argumentFor(call, parameter.name, index)];
        if (!value || value.isNew) return;
        if (named(annotationsOf(parameter, owner.declaration), "MappingTarget"))
          this.#change(value, call);
        else this.handed.push({ callee, index, value });
      });
    }
    const type = returnTypeOf(first.method, first.owner);
    const result =
      type.name === "Object" ? drawnFrom([receiver, ...values]) : this.scope.ofType(type);
    const isGetter = call.args.length === 0 && !receiver.isClass;
    const isNew = this.#statements.converts(first) && !first.method.body;
    return {
      ...(isGetter ? this.scope.partOf(receiver, result) : result),
      givenBy: callees,
      isNew,
    };
  }

  /** A method that a class of the source gets from a jar, or from Lombok. */
  #callUndeclared(receiver: TracedValue, type: DeclaredType, call: MethodCall): TracedValue {
    const field = this.scope.field({ ...receiver, type }, propertyOf(call.name));
    if (field) {
      if (call.args.length === 0) return field;
      if (!call.name.startsWith("set")) this.#change(receiver, call);
      return receiver;
    }
    if (/^(?:toB|b)uilder$/.test(call.name)) return { mayBe: [type], isPlain: true, isNew: true };
    const parents = libraryParents(type);
    const bases = parents.filter(
      (each) => library.isStoreParent(each) || library.isResource(each.name),
    );
    if (bases.length > 0) {
      const isStore = bases.some((each) => library.isStoreParent(each) || library.isStore(each));
      const rows = drawnFrom(bases.map((base) => ({ type: base })));
      return this.#callResource({ ...rows, resource: { name: type.name, isStore, bases } }, call);
    }
    const [parent] = parents.filter(
      ({ name }) => !/^(?:Serializable|Comparable|Cloneable)$/.test(name),
    );
    return this.#callLibrary({ ...receiver, type: parent, mayBe: [type], isPlain: true }, call);
  }

  #callLibrary(receiver: TracedValue, call: MethodCall): TracedValue {
    if (receiver.resource) return this.#callResource(receiver, call);
    const copied = this.#copy(receiver, call);
    if (copied) return copied;
    const { type, memory, isPlain, isClass, isNew } = receiver;
    const { name } = call;
    const owner = type?.name ?? "an object";
    const isKnown = type ? library.isKnownLibrary(type) : isPlain;
    if (memory && type) this.#note(library.actOnCollection(name), memory, call, receiver);
    else if (!type && this.#isKotlin && library.KOTLIN_FUNCTION.test(name))
      this.#note(this.#doubt(name), owner, call);
    else {
      const foreign = isClass && !call.isReference ? "foreign-class" : "foreign";
      const kind = isKnown ? "known" : type ? foreign : "untyped";
      const doubt = kind === "untyped" || (!type && this.#isKotlin) ? this.#doubt(name) : undefined;
      this.#note(library.actOnValue(name, kind, type?.name) ?? doubt, owner, call);
      const canChange = type ? !isClass && library.isMutable(type) : !isPlain;
      if (canChange && library.actOnCollection(name) !== "memory-read")
        this.#change(receiver, call);
    }
    if (
      (isClass || library.isReflective(owner) || /^(?:copy|fill|populate)/.test(name)) &&
      !library.LEAVES_ARGUMENTS.test(name)
    )
      this.#entrust(call.args, owner, call);

    const drawn = this.#drawn(receiver, call);
    if (GIVES_ITEM.test(name)) {
      const item = type?.args.at(-1);
      return this.scope.partOf(
        receiver,
        item && item.name !== "Object" ? this.scope.ofType(item) : drawn,
      );
    }
    // A view of a collection changes the collection.
    if (/^(?:(?:listI|i)terator|subList|keySet|values|entrySet)$/.test(name) && type) {
      const args = name === "entrySet" ? [{ ...type, name: "Entry" }] : type.args;
      return { ...receiver, ...drawn, type: { ...type, name: "Collection", args }, isClass: false };
    }
    if (library.prepares(name) && library.isResource(name))
      return this.scope.classNamed(name.slice(3));
    return { ...drawn, isPlain: isKnown, isNew: isNew && !type };
  }

  /** What the result of a call that is not followed may be, or may hold. */
  #drawn(receiver: TracedValue, { name, args }: MethodCall): TracedValue {
    const isMapped = /^(?:map|flatMap|mapNotNull|let)$/.test(name);
    return drawnFrom([isMapped ? {} : receiver, ...args.map((each) => this.scope.valueOf(each))]);
  }

  #callResource(receiver: TracedValue, call: MethodCall): TracedValue {
    const resource = receiver.resource!;
    const { name } = call;
    const drawn = this.#drawn(receiver, call);
    if (library.bindsQuery(resource.name, name)) return { ...drawn, resource };
    const byName = library.prepares(name) ? undefined : library.actOnStore(resource.name, name);
    if (!resource.isStore) {
      this.#note(byName === "write" ? "write" : "remote", resource.name, call);
      return byName ? drawn : { resource };
    }
    this.targets.set(call, { callees: [], store: resource });
    const sql = call.args
      .filter(({ kind }) => kind !== "lambda")
      .map((each) => this.#statements.actOfText(this.#textOf(each)))
      .find((act) => act !== "unknown");
    if (byName === "write" && TEMPORARY_TABLE.test(this.callee.owner.declaration.unit.file.text)) {
      this.#note("unknown", resource.name, call);
      return drawn;
    }
    const act = byName === "write" || byName === "cache-put" ? byName : (sql ?? byName);
    if (!sql && library.mayRunAnything(resource.name, name))
      this.#note("unknown", resource.name, call);
    // In a chain, a step with a neutral name only builds the statement that a later step runs.
    if (act === undefined || (act === "unknown" && !this.body.calls.includes(call)))
      return { ...drawn, resource };
    this.#note(act, resource.name, call);
    return sql && byName !== "query" ? { ...drawn, resource } : { ...drawn, isPlain: true };
  }

  /** The constant text in an argument, and in all that is assigned to the locals that it names. */
  #textOf(argument: Expression, depth = 2): string {
    const texts = descendantsOf(argument).map((node) => {
      if (node.kind !== "literal" && node.kind !== "name") return "";
      if (node.kind === "literal" || !this.body.locals.has(node.name))
        return evaluate(node, this.callee.owner.declaration) ?? "";
      const given = this.body.assignments.filter(
        ({ target }) => depth > 0 && target.kind === "name" && target.name === node.name,
      );
      return given.map(({ value }) => this.#textOf(value, depth - 1)).join(" ");
    });
    return texts.join("");
  }
}
