import { basename } from "node:path";
import { cached, lazy, memoize, memoizeByText } from "../../../base/lazy.js";
import type { Diagnostic, Location, Report } from "../../../compiler/diagnostics/diagnostic.js";
import { type Module, withDependencies } from "../build/modules.js";
import type { SourceTree } from "../build/tree.js";
import { withoutComments } from "../java/text.js";
import type {
  CompilationUnit,
  Import,
  JavaClass,
  Method,
  MethodBody,
  SourceFile,
  SourceParser,
} from "../syntax.js";
import { LIBRARY_SOURCES } from "./library-sources.js";

const loaders = new WeakMap<CompilationUnit, Classpath>();

/** Each class knows the classpath that read it, as a Java class knows its loader. */
export function classpathOf({ unit }: JavaClass): Classpath {
  return loaders.get(unit)!;
}

/** The class that a simple or dotted name means inside `scope`, if its source is here. */
export function findClass(name: string, scope: JavaClass): JavaClass | undefined {
  return classpathOf(scope).find(name, scope);
}

/** A class and all its supertypes whose source is here, nearest first. */
export function ancestryOf(type: JavaClass): JavaClass[] {
  const found = new Set([type]);
  for (const current of found) {
    for (const { name } of current.supertypes) {
      const parent = findClass(name, current);
      if (parent) found.add(parent);
    }
  }
  return [...found];
}

/** Undefined for a method that has no body. */
export function parsedBody(owner: JavaClass, method: Method): MethodBody | undefined {
  return classpathOf(owner).parser.body(owner, method);
}

export function bodiesOf(owner: JavaClass, methods = owner.methods): MethodBody[] {
  return methods.flatMap((method) => parsedBody(owner, method) ?? []);
}

export function locationOf(scope: JavaClass, line = scope.line): Location {
  return { file: scope.unit.file.name, line };
}

export function lastName(dotted: string): string {
  return dotted.slice(dotted.lastIndexOf(".") + 1);
}

/** All of a dotted name but its last part. */
export function qualifierOf(dotted: string): string {
  return dotted.slice(0, Math.max(dotted.lastIndexOf("."), 0));
}

/** The import that brings in a simple name. */
export function importOf(name: string, { unit }: JavaClass): Import | undefined {
  return unit.imports.find(
    (entry) => !entry.wildcard && (entry.alias ?? lastName(entry.name)) === name,
  );
}

function withNested(type: JavaClass): JavaClass[] {
  return [type, ...type.nested.flatMap(withNested)];
}

/** Finds classes by Java's rules of scope. A file is parsed only when something in it is needed. */
export class Classpath {
  readonly parser: SourceParser;
  readonly tree: SourceTree;
  readonly report: Report;
  /** The files that may declare each top-level class. */
  readonly #declaring = new Map<string, SourceFile[]>();
  readonly #packages = new Set<string>();

  readonly #resolved = memoize((_type: JavaClass) => new Map<string, JavaClass | undefined>());

