import { subexpressionsOf } from "../model/body.js";
import { lastName, qualifierOf } from "../model/classpath.js";
import { findField } from "../model/constants.js";
import { shapeOf } from "../model/library.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
} from "../model/types.js";
import {
  type Expression,
  type MethodBody,
  type MethodCall,
  type TypeName,
  typeNamed,
} from "../syntax.js";
import { builds, type Callee, calleeOf, isBean, isManaged, libraryParents } from "./dispatch.js";
import * as library from "./library.js";

/** The database, cache or service that calls on a value reach. */
export interface Collaborator {
  name: string;
  /** It is a database or a cache, whose methods are named for what they do. */
  isStore: boolean;
  /** The library classes whose methods it has. */
  bases: JavaType[];
}

/** What is known of an expression's value. All of it may be unknown. */
export interface TracedValue {
  type?: JavaType;
  /** Where it has no type, the classes of the source that it may be, or may hold. */
  mayBe?: DeclaredType[];
  resource?: Collaborator;
  /** The field of a bean that keeps it. */
  memory?: string;
  /** The managed entity that it is, or is a part of. */
  entity?: string;
  /** The place of the parameter that it is, or is a part of. */
  parameter?: number;
  /** The methods of the source that gave it. */
  givenBy?: Callee[];
  /** It came from a library that is known to keep its work inside the process. */
  isPlain?: boolean;
  /** It was made here, so changing it changes no record. */
  isNew?: boolean;
  /** It is a class's name, so a call on it is static. */
  isClass?: boolean;
}

/** The classes of the source that a value is or holds, as `List<Claim>` holds claims. */
export function classesIn({ type, mayBe = [] }: TracedValue): DeclaredType[] {
  const within = (each: JavaType): JavaType[] => [each, ...each.args.flatMap(within)];
  return [...(type ? within(type) : []).filter(isDeclared), ...mayBe];
}

/** A value that may be, or may hold, anything that these are or hold. */
export function drawnFrom(values: TracedValue[]): TracedValue {
  const classes = values.flatMap(classesIn).map((each) => [each.declaration, each] as const);
  return { mayBe: [...new Map(classes).values()] };
}

/** Works out what the names and expressions of one method stand for. */
export class Scope {
  /** The getters of the Kotlin properties that were read, where they have code of their own. */
  readonly getters = new Set<Callee>();
  readonly #callee: Callee;
  readonly #body: MethodBody;
  readonly #resultOf: (call: MethodCall) => TracedValue;
  readonly #locals = new Map<string, TracedValue>();

  constructor(callee: Callee, body: MethodBody, resultOf: (call: MethodCall) => TracedValue) {
    this.#callee = callee;
    this.#body = body;
    this.#resultOf = resultOf;
  }

  resolve(written: TypeName): JavaType {
    const { owner, method } = this.#callee;
    return resolveType(written, owner, method);
  }

  classNamed(name: string): TracedValue {
    const type = this.resolve(typeNamed(name));
    return { ...this.ofType(type), isClass: true };
  }

  ofType(type: JavaType): TracedValue {
    if (type.name === "Object") return {};
    if (type.declaration)
      return { type, entity: isManaged(type.declaration) ? type.name : undefined };
    return library.isResource(type.name) ? resourceOf(type) : { type };
  }

  valueOf(expression: Expression): TracedValue {
    switch (expression.kind) {
      case "call":
        return this.#resultOf(expression);
      case "name":
        return this.#named(expression.name, expression.isOwn);
      case "new":
        return { ...this.ofType(this.resolve(expression.type)), isNew: true };
      case "class":
        return { ...drawnFrom([{ type: this.resolve(expression.type) }]), isPlain: true };
      case "lambda":
        return drawnFrom([this.valueOf(expression.body)]);
      case "assign":
        return this.valueOf(expression.value);
      case "if":
        return this.#either([expression.whenTrue, expression.whenFalse]);
      case "binary":
        return expression.operator === "?:"
          ? this.#either(subexpressionsOf(expression))
          : { isPlain: true };
      case "other":
      case "return": {
        const parts = subexpressionsOf(expression).map((part) => this.valueOf(part));
        return { ...drawnFrom(parts), memory: parts[0]?.memory };
      }
      default:
        return { isPlain: true };
    }
  }

