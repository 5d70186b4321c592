import { inheritedAnnotations, named } from "../model/annotations.js";
import { lastName } from "../model/classpath.js";
import { evaluate, findField } from "../model/constants.js";
import { returnTypeOf } from "../model/inference.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
} from "../model/types.js";
import type { Body, Call, Expression, TypeName } from "../syntax.js";
import type { Callee, Dispatch } from "./dispatch.js";
import * as library from "./library.js";
import type { Statements } from "./statements.js";
import type { Act, Step } from "./step.js";

/** What is known of an expression's value. All of it may be unknown. */
interface Value {
  type?: JavaType;
  /** The database, cache or service that calls on it reach. */
  resource?: string;
  /** The field of a bean that keeps this collection. */
  memory?: string;
  /** It came from a library that is known to keep its work inside the process. */
  isPlain?: boolean;
  /** It was made here with `new`, so changing it changes no record. */
  isNew?: boolean;
}

export interface Doings {
  steps: Step[];
  callees: Set<Callee>;
}

/** Finds what one method does itself, and which methods of the source it calls. */
export class MethodReader {
  readonly #doings: Doings = { steps: [], callees: new Set() };
  readonly #callee: Callee;
  readonly #body: Body;
  readonly #dispatch: Dispatch;
  readonly #statements: Statements;
  readonly #locals = new Map<string, Value>();

  constructor(callee: Callee, body: Body, dispatch: Dispatch, statements: Statements) {
    this.#callee = callee;
    this.#body = body;
    this.#dispatch = dispatch;
    this.#statements = statements;
  }

