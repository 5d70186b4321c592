import {
  type Assignment,
  type EnumConstant,
  type Expression,
  type JavaClass,
  type JavaVariable,
  type Method,
  type MethodCall,
  nonStatic,
} from "../syntax.js";
import {
  ancestryOf,
  classpathOf,
  findClass,
  importOf,
  lastName,
  parsedBody,
  qualifierOf,
} from "./classpath.js";
import { combine, evaluate, findField } from "./constants.js";
import {
  blank,
  classObject,
  constantOf,
  copyOfInstance,
  inOrder,
  type Instance,
  isInstance,
  libraryCall,
  logic,
  mapOf,
  memberOf,
  set,
  takes,
  type Value,
} from "./instances.js";

/** Answers calls on a library that only its caller knows. */
type Library = (name: string, target: Value, args: Value[]) => Value;

/** What an expression can name, beside constants: the object or enum constant that it runs on, and locals. */
interface Evaluation {
  self?: Instance;
  constant?: EnumConstant;
  locals?: ReadonlyMap<string, Value>;
}

interface Frame {
  scope: JavaClass;
  self?: Instance;
  locals: Map<string, { value: Value; block: object }>;
  block: object;
  returned: Value[];
}

/** Bounds the work on one question, since methods may call one another without end. */
const MAX_STEPS = 2000;
const MAP = /(?:Map|^JSONObject|^Dict)$/;
const NEW_MAP = /^(?:new\w*Map|createObj(?:ectNode)?)$/;

/** Runs small pieces of code on unknown arguments: a factory method, a constructor, an enum's getter, a predicate. */
export class Evaluator {
  readonly #library: Library | undefined;
  readonly #running = new Set<Method | JavaVariable | EnumConstant>();
  #steps = 0;

  constructor(library?: Library) {
    this.#library = library;
  }

  /** Each value that a method may return. A constructor gives the object that it builds. */
  resultsOf(method: Method, owner: JavaClass): Value[] {
    const frame = this.#start(owner);
    if (!owner.constructors.includes(method)) return this.#invoke(method, owner, [], frame);
    const args = method.parameters.map(() => undefined);
    return [this.#construct(owner, args, frame, { chosen: method })];
  }

  /** The value of an expression that stands in `scope`. */
  valueOf(expression: Expression, scope: JavaClass, context: Evaluation = {}): Value {
    const { constant, locals = [] } = context;
    const frame = this.#start(scope);
    for (const [name, value] of locals) frame.locals.set(name, { value, block: frame.block });
    const self = constant ? this.#enum(scope, constant, frame) : context.self;
    return this.#one(expression, { ...frame, self });
  }

  #start(scope: JavaClass): Frame {
    this.#steps = 0;
    return { scope, locals: new Map(), block: {}, returned: [] };
  }