  /** What is true of any of them is taken to be true, except that it is new or plain. */
  #either(expressions: Expression[]): TracedValue {
    const values = expressions
      .filter((each) => each.kind !== "literal" || each.value !== null)
      .map((each) => this.valueOf(each));
    if (values.length < 2) return values[0] ?? {};
    const first = <Key extends keyof TracedValue>(key: Key): TracedValue[Key] =>
      values.find((value) => value[key] !== undefined)?.[key];
    const isOneType = values.every(
      ({ type }) => type?.qualifiedName === values[0]?.type?.qualifiedName,
    );
    return {
      ...drawnFrom(values),
      type: isOneType ? first("type") : undefined,
      resource: first("resource"),
      // Lambdas share names such as `it`, and what one is given says nothing of another.
      memory: expressions.some(({ kind }) => kind === "other") ? undefined : first("memory"),
      entity: first("entity"),
      parameter: first("parameter"),
      givenBy: values.flatMap(({ givenBy = [] }) => givenBy),
      isNew: values.every(({ isNew }) => isNew),
      isPlain: values.every(({ isPlain }) => isPlain),
    };
  }

  #named(dotted: string, isOwn?: boolean): TracedValue {
    const { self, owner, method } = this.#callee;
    const [head = "", ...rest] = dotted.split(".");
    if (head === "this") {
      if (method.receiver) return this.ofType(this.resolve(method.receiver));
      // In Kotlin it may be the receiver of a lambda.
      return owner.declaration.unit.file.language === "Kotlin" ? {} : this.ofType(self);
    }
    const start = !isOwn && this.#body.locals.has(head) ? this.#local(head) : this.ownField(head);
    if (start) return rest.reduce((value, name) => this.member(value, name), start);
    const constant = findField(dotted, owner.declaration);
    if (constant) return this.field({ type: rawType(constant.owner) }, constant.field.name) ?? {};
    // The longest run that ends in a class's name: `java.time.Instant`, or `Status` of `Status.OPEN`.
    const className = /^(?:[a-z]\w*\.)*[A-Z]\w*(?:\.[A-Z][a-z]\w*)*/.exec(dotted)?.[0];
    if (className) return { ...this.classNamed(className), isClass: className === dotted };
    return this.inherited(head);
  }

  /** Lambdas and blocks may use one name for several variables, so every value that it gets counts. */
  #local(name: string): TracedValue {
    const known = this.#locals.get(name);
    if (known) return known;
    const index = this.#callee.method.parameters.findIndex((each) => each.name === name);
    const given = this.#body.assignments.filter(
      ({ target, isCompound }) =>
        target.kind === "name" && target.name === name && !target.isOwn && !isCompound,
    );
    const written = [
      this.#body.locals.get(name)!.type,
      ...given.flatMap(({ declares }) => declares ?? []),
    ];
    const stated = written
      .filter((type) => !/^va[rl]$/.test(type.name))
      .map((type) => this.ofType(this.resolve(type)));
    const isTyped =
      stated.length === written.length &&
      stated.every(({ type }) => type && type.qualifiedName === stated[0]?.type?.qualifiedName);
    const declared = isTyped ? stated[0]! : {};
    // An initialiser may name its own variable.
    this.#locals.set(name, declared);
    const value = this.#either(given.map((each) => each.value));
    const { type = value.type, resource = value.resource, entity = value.entity } = declared;
    const canChange = !type || library.isMutable(type);
    const local: TracedValue = {
      ...value,
      ...drawnFrom(classesIn(declared).length > 0 ? [] : [value, ...stated]),
      type,
      // A result such as a number is no longer the store that it came from.
      resource: type && shapeOf(type).kind === "scalar" ? undefined : resource,
      entity: canChange ? entity : undefined,
      memory: canChange ? value.memory : undefined,
      parameter: canChange && index >= 0 ? index : value.parameter,
      isNew: value.isNew && index < 0,
    };
    this.#locals.set(name, local);
    return local;
  }

  ownField(name: string): TracedValue | undefined {
    const { self, owner, method } = this.#callee;
    const own = { ...this.ofType(self), type: owner, isNew: builds(this.#callee) };
    let value = this.field(own, name, isBean(self.declaration));
    for (let outer = owner.declaration.outer; outer; outer = outer.outer)
      value ??= this.field(this.ofType(rawType(outer)), name);
    // Inside a Kotlin extension, a name may be a property of its receiver.
    return value ?? (method.receiver && this.field(this.#named("this"), name));
  }

  /** A property of a value, whatever class the value turns out to be. */
  member(holder: TracedValue, name: string): TracedValue {
    const holders = holder.type
      ? [holder]
      : classesIn(holder).map((type) => ({ ...holder, ...this.ofType(type) }));
    return holders.map((each) => this.field(each, name)).find(Boolean) ?? this.partOf(holder, {});
  }

  /** A value that was taken from another, and that changes the other when it is changed. */
  partOf({ entity, memory, parameter, isNew }: TracedValue, part: TracedValue): TracedValue {
    if (part.type && !library.isMutable(part.type)) return part;
    return {
      ...part,
      parameter,
      memory: part.memory ?? memory,
      entity: part.entity ?? (isNew ? undefined : entity),
    };
  }

  field(holder: TracedValue, name: string, inBean?: boolean): TracedValue | undefined {
    for (const owner of holder.type ? hierarchy(holder.type).filter(isDeclared) : []) {
      const field = owner.declaration.fields.find((each) => each.name === name);
      if (!field) continue;
      const getter = field.accessorCode?.find((each) => each.name === "get");
      if (getter) this.getters.add(calleeOf(owner, owner, getter));
      const type = resolveType(field.type, owner);
      const subject = `${owner.name}.${name}`;
      const isStatic = field.modifiers.includes("static");
      // The lambdas that a field holds were written elsewhere, and are not followed.
      if (library.holdsFunction(type))
        return { resource: { name: subject, isStore: false, bases: [] } };
      if (library.COMPUTES.test(type.name) && !type.declaration) return { type };
      if (!isStatic && !(inBean ?? isBean(holder.type!.declaration!)))
        return this.partOf(holder, this.ofType(type));
      if (type.declaration)
        return { type, memory: type.declaration.kind === "class" ? subject : undefined };
      if (library.COLLECTION.test(type.name) || /^(?:\[\]|StringBu\w+)$/.test(type.name))
        return { type, memory: subject };
      const isInjected = !field.value && !isStatic && shapeOf(type).kind === "unknown";
      return isInjected && !type.qualifiedName.startsWith("java.")
        ? resourceOf(type)
        : this.ofType(type);
    }
    return undefined;
  }

  /** A name that the source does not declare, such as a field from a jar. */
  inherited(name: string): TracedValue {
    if (/^(?:log|logger)$/.test(name)) return { isPlain: true };
    // MyBatis-Plus gives a service its mapper, whose class is the first type argument.
    const parents = libraryParents(this.#callee.self);
    const mapper = parents.find((type) => type.name === "ServiceImpl")?.args[0];
    return mapper && /^(?:baseMapper|mapper|getBaseMapper|getMapper)$/.test(name)
      ? this.ofType(mapper)
      : {};
  }

  /** The classes that a call with no target may be a static method of. */
  importsOf(method: string): string[] {
    return this.#callee.owner.declaration.unit.imports
      .filter(({ isStatic, wildcard, name }) => isStatic && (wildcard || lastName(name) === method))
      .map(({ name, wildcard }) => (wildcard ? name : qualifierOf(name)));
  }
}

function resourceOf(type: JavaType): TracedValue {
  return { type, resource: { name: type.name, isStore: library.isStore(type), bases: [type] } };
}