  /** Kotlin seldom states a local's type, and has calls with no visible receiver. Less may be assumed of it. */
  get #isKotlin(): boolean {
    return this.#callee.owner.declaration.unit.file.language === "Kotlin";
  }

  read(): Doings {
    if (this.#body.isPartial) this.#note("unknown", this.#callee.self.name, this.#body.name);
    for (const call of this.#body.calls) this.#call(call, true);
    for (const name of this.#body.assigned) this.#assign(name);
    for (const written of this.#body.created) this.#create(this.#resolve(written));
    return this.#doings;
  }

  #note(act: Act | undefined, owner: string, member: string): void {
    if (act) this.#doings.steps.push({ act, subject: `${owner}.${member}` });
  }

  #resolve(written: TypeName): JavaType {
    const { owner, method } = this.#callee;
    return resolveType(written, owner, this.#dispatch.classpath, method);
  }

  #named(name: string): JavaType {
    return this.#resolve({ name, args: [], annotations: [], line: 0 });
  }

  /** A task that is handed to a thread runs although nothing here calls it. */
  #create(type: JavaType): void {
    if (/^(?:FileOutputStream|FileWriter|ProcessBuilder)$/.test(type.name)) {
      this.#note("unknown", type.name, "new");
    }
    if (!isDeclared(type)) return;
    for (const method of type.declaration.methods) {
      if (/^(?:run|call)$/.test(method.name)) {
        this.#doings.callees.add(this.#dispatch.callee(type, type, method));
      }
    }
  }

  #assign(target: string): void {
    const { self, owner, method } = this.#callee;
    const [head = "", member] = target.replace(/^this\./, "").split(/[.[]/);
    if (!target.startsWith("this.") && this.#body.locals.has(head)) {
      if (member && target.includes(".")) this.#change(this.#local(head), member);
    } else if (this.#isKotlin && !this.#ownField(head)) {
      // A property of what a call gave, or of the receiver of `apply` or of an extension.
      this.#change({}, lastName(target));
    } else if (method.modifiers.includes("static")) return;
    else if (this.#dispatch.isBean(self.declaration)) {
      if (findField(head, owner.declaration, this.#dispatch.classpath))
        this.#note("write", self.name, head);
    } else this.#change({ type: self }, head);
  }

  #change({ type, isNew }: Value, member: string): void {
    if (isNew) return;
    const annotations =
      type?.declaration && inheritedAnnotations(type.declaration, this.#dispatch.classpath);
    const isEntity = annotations ? named(annotations, "Entity") : this.#isKotlin && !type;
    this.#note(isEntity ? "entity-change" : "object-change", type?.name ?? "an object", member);
  }

  #valueOf(expression: Expression): Value {
    if (expression.kind === "call") return this.#call(expression, false);
    if (expression.kind === "new")
      return { ...ofType(this.#resolve(expression.type)), isNew: true };
    if (expression.kind === "other") return {};
    if (expression.kind !== "name") return { isPlain: true };
    const [head = "", ...rest] = expression.name.split(".");
    const start = this.#body.locals.has(head) ? this.#local(head) : this.#ownField(head);
    if (start) return rest.reduce((value, name) => this.#field(value.type, name) ?? {}, start);
    const constant = findField(
      expression.name,
      this.#callee.owner.declaration,
      this.#dispatch.classpath,
    );
    if (constant) return this.#field(rawType(constant.owner), constant.field.name) ?? {};
    // The longest run that ends in a class's name: `java.time.Instant`, or `Status` of `Status.OPEN`.
    const className = /^(?:[a-z]\w*\.)*[A-Z]\w*(?:\.[A-Z][a-z]\w*)*/.exec(expression.name)?.[0];
    return className ? ofType(this.#named(className)) : this.#inherited(head);
  }

  #local(name: string): Value {
    const known = this.#locals.get(name);
    if (known) return known;
    // An initialiser may name its own variable.
    this.#locals.set(name, {});
    const { type, value } = this.#body.locals.get(name)!;
    const given = this.#valueOf(value);
    const declared = /^va[rl]$/.test(type.name) ? {} : ofType(this.#resolve(type));
    const local = { ...given, ...declared };
    this.#locals.set(name, local);
    return local;
  }

  #ownField(name: string): Value | undefined {
    const { self, owner } = this.#callee;
    let value = this.#field(owner, name, this.#dispatch.isBean(self.declaration));
    for (let outer = owner.declaration.outer; outer; outer = outer.outer) {
      value ??= this.#field(rawType(outer), name, this.#dispatch.isBean(outer));
    }
    return value;
  }

  #field(holder: JavaType | undefined, name: string, inBean = false): Value | undefined {
    const { classpath } = this.#dispatch;
    for (const owner of holder ? hierarchy(holder, classpath).filter(isDeclared) : []) {
      const field = owner.declaration.fields.find((each) => each.name === name);
      if (!field) continue;
      const type = resolveType(field.type, owner, classpath);
      if (!inBean || type.declaration || library.onlyComputes(type.name)) return ofType(type);
      if (library.isCollection(type.name)) return { type, memory: `${owner.name}.${name}` };
      const isInjected = !field.value && !field.modifiers.includes("static");
      return isInjected && !/^(?:java\.|\w+$)/.test(type.qualifiedName)
        ? { type, resource: type.name }
        : ofType(type);
    }
    return undefined;
  }

  /** A name that the source does not declare: a lambda's parameter, or a field from a jar. */
  #inherited(name: string): Value {
    if (/^(?:log|logger)$/.test(name)) return { isPlain: true };
    // MyBatis-Plus gives a service its mapper, whose class is the first type argument.
    const base = this.#libraryParents(this.#callee.self).find(
      (type) => type.name === "ServiceImpl",
    );
    return /^(?:baseMapper|mapper|getBaseMapper|getMapper)$/.test(name) && base?.args[0]
      ? ofType(base.args[0])
      : {};
  }

  #libraryParents(type: JavaType): JavaType[] {
    return hierarchy(type, this.#dispatch.classpath).filter((each) => !each.declaration);
  }

  #call(call: Call, endsChain: boolean): Value {
    const { self, owner } = this.#callee;
    const { target } = call;
    const extensions = this.#isKotlin ? this.#dispatch.extensions(self, call) : [];
    if (extensions.length > 0) return this.#callExtension(extensions, call, endsChain);
    if (!target) return this.#callOwn(call, endsChain);
    if (target.kind === "name" && target.name === "super") {
      const parent = hierarchy(owner, this.#dispatch.classpath)[1];
      const callees =
        parent && isDeclared(parent) ? this.#dispatch.declared(self, call, parent) : [];
      return this.#follow(callees) ?? this.#callUndeclared({ type: self }, self, call, endsChain);
    }
    return this.#callOn(this.#valueOf(target), call, endsChain);
  }

  /** A member of the receiver outranks an extension of the same name, so both count. */
  #callExtension(extensions: Callee[], call: Call, endsChain: boolean): Value {
    const receiver = call.target ? this.#valueOf(call.target) : { type: this.#callee.self };
    const { type, resource } = receiver;
    const value = this.#follow(extensions) ?? {};
    if (resource) return this.#callResource(resource, call, endsChain);
    return (
      (type && isDeclared(type) && this.#follow(this.#dispatch.implemented(type, call))) || value
    );
  }

  #callOn(receiver: Value, call: Call, endsChain: boolean): Value {
    const { type } = receiver;
    if (this.#isKotlin && library.isScopeFunction(call.name)) {
      this.#lend(receiver, call.name);
      return /^(?:also|apply|take\w+)$/.test(call.name) ? receiver : {};
    }
    if (!type || !isDeclared(type)) return this.#callLibrary(receiver, call, endsChain);
    if (/^set[A-Z]/.test(call.name)) {
      if (!this.#dispatch.isBean(type.declaration)) this.#change(receiver, call.name);
    }
    const callees = this.#dispatch.implemented(type, call);
    return this.#follow(callees) ?? this.#callUndeclared(receiver, type, call, endsChain);
  }

  /** Inside the lambda, calls on a store no longer show what they are made on. */
  #lend({ type, resource, memory }: Value, name: string): void {
    const isStore =
      type?.declaration &&
      (type.declaration.kind === "interface" || this.#dispatch.isBean(type.declaration));
    const subject = resource ?? memory ?? (isStore ? type.name : undefined);
    if (subject) this.#note("unknown", subject, name);
  }

  #callOwn(call: Call, endsChain: boolean): Value {
    const { self, owner } = this.#callee;
    const { classpath } = this.#dispatch;
    const imports = owner.declaration.unit.imports
      .filter(
        ({ isStatic, wildcard, name }) => isStatic && (wildcard || lastName(name) === call.name),
      )
      .map(({ name, wildcard }) => (wildcard ? name : name.slice(0, -call.name.length - 1)));
    const holders = [
      owner.declaration.outer,
      ...imports.map((name) => classpath.findQualified(name, owner.declaration)),
    ];
    for (const holder of [self, ...holders.flatMap((each) => (each ? rawType(each) : []))]) {
      const result = this.#follow(this.#dispatch.implemented(holder, call));
      if (result) return result;
    }
    if (this.#isKotlin) return this.#callUnseen(call, endsChain);
    const imported = owner.declaration.unit.imports.find(
      ({ name }) => lastName(name) === call.name,
    );
    if (imported)
      return this.#callLibrary(
        ofType(this.#named(imported.name.replace(/\.\w+$/, ""))),
        call,
        endsChain,
      );
    const mapper = this.#inherited(call.name);
    return mapper.type ? mapper : this.#callUndeclared({ type: self }, self, call, endsChain);
  }

  /** A Kotlin call that is no method of the source: on a value, a lambda's receiver, or the standard library. */
  #callUnseen(call: Call, endsChain: boolean): Value {
    const { self } = this.#callee;
    const { name, args } = call;
    const invoked = this.#body.locals.has(name) ? this.#local(name) : this.#ownField(name);
    if (invoked?.type && isDeclared(invoked.type)) {
      const value = this.#follow(
        this.#dispatch.implemented(invoked.type, { ...call, name: "invoke" }),
      );
      if (value) return value;
    }
    if (name === "with" && args[0]) this.#lend(this.#valueOf(args[0]), name);
    if (!invoked && library.isKotlinFunction(name)) return { isPlain: true };
    if (this.#libraryParents(self).some((parent) => library.isResource(parent.name)))
      return this.#callUndeclared({ type: self }, self, call, endsChain);
    this.#note(library.actOnValue(undefined, name) ?? this.#doubt(name), self.name, name);
    return {};
  }

  /** For a call on a value whose type Kotlin leaves unsaid, and which may be any class of the source. */
  #doubt(name: string): Act | undefined {
    const mayBeOurs = this.#dispatch.classpath.declaresMethod(name);
    return mayBeOurs && !library.onlyLooks(name) ? "unknown" : undefined;
  }

  /** Gives what the methods return, or undefined when there are none. */
  #follow(callees: Callee[]): Value | undefined {
    for (const callee of callees) {
      const { self, owner, method } = callee;
      if (method.body) this.#doings.callees.add(callee);
      else {
        const act = this.#statements.actOf(method, owner.declaration, self.declaration);
        // An accessor of a plain interface reads no store.
        const isAccessor =
          act === "query" &&
          method.parameters.length === 0 &&
          /^get[A-Z]/.test(method.name) &&
          !library.isResource(self.name);
        if (!isAccessor) this.#note(act, self.name, method.name);
      }
    }
    const [first] = callees;
    if (!first) return undefined;
    const type = returnTypeOf(first.method, first.owner, this.#dispatch.classpath);
    return type.name === "Object" ? {} : ofType(type);
  }

  /** A method that a class of the source gets from a jar, or from Lombok. */
  #callUndeclared(receiver: Value, type: DeclaredType, call: Call, endsChain: boolean): Value {
    const property = call.name.replace(/^(?:get|is|set)(.)/, (_, first: string) =>
      first.toLowerCase(),
    );
    const field = this.#field(type, property);
    if (field) return call.args.length === 0 ? field : receiver;
    const parents = this.#libraryParents(type);
    if (parents.some(({ name }) => library.isResource(name) || /Mapper|Repository/.test(name))) {
      return this.#callLibrary({ resource: type.name }, call, endsChain);
    }
    const [parent] = parents.filter(({ name }) => name !== "Serializable");
    return this.#callLibrary(parent ? { type: parent } : { isPlain: true }, call, endsChain);
  }

  #callLibrary(receiver: Value, call: Call, endsChain: boolean): Value {
    const { type, resource, memory, isPlain } = receiver;
    const { name, args } = call;
    if (resource) return this.#callResource(resource, call, endsChain);
    if (memory) this.#note(library.actOnCollection(name), memory, name);
    else {
      const known = type && type.name !== "Object" ? type.qualifiedName : isPlain ? "" : undefined;
      const isUntyped = this.#isKotlin && (!type || type.name === "Object");
      const act =
        isUntyped && library.isKotlinFunction(name) ? undefined : library.actOnValue(known, name);
      this.#note(
        act ?? (isUntyped ? this.#doubt(name) : undefined),
        type?.name ?? "an object",
        name,
      );
      if (!type && /^set[A-Z]/.test(name)) this.#change(receiver, name);
    }
    const asked = args.find((argument) => argument.kind === "class");
    if (asked && name === "getBean") return ofType(this.#resolve(asked.type));
    if (
      /^(?:get|getOrDefault|getFirst|orElse\w*|next|getObject|getBean|currentProxy)$/.test(name)
    ) {
      const item = type?.args.at(-1);
      return item ? ofType(item) : {};
    }
    return library.prepares(name) && library.isResource(name)
      ? { resource: name.slice(3) }
      : { isPlain: type ? library.isKnownLibrary(type.qualifiedName) : isPlain };
  }

  #callResource(resource: string, { name, args }: Call, endsChain: boolean): Value {
    const { owner } = this.#callee;
    const texts = args.map((argument) => {
      const local = argument.kind === "name" ? this.#body.locals.get(argument.name) : undefined;
      return evaluate(local?.value ?? argument, owner.declaration, this.#dispatch.classpath);
    });
    const sql = texts
      .map((text) => library.actOfSql(String(text)))
      .find((act) => act !== "unknown");
    const act = sql ?? (library.prepares(name) ? undefined : library.actOnResource(resource, name));
    // In a chain, a step with a neutral name only builds the statement that a later step runs.
    if (act === undefined || (act === "unknown" && !endsChain)) return { resource };
    this.#note(act, resource, name);
    return { isPlain: true };
  }
}

function ofType(type: JavaType): Value {
  return !type.declaration && library.isResource(type.name)
    ? { type, resource: type.name }
    : { type };
}
