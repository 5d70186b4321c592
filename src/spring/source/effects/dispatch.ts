// Finds the methods that a call may run.

import { cached, memoize } from "../../../base/lazy.js";
import { annotationOn, inheritedAnnotations, named } from "../model/annotations.js";
import {
  ancestryOf,
  type Classpath,
  classpathOf,
  findClass,
  lastName,
} from "../model/classpath.js";
import { shapeOf } from "../model/library.js";
import {
  type DeclaredType,
  hierarchy,
  isDeclared,
  type JavaType,
  rawType,
  resolveType,
  typeSignature,
} from "../model/types.js";
import { type JavaClass, type Method, type MethodCall, nonStatic, typeNamed } from "../syntax.js";

/** A method as it runs on one class. `owner` declares it, with its type arguments filled in. */
export interface Callee {
  self: DeclaredType;
  owner: DeclaredType;
  method: Method;
}

const STEREOTYPES = ["Component", "Service", "Repository", "Controller", "RestController"];

/** JPA saves a change to an object of such a class without being asked. */
export const isManaged = memoize(
  (type: JavaClass) =>
    !!named(inheritedAnnotations(type), "Entity", "Embeddable", "MappedSuperclass"),
);

/** Its methods are requests to another service. A class that implements it is only a fallback. */
export const isRemote = memoize(
  (type: JavaClass) =>
    type.kind === "interface" && !!named(inheritedAnnotations(type), "FeignClient", "HttpExchange"),
);

export function isBean(type: JavaClass): boolean {
  return annotationOn(type, ...STEREOTYPES) !== undefined;
}

/** The supertypes whose code is in a jar. */
export function libraryParents(type: JavaType): JavaType[] {
  return hierarchy(type).filter((each) => !each.declaration);
}

export const hasEntities = memoize((classpath: Classpath) =>
  classpath.mentions(/@[\w.]*\bEntity\b/),
);

/** Some services mark classes as entities only to make tables of them, and load them with MyBatis. */
export const loadsEntities = memoize((classpath: Classpath) =>
  classpath.mentions(/\b(?:Jpa|Crud|ListCrud|PagingAndSorting)Repository\b|EntityManager/),
);

const knownCallees = memoize((_method: Method) => new Map<string, Callee>());
const knownImplementations = memoize((_type: JavaClass) => new Map<string, Callee[]>());

/** The overloads that take these arguments, less those that a nearer class overrides. */
export function overloadsOf(
  self: DeclaredType,
  call: MethodCall,
  from: DeclaredType = self,
): Callee[] {
  const found = new Map<string, Callee>();
  for (const owner of hierarchy(from).filter(isDeclared)) {
    for (const method of owner.declaration.methods) {
      if (method.name !== call.name || !takes(method, call)) continue;
      const signature = [
        method.receiver?.name,
        ...method.parameters.map(({ type }) => lastName(type.name)),
      ].join();
      // An abstract method may be met by a superclass that comes later in the hierarchy.
      if (!found.get(signature)?.method.body) found.set(signature, calleeOf(self, owner, method));
    }
  }
  return [...found.values()];
}

/** The same, on each class or enum constant that may stand behind the type. */
export function implementationsOf(type: DeclaredType, call: MethodCall): Callee[] {
  const key = `${typeSignature(type)} ${call.name} ${call.isReference ?? call.args.length}`;
  return cached(knownImplementations(type.declaration), key, () => findImplemented(type, call));
}

function findImplemented(type: DeclaredType, call: MethodCall): Callee[] {
  const { kind, modifiers, constants } = type.declaration;
  const own = overloadsOf(type, call);
  const isAbstract = kind === "interface" || modifiers.includes("abstract");
  if (isRemote(type.declaration) || (!isAbstract && own.length === 0)) return own;
  if (own.length > 0 && own.every(({ method }) => method.modifiers.includes("static"))) return own;

  const overriding = classpathOf(type.declaration)
    .subtypesOf(type.declaration)
    .filter((each) => each.kind !== "interface" && !each.modifiers.includes("abstract"))
    .flatMap((each) => overloadsOf(rawType(each), call))
    .filter(({ method }) => method.body);
  const ofConstants = constants
    .flatMap(({ methods }) => methods.filter(({ name }) => name === call.name))
    .map((method) => calleeOf(type, type, method));
  if (isAbstract)
    return overriding.length > 0 ? overriding : own.flatMap((each) => orFragment(each, call));
  const inherited = new Set(own.map(({ method }) => method));
  const others = [...overriding.filter(({ method }) => !inherited.has(method)), ...ofConstants];
  return [...own.filter(({ method }) => method.body || others.length === 0), ...others];
}

