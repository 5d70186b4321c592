import { join } from "node:path";
import { Language, type Node, Parser } from "web-tree-sitter";
import { lazy, memoize } from "../../base/lazy.js";
import { PACKAGE_ROOT } from "../../version.js";
import * as java from "./java/declarations.js";
import * as kotlin from "./kotlin/declarations.js";
import { readBody } from "./kotlin/expressions.js";
import { outlineOf } from "./kotlin/outline.js";
import { bodyOf } from "./model/body.js";
import type { Body, CompilationUnit, JavaClass, Method, Routine, SourceFile } from "./syntax.js";

const GRAMMARS = join(PACKAGE_ROOT, "dist", "spring", "grammar");

/** Reads either language onto the one model of `syntax.ts`. */
export interface SourceParser {
  unit(file: SourceFile): CompilationUnit;
  /** Every method of the file, those of anonymous classes included. */
  routines(unit: CompilationUnit): Routine[];
  /** Undefined for a method that has none. */
  body(owner: JavaClass, method: Method): Body | undefined;
}

const start = lazy(() => Parser.init());
const PARSERS = { Java: lazy(() => parserFor("java")), Kotlin: lazy(() => parserFor("kotlin")) };

async function parserFor(name: string): Promise<Parser> {
  await start();
  return new Parser().setLanguage(await Language.load(join(GRAMMARS, `tree-sitter-${name}.wasm`)));
}

/** Kotlin's grammar is large, so it is loaded only for a tree that needs it. */
export async function loadParser(files: SourceFile[]): Promise<SourceParser> {
  const parsers = {
    Java: await PARSERS.Java(),
    Kotlin: files.some(({ language }) => language === "Kotlin")
      ? await PARSERS.Kotlin()
      : undefined,
  };

  // Trees live in wasm memory, which is never collected: copy what is needed, then free them.
  function withTree<T>(file: SourceFile, text: string, read: (root: Node) => T): T {
    const tree = parsers[file.language]?.parse(text);
    if (!tree) throw new Error(`The ${file.language} parser gave no tree for ${file.name}.`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  const javaBodies = memoize((file: SourceFile) => withTree(file, file.text, java.readBodies));
  const bodies = new WeakMap<Method, Body>();
  function bodyIn(file: SourceFile, method: Method): Body {
    if (bodies.has(method)) return bodies.get(method)!;
    const { name, line, body, parameters } = method;
    // A Kotlin body is parsed as a file of its own, whose lines count from the function's.
    const parsed =
      file.language === "Java"
        ? javaBodies(file).get(java.bodyKey(name, line, body))
        : withTree(file, `${"\n".repeat(line - 1)}fun body() ${body}\n`, (root) => ({
            code: readBody(root),
            isPartial: root.hasError,
          }));
    const made = bodyOf(parsed?.code ?? { kind: "other" }, parameters, parsed?.isPartial ?? true);
    bodies.set(method, made);
    return made;
  }
  const methodsIn = (type: JavaClass): Method[] => [
    ...type.methods,
    ...type.nested.flatMap(methodsIn),
  ];
  return {
    unit(file) {
      if (file.language === "Java")
        return withTree(file, file.text, (root) => java.readUnit(root, file));
      const outline = outlineOf(file.text);
      return withTree(file, outline.declarations, (root) => kotlin.readUnit(root, file, outline));
    },
    routines({ file, classes }) {
      if (file.language === "Java") return withTree(file, file.text, java.readRoutines);
      return classes.flatMap(methodsIn).map((method) => {
        const { locals, everyCall } = bodyIn(file, method);
        const { name, parameters } = method;
        const own = [...locals].filter(
          ([local]) => !parameters.some((each) => each.name === local),
        );
        const values = new Map(own.map(([local, { value }]) => [local, value]));
        return { name, parameters, locals: values, calls: everyCall };
      });
    },
    body: ({ unit }, method) => (method.body ? bodyIn(unit.file, method) : undefined),
  };
}
