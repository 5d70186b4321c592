/** Java and Kotlin declarations as they are written: no name in them is resolved yet. */

/** An array is the name `[]` with its element as the one argument. A wildcard is its bound.
 * A type that is left to the compiler is `var`. */
export interface TypeName {
  name: string;
  args: TypeName[];
  annotations: AnnotationUse[];
  /** Absent in Java, whose types do not say. */
  isNullable?: boolean;
  line: number;
}

export type Expression =
  | { kind: "literal"; value: string | number | boolean | null }
  /** `isOwn` is a field that is written after `this.`, so no local variable hides it. */
  | { kind: "name"; name: string; isOwn?: boolean }
  | { kind: "array"; items: Expression[] }
  | { kind: "annotation"; annotation: AnnotationUse }
  | { kind: "class"; type: TypeName }
  | { kind: "unary"; operator: string; operand: Expression }
  | { kind: "binary"; operator: string; left: Expression; right: Expression }
  | { kind: "lambda"; parameter: string; parameters: string[]; body: Expression }
  /** A statement or a conditional expression. */
  | { kind: "if"; condition: Expression; whenTrue: Expression; whenFalse: Expression }
  | { kind: "return"; value: Expression }
  /** Any other code, such as a block, a loop or a `method` of an anonymous class, with the code inside it. */
  | { kind: "other"; parts?: Expression[]; method?: { name: string; parameters: string[] } }
  | Assignment
  | Creation
  | MethodCall;

export interface Assignment {
  kind: "assign";
  target: Expression;
  value: Expression;
  /** It builds on the old value, as `+=` and `++` do. */
  isCompound?: boolean;
  /** The type, where it declares a local variable. */
  declares?: TypeName;
}

export interface Creation {
  kind: "new";
  type: TypeName;
  args: Expression[];
  labels?: MethodCall["labels"];
  /** The members of an anonymous class. */
  body?: Expression;
}

export interface MethodCall {
  kind: "call";
  target?: Expression;
  name: string;
  args: Expression[];
  /** It is written `Type::method`, so its arguments are not known. */
  isReference?: boolean;
  /** It is written with Kotlin's `?.`, so it is skipped when its target is null. */
  isNullSafe?: boolean;
  /** The names of Kotlin's named arguments, by position. */
  labels?: (string | undefined)[];
  line: number;
}

export interface AnnotationUse {
  name: string;
  values: Map<string, Expression>;
  line: number;
}

export interface Javadoc {
  text: string;
  params: Map<string, string>;
  returns?: string;
  /** The classes that `{@link}` and `@see` name, as written. */
  links: string[];
  deprecated: boolean;
}

export interface Declaration {
  name: string;
  modifiers: string[];
  annotations: AnnotationUse[];
  doc?: Javadoc;
  line: number;
}

/** A field, a parameter or a record's component. */
export interface JavaVariable extends Declaration {
  type: TypeName;
  /** Its initial value, or a parameter's default. */
  value?: Expression;
  /** Those that Kotlin makes for a property. A computed one has no field behind them. */
  accessors?: { getter: boolean; setter: boolean; isComputed: boolean };
  /** A Kotlin property's own `get()` and `set(value)`, under those names. */
  accessorCode?: Method[];
}

export interface TypeParameter {
  name: string;
  bound?: TypeName;
}

export interface Method extends Declaration {
  typeParameters: TypeParameter[];
  /** The type that a Kotlin extension function is called on. */
  receiver?: TypeName;
  returns: TypeName;
  parameters: JavaVariable[];
  /** The source text of the body, which `SourceParser.body` parses on first need. */
  body: string;
  /** What it returns, where the body is that one expression. */
  result?: Expression;
  /** The default of an annotation's element. */
  value?: Expression;
}

export interface EnumConstant extends Declaration {
  args: Expression[];
  /** Those that it overrides for itself. */
  methods: Method[];
}

export interface JavaClass extends Declaration {
  kind: "class" | "interface" | "enum" | "record" | "annotation";
  qualifiedName: string;
  unit: CompilationUnit;
  outer?: JavaClass;
  typeParameters: TypeParameter[];
  /** The superclass first, then the interfaces. */
  supertypes: TypeName[];
  superclass?: TypeName;
  /** The type that a Kotlin `typealias` or value class stands for. */
  alias?: TypeName;
  /** A record's components are among them. */
  fields: JavaVariable[];
  methods: Method[];
  /** Kotlin's primary constructor has the modifier `primary`. */
  constructors: Method[];
  /** Java's initialiser blocks and Kotlin's `init` blocks. */
  initialisers: Method[];
  constants: EnumConstant[];
  nested: JavaClass[];
}

export interface SourceFile {
  /** The path as diagnostics show it. */
  name: string;
  path: string;
  /** The folder of the build module that holds it. */
  module: string;
  language: "Java" | "Kotlin";
  text: string;
}

export interface Import {
  name: string;
  /** The name that Kotlin's `as` gives it. */
  alias?: string;
  isStatic: boolean;
  wildcard: boolean;
}

export interface CompilationUnit {
  file: SourceFile;
  packageName: string;
  imports: Import[];
  classes: JavaClass[];
  /** The one of them that holds a Kotlin file's top-level functions and properties. */
  facade?: JavaClass;
  /** The first line, outside method bodies, that the grammar could not read. */
  errorLine?: number;
}

/** A parameter or a local variable, with the value that it starts with. */
interface Local {
  type: TypeName;
  value: Expression;
}

/** A method's code, with lists of what is in it. Its lambdas and anonymous classes are part of it. */
export interface MethodBody {
  code: Expression;
  locals: Map<string, Local>;
  /** The last call of each chain. The earlier ones are its targets. */
  calls: MethodCall[];
  everyCall: MethodCall[];
  created: Creation[];
  /** Declarations are among them, and so is what a call may hand to a lambda's parameters. */
  assignments: Assignment[];
  returned: Expression[];
  /** The grammar could not read all of it. */
  isPartial: boolean;
}

/** Reads either language onto this one model. */
export interface SourceParser {
  unit(file: SourceFile): CompilationUnit;
  /** Undefined for a method that has none. */
  body(owner: JavaClass, method: Method): MethodBody | undefined;
}

export function typeNamed(name: string, line = 0, args: TypeName[] = []): TypeName {
  return { name, args, annotations: [], line };
}

export function methodCall(
  name: string,
  target?: Expression,
  line = 0,
  args: Expression[] = [],
): MethodCall {
  return { kind: "call", target, name, args, line };
}

export function emptyClass(
  declaration: Declaration,
  kind: JavaClass["kind"],
  unit: CompilationUnit,
  outer?: JavaClass,
): JavaClass {
  const parent = outer?.qualifiedName ?? unit.packageName;
  const qualifiedName = parent ? `${parent}.${declaration.name}` : declaration.name;
  return {
    ...declaration,
    kind,
    qualifiedName,
    unit,
    outer,
    typeParameters: [],
    supertypes: [],
    fields: [],
    methods: [],
    constructors: [],
    initialisers: [],
    constants: [],
    nested: [],
  };
}

/** The fields or methods that belong to each object of a class. */
export function nonStatic<Member extends Declaration>(members: Member[]): Member[] {
  return members.filter(({ modifiers }) => !modifiers.includes("static"));
}