  /** The files in which each name may be a supertype. */
  readonly #extending = lazy(() => {
    const files = new Map<string, Set<SourceFile>>();
    for (const file of this.tree.sourceFiles) {
      for (const name of supertypesNamedIn(file)) {
        files.set(name, (files.get(name) ?? new Set()).add(file));
      }
    }
    return files;
  });

  readonly #methodNames = lazy(() => new Set(this.tree.sourceFiles.flatMap(methodsDeclaredIn)));

  constructor(tree: SourceTree, parser: SourceParser, report: Report) {
    this.parser = parser;
    this.tree = tree;
    this.report = report;
    for (const file of tree.sourceFiles) this.#index(file);
    for (const [name, body] of Object.entries(LIBRARY_SOURCES)) {
      const text = `package ${qualifierOf(name)}; ${body}`;
      const path = `${lastName(name)}.java`;
      this.#index({ name: path, path, module: "", language: "Java", text });
    }
  }

  warn(problem: Omit<Diagnostic, "severity">): void {
    this.report({ severity: "warning", ...problem });
  }

  /** Whether the text of any file matches. */
  mentions(pattern: RegExp): boolean {
    return this.tree.sourceFiles.some(({ text }) => pattern.test(text));
  }

  /** Every class, nested ones too, of the files whose text matches. */
  classesMentioning(pattern: RegExp): JavaClass[] {
    return this.tree.sourceFiles
      .filter((file) => pattern.test(file.text))
      .flatMap((file) => this.#unit(file).classes.flatMap(withNested));
  }

  /** Every class and interface that descends from this one. */
  readonly subtypesOf = memoize((type: JavaClass): JavaClass[] => {
    const found = new Set([type]);
    for (const parent of found) {
      for (const file of this.#extending().get(parent.name) ?? []) {
        for (const each of this.#unit(file).classes.flatMap(withNested)) {
          if (each.supertypes.some(({ name }) => this.find(name, each) === parent)) found.add(each);
        }
      }
    }
    return [...found].slice(1);
  });

  /** Whether any class of the source has a method of this name. */
  declaresMethod(name: string): boolean {
    return this.#methodNames().has(name);
  }

  /** Whether any of the source is in this package. */
  hasPackage(name: string): boolean {
    return this.#packages.has(name);
  }

  /** The facades that may hold the Kotlin function or property that a simple name means inside `scope`. */
  facadesFor(name: string, scope: JavaClass): JavaClass[] {
    const { file, imports, packageName } = scope.unit;
    if (file.language !== "Kotlin") return [];
    const packages = [
      packageName,
      ...imports.filter(({ wildcard }) => wildcard).map((entry) => entry.name),
    ];
    const names = [
      importOf(name, scope)?.name ?? [],
      packages.map((each) => `${each}.${name}`),
    ].flat();
    const files = names.flatMap((each) => this.#declaring.get(each) ?? []);
    const topLevel = files.filter(({ language }) => language === "Kotlin");
    return [...new Set([file, ...topLevel])].flatMap((each) => this.#unit(each).facade ?? []);
  }

  /** The module in that folder, and those it depends on. */
  readonly modulesOf = memoizeByText((folder): Module[] => {
    const own = this.tree.modules.find((module) => module.folder === folder);
    return own ? withDependencies(own, this.tree.modules) : [];
  });

  find(name: string, scope: JavaClass): JavaClass | undefined {
    const known = this.#resolved(scope);
    if (!known.has(name)) {
      // Looking a supertype up passes through the supertypes: this entry ends that loop.
      known.set(name, undefined);
      const [first = "", ...rest] = name.split(".");
      const start = this.#simple(first, scope);
      known.set(name, start ? this.#descend(start, rest) : this.findQualified(name, scope));
    }
    return known.get(name);
  }

  findQualified(name: string, scope: JavaClass): JavaClass | undefined {
    const parts = name.split(".");
    for (let index = parts.length - 1; index > 0; index--) {
      const top = this.#inPackage(parts.slice(0, index).join("."), parts[index] ?? "", scope);
      if (top) return this.#descend(top, parts.slice(index + 1));
    }
    return undefined;
  }

  #simple(name: string, scope: JavaClass): JavaClass | undefined {
    for (let type: JavaClass | undefined = scope; type; type = type.outer) {
      // Inherited members are not in scope in the `extends` clause itself.
      const inHeader = type.supertypes.some((parent) => parent.name.split(".")[0] === name);
      const member = inHeader ? undefined : this.#descend(type, [name]);
      if (member) return member;
    }
    const { classes, imports, packageName } = scope.unit;
    const sibling = classes.find((type) => type.name === name);
    if (sibling) return sibling;
    const imported = importOf(name, scope);
    if (imported) return this.findQualified(imported.name, scope);

    let found = this.#inPackage(packageName, name, scope);
    for (const entry of imports) {
      if (entry.wildcard) found ??= this.findQualified(`${entry.name}.${name}`, scope);
    }
    return found;
  }

  #descend(start: JavaClass, names: string[]): JavaClass | undefined {
    let type: JavaClass | undefined = start;
    for (const name of names) {
      type &&= ancestryOf(type)
        .flatMap((owner) => owner.nested)
        .find((nested) => nested.name === name);
    }
    return type;
  }

  #inPackage(packageName: string, name: string, scope: JavaClass): JavaClass | undefined {
    const files = this.#declaring.get(`${packageName}.${name}`);
    if (!files) return undefined;

    // Modules may each have a class of one name: the nearest on the classpath wins.
    const modules = files.length > 1 ? this.modulesOf(scope.unit.file.module) : [];
    const nearest = modules.flatMap(({ folder }) => files.filter((file) => file.module === folder));
    for (const file of [...nearest, ...files]) {
      const type = this.#unit(file).classes.find((candidate) => candidate.name === name);
      if (type) return type;
    }
    return undefined;
  }

  #index(file: SourceFile): void {
    const packageName = packageIn(file);
    this.#packages.add(packageName);
    for (const name of new Set(namesDeclaredIn(file)))
      cached(this.#declaring, `${packageName}.${name}`, () => []).push(file);
  }

  readonly #unit = memoize((file: SourceFile): CompilationUnit => {
    const unit = this.parser.unit(file);
    loaders.set(unit, this);
    if (unit.errorLine !== undefined) {
      this.warn({
        code: "java-syntax",
        message: `This is not ${file.language} that mcpkiln can parse. Endpoints or fields near it may be missing.`,
        fix: "Check that the file compiles.",
        location: { file: file.name, line: unit.errorLine },
      });
    }
    return unit;
  });
}

