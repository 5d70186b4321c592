import { annotationsOf, named } from "../model/annotations.js";
import { type Classpath, lastName } from "../model/classpath.js";
import { type DeclaredType, hierarchy, isDeclared, rawType, typeKey } from "../model/types.js";
import type { Body, Call, JavaClass, Method } from "../syntax.js";

/** A method as it runs on one class. `owner` declares it, with its type arguments filled in. */
export interface Callee {
  self: DeclaredType;
  owner: DeclaredType;
  method: Method;
}

const STEREOTYPES = ["Component", "Service", "Repository", "Controller", "RestController"];

/** Finds the methods that a call may run. */
export class Dispatch {
  readonly classpath: Classpath;
  readonly #callees = new Map<string, Callee>();

  constructor(classpath: Classpath) {
    this.classpath = classpath;
  }

  bodyOf({ owner, method }: Callee): Body | undefined {
    return this.classpath.parser.body(owner.declaration, method);
  }

  isBean(type: JavaClass): boolean {
    return named(annotationsOf(type, type, this.classpath), ...STEREOTYPES) !== undefined;
  }

  /** The overloads that take these arguments, less those that a nearer class overrides. */
  declared(self: DeclaredType, call: Call, from: DeclaredType = self): Callee[] {
    const found = new Map<string, Callee>();
    for (const owner of hierarchy(from, this.classpath).filter(isDeclared)) {
      for (const method of owner.declaration.methods) {
        if (method.name !== call.name || !takes(method, call)) continue;
        const signature = [
          method.receiver?.name,
          ...method.parameters.map(({ type }) => lastName(type.name)),
        ].join();
        // An abstract method may be met by a superclass that comes later in the hierarchy.
        if (!found.get(signature)?.method.body)
          found.set(signature, this.callee(self, owner, method));
      }
    }
    return [...found.values()];
  }

  /** The same, on each class that may stand behind an interface or an abstract class. */
  implemented(type: DeclaredType, call: Call): Callee[] {
    const { kind, modifiers } = type.declaration;
    const isAbstract = kind === "interface" || modifiers.includes("abstract");
    const classes = isAbstract ? this.classpath.subtypesOf(type.declaration) : [];
    const overriding = classes
      .filter((each) => each.kind !== "interface" && !each.modifiers.includes("abstract"))
      .flatMap((each) => this.declared(rawType(each), call))
      .filter(({ method }) => method.body);
    return overriding.length > 0 ? overriding : this.declared(type, call);
  }

  /** The Kotlin functions of this name that are top-level or extensions, as seen from inside `self`. */
  extensions(self: DeclaredType, call: Call): Callee[] {
    const facades = this.classpath.facadesFor(call.name, self.declaration).map(rawType);
    return [self, ...facades]
      .flatMap((holder) => this.declared(holder, call))
      .filter(({ method, owner }) => method.receiver ?? (!call.target && facades.includes(owner)));
  }

  /** One object for each method on each class, so that what is known of it can be remembered. */
  callee(self: DeclaredType, owner: DeclaredType, method: Method): Callee {
    const key = `${typeKey(self)} ${owner.qualifiedName} ${method.line} ${owner.declaration.methods.indexOf(method)}`;
    const callee = this.#callees.get(key) ?? { self, owner, method };
    this.#callees.set(key, callee);
    return callee;
  }
}

function takes({ parameters, modifiers }: Method, { args, isReference }: Call): boolean {
  const isVariadic = parameters.at(-1)?.type.name === "[]" && args.length >= parameters.length - 1;
  // Kotlin's arguments may be left to their defaults, which an override inherits without saying so.
  const mayLeaveOut = modifiers.includes("override") || parameters.some(({ value }) => value);
  const fits = mayLeaveOut ? args.length <= parameters.length : args.length === parameters.length;
  return isReference === true || isVariadic || fits;
}