  #one(node: Expression | undefined, frame: Frame): Value {
    const [value, ...others] = node ? this.#all(node, frame) : [];
    return others.every((other) => other === value) ? value : undefined;
  }

  #each(nodes: (Expression | undefined)[], frame: Frame): Value[] {
    return nodes.map((node) => this.#one(node, frame));
  }

  /** Runs a statement, or gives each value that an expression may have. */
  #all(node: Expression, frame: Frame): Value[] {
    if (++this.#steps > MAX_STEPS) return [undefined];
    switch (node.kind) {
      case "literal":
        return [node.value];
      case "name":
        return [this.#read(node.name, frame, node.isOwn)];
      case "binary": {
        const [left, right] = [this.#one(node.left, frame), this.#one(node.right, frame)];
        if (node.operator === "?:") return [left === null ? right : left];
        const joined = combine(node.operator, constantOf(left), constantOf(right));
        return [joined ?? logic(node.operator, left, right)];
      }
      case "unary":
        if (node.operator === "!") return [logic("!", this.#one(node.operand, frame))];
        return [evaluate(node, frame.scope)];
      case "class": {
        const { name } = node.type;
        return [classObject(lastName(name), findClass(name, frame.scope))];
      }
      case "lambda":
        return [
          (value) => {
            this.#steps = 0;
            const locals = new Map(frame.locals).set(node.parameter, { value, block: {} });
            return this.#one(node.body, { ...frame, locals });
          },
        ];
      case "new": {
        const type = findClass(node.type.name, frame.scope);
        const args = this.#each(node.args, frame);
        if (type) return [this.#construct(type, args, frame, { labels: node.labels })];
        if (node.type.name === "ResponseEntity") return [args[0]];
        return [MAP.test(node.type.name) ? blank(undefined, frame) : undefined];
      }
      case "call":
        return this.#call(node, frame);
      case "assign":
        this.#assign(node, frame);
        return [];
      case "return":
        // Later statements may change the object, and then return it again.
        frame.returned.push(...this.#all(node.value, frame).map(copyOfInstance));
        return [];
      case "if": {
        const condition = this.#one(node.condition, frame);
        if (typeof condition === "boolean")
          return this.#all(condition ? node.whenTrue : node.whenFalse, frame);
        return [node.whenTrue, node.whenFalse].flatMap((branch) =>
          this.#all(branch, { ...frame, block: {} }),
        );
      }
      case "other": {
        const { parts = [] } = node;
        if (this.#delegates(parts, frame)) return [];
        // Several parts are a block, a loop, a `switch` or a `try`, and any of them may be skipped.
        const inner = parts.length > 1 ? { ...frame, block: {} } : frame;
        const values = parts.map((part) => this.#all(part, inner));
        return values.length === 1 ? values.flat() : [undefined];
      }
      default:
        return [undefined];
    }
  }

  #read(dotted: string, frame: Frame, isOwn = false): Value {
    const { scope, self, locals } = frame;
    if (dotted === "this" || dotted === "super") return self;
    if (!isOwn && locals.has(dotted)) return locals.get(dotted)?.value;
    const own = self && memberOf(self, dotted);
    if (own !== undefined || self?.fields.has(dotted)) return own;

    const found = findField(dotted, scope);
    if (found) {
      const { field, owner } = found;
      const isFixed = field.modifiers.includes("final") || this.#isLeftAlone(field, owner);
      const inner = { ...frame, scope: owner, self: undefined, locals: new Map() };
      return isFixed ? this.#once(field, () => this.#one(field.value, inner)) : undefined;
    }
    const name = lastName(dotted);
    const holder = qualifierOf(dotted);
    const imported = qualifierOf(importOf(name, scope)?.name ?? "") || scope.qualifiedName;
    const type = findClass(holder || imported, scope);
    const constant = type?.constants.find((each) => each.name === name);
    if (type && constant) return this.#enum(type, constant, frame);
    if (/(?:^|\.)(?:HttpStatus\.OK|SC_OK|HTTP_OK)$/.test(dotted)) return 200;
    const target = holder ? this.#read(holder, frame, isOwn) : undefined;
    if (isInstance(target)) return memberOf(target, name);
    return evaluate({ kind: "name", name: dotted }, scope);
  }

  /** Constants often lack `final`. One that a setter fills from the settings is no constant. */
  #isLeftAlone({ name, modifiers }: JavaVariable, owner: JavaClass): boolean {
    return (
      modifiers.includes("static") &&
      ![...owner.methods, ...owner.initialisers]
        .flatMap((method) => parsedBody(owner, method)?.assignments ?? [])
        .some(
          ({ target, declares }) =>
            !declares && target.kind === "name" && lastName(target.name) === name,
        )
    );
  }

  #assign(node: Assignment, frame: Frame): void {
    const { target, declares } = node;
    const { locals, block } = frame;
    const value = node.isCompound ? undefined : this.#one(node.value, frame);
    if (target.kind === "call") {
      // Kotlin's `map["code"] = 0`.
      const key = this.#one(target.args[0], frame);
      if (typeof key === "string") set(this.#one(target.target, frame), key, value, frame);
    }
    if (target.kind !== "name") return;
    const local = target.isOwn ? undefined : locals.get(target.name);
    const name = lastName(target.name);
    const holder = qualifierOf(target.name) || "this";
    if (declares) locals.set(name, { value, block });
    else if (local) local.value = local.block === block ? value : undefined;
    else set(this.#read(holder, frame), name, value, frame);
  }

  #call(call: MethodCall, frame: Frame): Value[] {
    const { name, labels } = call;
    const target = call.target ? this.#one(call.target, frame) : frame.self;
    const [lambda] = call.args;
    if (isInstance(target) && /^(?:apply|also)$/.test(name) && lambda?.kind === "lambda") {
      const locals = new Map(frame.locals).set(lambda.parameter, { value: target, block: {} });
      this.#block(lambda.body, { ...frame, locals, self: name === "apply" ? target : frame.self });
      return [target];
    }
    if (/^\w*[mM]apOf$/.test(name)) {
      const pairs = call.args.flatMap((pair) =>
        pair.kind === "call" ? [pair.target, pair.args[0]] : [],
      );
      return [mapOf(this.#each(pairs, frame), frame)];
    }

    const args = this.#each(call.args, frame);
    const named = call.target?.kind === "name" ? call.target.name : undefined;
    const type = target === undefined && named ? findClass(named, frame.scope) : undefined;
    const self = isInstance(target) ? target : undefined;
    const owner = this.#ownerOf(call, self, type, frame);
    const overriding = named === "super" ? [] : (self?.constant?.methods ?? []);
    const fits = (method: Method): boolean =>
      method.name === name && method.body !== "" && takes(method, args);
    const methods = (overriding.some(fits) ? overriding : (owner?.methods ?? [])).filter(fits);
    const results = methods.flatMap((method) =>
      this.#invoke(method, owner ?? frame.scope, inOrder(method.parameters, args, labels), {
        ...frame,
        self,
      }),
    );
    if (results.length > 0) return results;
    if (name === "builder" && type) {
      // Lombok's builder keeps only the first values that are marked for it.
      const built = this.#initial(type, frame);
      for (const field of type.fields)
        if (!field.annotations.some((each) => lastName(each.name) === "Default"))
          built.fields.delete(field.name);
      return [built];
    }
    if (/^(?:valueOf|parse(?:Int|Long))$/.test(name) && constantOf(args[0]) !== undefined) {
      if (named === "String") return [String(constantOf(args[0]))];
      if (named === "Integer" || named === "Long") return [Number(args[0])];
    }
    if ((name === "of" && MAP.test(named ?? "")) || NEW_MAP.test(name)) return [mapOf(args, frame)];
    return [this.#library?.(name, target, args) ?? libraryCall(name, target, args, frame)];
  }

  /** Runs a constructor's `this(…)` or `super(…)`, which is parsed as the keyword and its arguments. */
  #delegates([keyword, list]: Expression[], frame: Frame): boolean {
    const { scope, self } = frame;
    if (
      keyword?.kind !== "name" ||
      !/^(?:this|super)$/.test(keyword.name) ||
      list?.kind !== "other"
    )
      return false;
    const parent = scope.superclass && findClass(scope.superclass.name, scope);
    const type = keyword.name === "this" ? scope : parent;
    const args = this.#each(list.parts ?? [], frame);
    if (type) this.#construct(type, args, frame, { self });
    return true;
  }

  /** The nearest class that has a method of the call's name. */
  #ownerOf(
    { name, target }: MethodCall,
    self: Instance | undefined,
    named: JavaClass | undefined,
    { scope }: Frame,
  ): JavaClass | undefined {
    const isSuper = target?.kind === "name" && target.name === "super";
    const imported = qualifierOf(importOf(name, scope)?.name ?? "");
    const starts = target
      ? [isSuper ? scope : (self?.type ?? named)]
      : [
          self?.type,
          scope,
          scope.outer,
          classpathOf(scope).findQualified(imported, scope),
          ...classpathOf(scope).facadesFor(name, scope),
        ];
    return starts
      .flatMap((start) => (start ? ancestryOf(start) : []))
      .find(
        (each) =>
          !(isSuper && each === scope) && each.methods.some((method) => method.name === name),
      );
  }

  #invoke(method: Method, owner: JavaClass, args: Value[], caller: Frame): Value[] {
    const frame = this.#enter(method.parameters, args, { ...caller, scope: owner });
    const results = this.#once(method, () => {
      this.#block(parsedBody(owner, method)?.code, frame);
      if (frame.returned.some(isInstance)) return frame.returned;
      // Its declared type still shows which class it returns.
      const type = findClass(method.returns.name, owner);
      if (type) return [blank(type, frame)];
      return frame.returned.length > 0 ? frame.returned : [undefined];
    });
    for (const result of results ?? [])
      if (isInstance(result)) result.madeBy.push(`${owner.name}.${method.name}`);
    return results ?? [];
  }

  /** Runs a body, whose own statements are sure to run. */
  #block(code: Expression | undefined, frame: Frame): void {
    for (const part of code?.kind === "other" ? (code.parts ?? []) : code ? [code] : [])
      this.#all(part, frame);
  }

  /** The frame of a call. An argument that is left out has its Kotlin default. */
  #enter(parameters: JavaVariable[], args: Value[], caller: Frame): Frame {
    const frame: Frame = { ...caller, locals: new Map(), returned: [] };
    parameters.forEach(({ name, value: fallback }, index) => {
      const value = index in args ? args[index] : this.#one(fallback, frame);
      frame.locals.set(name, { value, block: frame.block });
    });
    return frame;
  }

  #construct(
    type: JavaClass,
    args: Value[],
    caller: Frame,
    given: { labels?: MethodCall["labels"]; chosen?: Method; self?: Instance },
  ): Instance {
    const self = given.self ?? this.#initial(type, caller);
    const own = nonStatic(type.fields);
    const method =
      given.chosen ??
      type.constructors.find((each) => !this.#running.has(each) && takes(each, args));
    // A record's constructor takes its fields in order, and so does the one that Lombok writes.
    const implied = own.length === args.length ? own : own.filter(({ value }) => !value);
    const parameters = method?.parameters ?? implied.slice(0, args.length);
    const frame = this.#enter(parameters, inOrder(parameters, args, given.labels), {
      ...caller,
      scope: type,
      self,
    });
    const run = (code: Method, owner: JavaClass): void =>
      this.#once(code, () =>
        this.#block(parsedBody(owner, code)?.code, { ...frame, scope: owner }),
      );
    const assign = (): void =>
      frame.locals.forEach(({ value }, name) => set(self, name, value, frame));
    // Kotlin's primary constructor comes before the `init` blocks, and any other comes after them.
    const isPrimary = method?.modifiers.includes("primary");
    if (isPrimary) assign();
    for (const owner of given.self ? [] : ancestryOf(type).reverse())
      for (const block of nonStatic(owner.initialisers)) run(block, owner);
    if (!method) assign();
    else if (!isPrimary) run(method, type);
    return self;
  }

  /** A new object, with the values that its fields start with. */
  #initial(type: JavaClass, caller: Frame): Instance {
    const self = blank(type, caller);
    for (const scope of ancestryOf(type)) {
      for (const field of nonStatic(scope.fields)) {
        const frame = { ...caller, scope, self, locals: new Map() };
        const first = (): Value => this.#one(field.value, frame);
        if (field.value) self.fields.set(field.name, this.#once(field, first));
        else if (/^(?:int|long|short)$/.test(field.type.name)) self.fields.set(field.name, 0);
      }
    }
    return self;
  }

  #enum(type: JavaClass, constant: EnumConstant, caller: Frame): Instance | undefined {
    const frame = { ...caller, scope: type, self: undefined, locals: new Map() };
    return this.#once(constant, () => {
      const args = this.#each(constant.args, frame);
      return { ...this.#construct(type, args, frame, {}), constant };
    });
  }

  /** Undefined where the work is already under way, further up. */
  #once<T>(key: Method | JavaVariable | EnumConstant, work: () => T): T | undefined {
    if (this.#running.has(key)) return undefined;
    this.#running.add(key);
    const result = work();
    this.#running.delete(key);
    return result;
  }
}
