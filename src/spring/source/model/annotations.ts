import { cached } from "../../../base/lazy.js";
import type { Location } from "../../../compiler/diagnostics/diagnostic.js";
import type { AnnotationUse, Expression, JavaClass } from "../syntax.js";
import { ancestryOf, findClass, lastName, locationOf } from "./classpath.js";
import { type Constant, evaluate } from "./constants.js";
import { type JavaType, qualifiedNameIn, rawType, resolveType } from "./types.js";

/** An attribute keeps its own scope, since a composed annotation passes it on to another file's. */
interface Attribute {
  expression: Expression;
  scope: JavaClass;
}

/** An annotation in use. Each reader takes an attribute's aliases, and reads the first that is set. */
export class Annotation {
  readonly name: string;
  readonly qualifiedName: string;
  readonly location: Location;
  readonly declaration: JavaClass | undefined;
  readonly #attributes = new Map<string, Attribute>();

  constructor(use: AnnotationUse, scope: JavaClass) {
    this.qualifiedName = qualifiedNameIn(use.name, scope);
    // Swagger's @RequestBody only documents, and must not be taken for Spring's.
    const documents =
      this.qualifiedName.startsWith("io.swagger.") && use.name.endsWith("RequestBody");
    this.name = documents ? "SwaggerRequestBody" : lastName(this.qualifiedName);
    this.location = locationOf(scope, use.line);
    this.declaration = findClass(use.name, scope);
    for (const [key, expression] of use.values) this.#attributes.set(key, { expression, scope });
  }

  has(key: string): boolean {
    return this.#items([key]).length > 0;
  }

  /** An element is undefined where it is a constant whose source is not here. */
  constants(...keys: string[]): (Constant | undefined)[] {
    return this.#items(keys).map(({ expression, scope }) => evaluate(expression, scope));
  }

  strings(...keys: string[]): string[] {
    return this.constants(...keys)
      .filter((value) => value !== undefined && value !== "")
      .map(String);
  }

  string(...keys: string[]): string | undefined {
    return keys.flatMap((key) => this.strings(key))[0];
  }

  number(key: string): number | undefined {
    const value = Number(this.string(key));
    return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : undefined;
  }

  boolean(key: string): boolean | undefined {
    const [value] = this.constants(key);
    return typeof value === "boolean" ? value : undefined;
  }

  /** Names as written, such as `RequestMethod.GET`. */
  references(...keys: string[]): string[] {
    const namesIn = (expression: Expression): string[] => {
      if (expression.kind === "binary") return [expression.left, expression.right].flatMap(namesIn);
      return expression.kind === "name" ? [expression.name] : [];
    };
    return this.#items(keys).flatMap(({ expression }) => namesIn(expression));
  }

  /** The simple name of an enum constant. */
  choice(...keys: string[]): string | undefined {
    return this.references(...keys).map(lastName)[0];
  }

  types(...keys: string[]): JavaType[] {
    return this.#items(keys).flatMap(({ expression, scope }) =>
      expression.kind === "class" ? resolveType(expression.type, rawType(scope)) : [],
    );
  }

  /** The classes that any of its attributes name. */
  classes(): JavaType[] {
    return [...this.#attributes.keys()].flatMap((key) => this.types(key));
  }

  nested(...keys: string[]): Annotation[] {
    return this.#items(keys).flatMap(({ expression, scope }) =>
      expression.kind === "annotation" ? new Annotation(expression.annotation, scope) : [],
    );
  }

  /** This annotation and those it is composed of, with its attributes passed on to them. */
  expand(trail: readonly JavaClass[] = []): Annotation[] {
    const { declaration } = this;
    if (!declaration || trail.includes(declaration)) return [this];
    // Where any one of its constraints is enough, none of them is a rule.
    const composition = declaration.annotations.find(
      ({ name }) => lastName(name) === "ConstraintComposition",
    );
    if (
      composition &&
      (new Annotation(composition, declaration).choice("value") ?? "AND") !== "AND"
    )
      return [this];
    const parts = declaration.annotations.flatMap((use) => {
      const part = new Annotation(use, declaration);
      this.#passOn(part, declaration);
      return part.expand([...trail, declaration]);
    });
    return [this, ...parts];
  }

  #passOn(part: Annotation, declaration: JavaClass): void {
    for (const element of declaration.methods) {
      const attribute =
        this.#attributes.get(element.name) ??
        (element.value && { expression: element.value, scope: declaration });
      if (!attribute) continue;
      const use = element.annotations.find(({ name }) => lastName(name) === "AliasFor");
      const alias = use && new Annotation(use, declaration);
      const target = alias?.types("annotation")[0]?.name;
      const key = alias?.string("attribute", "value") ?? element.name;
      // @GetMapping is itself composed of @RequestMapping. With no target, equal names pair up.
      const matches = target
        ? target === part.name || (target === "RequestMapping" && part.name.endsWith("Mapping"))
        : key !== "value";
      const isBlank = !this.#attributes.has(element.name) && isEmpty(attribute.expression);
      if (matches && !isBlank) part.#attributes.set(key, attribute);
    }
  }

  #items(keys: string[]): Attribute[] {
    for (const key of keys) {
      const attribute = this.#attributes.get(key);
      if (!attribute) continue;
      const { expression, scope } = attribute;
      const items = expression.kind === "array" ? expression.items : [expression];
      if (items.length > 0) return items.map((item) => ({ expression: item, scope }));
    }
    return [];
  }
}

function isEmpty(expression: Expression): boolean {
  return expression.kind === "array"
    ? expression.items.length === 0
    : expression.kind === "literal" && expression.value === "";
}

const expanded = new WeakMap<AnnotationUse[], Annotation[]>();

/** The annotations on a declaration in `scope`, and all that they are composed of. */
export function annotationsOf(
  { annotations }: { annotations: AnnotationUse[] },
  scope: JavaClass,
): Annotation[] {
  return cached(expanded, annotations, () =>
    annotations.flatMap((use) => new Annotation(use, scope).expand()),
  );
}

/** The annotations of a class, then those of its supertypes. */
export function inheritedAnnotations(type: JavaClass): Annotation[] {
  return ancestryOf(type).flatMap((owner) => annotationsOf(owner, owner));
}

export function named(
  annotations: readonly Annotation[],
  ...names: string[]
): Annotation | undefined {
  return annotations.find((annotation) => names.includes(annotation.name));
}

/** The first of these annotations that a class itself has. */
export function annotationOn(declaration: JavaClass, ...names: string[]): Annotation | undefined {
  return named(annotationsOf(declaration, declaration), ...names);
}

/** A parameter with its type resolved, and the annotations that it has or inherits. */
export interface AnnotatedParameter {
  name: string;
  type: JavaType;
  annotations: Annotation[];
}