// What a file may declare, from its text alone. This only chooses the files to parse, so too many names do no harm.

const KOTLIN_CLASS = /\b(?:class|interface|object|typealias) +([\w$]+)/g;
const KOTLIN_PROPERTY = /^(?=\S)[^(\n]*?\bva[lr] `?(\w+)/gm;
const KOTLIN_FUNCTION = /^(?=\S)[^(\n]*?\bfun [^(\n]*?(\w+)`?\(/gm;

function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

function packageIn({ text, language }: SourceFile): string {
  if (language === "Kotlin")
    return /^[ \t]*package +([\w.`]+)/m.exec(text)?.[1]?.replaceAll("`", "") ?? "";
  const header = withoutComments(text.slice(0, Math.max(text.search(/^import /m), 0)) || text);
  return /\bpackage\s+([^\s;]+)\s*;/.exec(header)?.[1] ?? "";
}

/** Its top-level classes, and in Kotlin its top-level functions and properties. */
function namesDeclaredIn({ text, path, language }: SourceFile): string[] {
  if (language === "Kotlin")
    return [KOTLIN_CLASS, KOTLIN_PROPERTY, KOTLIN_FUNCTION].flatMap((each) => captured(text, each));
  // A class that is not public may stand in a file of another name.
  const others = /^(?=\S)[^\n/*{]*?\b(?:class|interface|enum|record) +([\w$]+)/gm;
  return [basename(path, ".java"), ...captured(text, others)];
}

function supertypesNamedIn({ text, language }: SourceFile): string[] {
  if (language === "Kotlin") return captured(text, /[:,]\s*(?:\w+\.)*([A-Z]\w*)/g);
  const clauses = text.match(/\b(?:extends|implements)\s[^{;]{1,400}/g) ?? [];
  return clauses.join(" ").match(/[A-Z][\w$]*/g) ?? [];
}

function methodsDeclaredIn({ text, language }: SourceFile): string[] {
  return captured(
    text,
    language === "Kotlin"
      ? /\bfun [^(\n]*?(\w+)`?\(/g
      : /\b(?:public|protected) [^(=;{\n]*?(\w+)\(/g,
  );
}