/** Of overloads with as many parameters, those that take objects of these classes. */
export function fittingOverloads(
  callees: Callee[],
  call: MethodCall,
  given: (DeclaredType | undefined)[],
): Callee[] {
  const fitting = callees.filter(({ owner, method }) =>
    method.parameters.every((parameter, index) => {
      const argument = given[argumentFor(call, parameter.name, index)];
      if (!argument) return true;
      const type = resolveType(parameter.type, owner, method);
      if (type.declaration) return ancestryOf(argument.declaration).includes(type.declaration);
      return type.name === "Serializable" || !/^(?:scalar|list|date)$/.test(shapeOf(type).kind);
    }),
  );
  return fitting.length > 0 ? fitting : callees;
}

/** Spring Data takes a method from a class that is named after its interface, with `Impl`. */
function orFragment(callee: Callee, call: MethodCall): Callee[] {
  const { self, owner } = callee;
  const classes = [self, owner].flatMap(({ declaration }) => {
    const name = `${declaration.name}Impl`;
    const subtype = classpathOf(owner.declaration)
      .subtypesOf(owner.declaration)
      .find((each) => each.name === name);
    return subtype ?? findClass(name, declaration) ?? [];
  });
  const found = classes.flatMap((each) => overloadsOf(rawType(each), call));
  return found.some(({ method }) => method.body) ? found : [callee];
}

/** The Kotlin functions of this name that are top-level or extensions, as seen from inside `self`. */
export function extensionsFor(self: DeclaredType, call: MethodCall): Callee[] {
  const facades = classpathOf(self.declaration)
    .facadesFor(call.name, self.declaration)
    .map(rawType);
  return [self, ...facades]
    .flatMap((holder) => overloadsOf(holder, call))
    .filter(({ method, owner }) => method.receiver ?? (!call.target && facades.includes(owner)));
}

/** One object for each method on each class, so that what is known of it can be remembered. */
export function calleeOf(self: DeclaredType, owner: DeclaredType, method: Method): Callee {
  return cached(knownCallees(method), typeSignature(self), () => ({ self, owner, method }));
}

/** Whether it runs while its object is being made. */
export function builds({ owner: { declaration }, method }: Callee): boolean {
  return [...declaration.constructors, ...makersOf(declaration)].includes(method);
}

/** The initialiser blocks of a class, and one more that works out the first values of its fields. */
export const makersOf = memoize((type: JavaClass): Method[] => {
  const { fields, constructors, line } = type;
  const initialisers = nonStatic(type.initialisers);
  const parts = nonStatic(fields).flatMap(({ value }) => value ?? []);
  if (!parts.some(({ kind }) => kind === "call" || kind === "new")) return initialisers;
  const parameters =
    constructors.find(({ modifiers }) => modifiers.includes("primary"))?.parameters ?? [];
  const returns = typeNamed("void", line);
  const signature = { name: "new", modifiers: [], annotations: [], typeParameters: [], line };
  return [
    ...initialisers,
    { ...signature, returns, parameters, body: "", result: { kind: "other", parts } },
  ];
});

/** The place of a parameter's argument, which Kotlin may give by name. */
export function argumentFor({ labels = [] }: MethodCall, parameter: string, index: number): number {
  return labels.includes(parameter) ? labels.indexOf(parameter) : labels[index] ? -1 : index;
}

function takes({ parameters, modifiers }: Method, { args, isReference }: MethodCall): boolean {
  const isVariadic = parameters.at(-1)?.type.name === "[]" && args.length >= parameters.length - 1;
  // Kotlin's arguments may be left to their defaults, which an override inherits without saying so.
  const mayLeaveOut = modifiers.includes("override") || parameters.some(({ value }) => value);
  const fits = mayLeaveOut ? args.length <= parameters.length : args.length === parameters.length;
  return isReference === true || isVariadic || fits;
}
