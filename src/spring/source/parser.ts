import { join } from "node:path";
import { Language, type Node, Parser } from "web-tree-sitter";
import { lazy, memoize } from "../../base/lazy.js";
import { PACKAGE_ROOT } from "../../version.js";
import { readBodies } from "./java/bodies.js";
import * as java from "./java/declarations.js";
import { readBody, routineOf, standaloneBody } from "./kotlin/bodies.js";
import * as kotlin from "./kotlin/declarations.js";
import { outlineOf } from "./kotlin/outline.js";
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

  const javaBodies = memoize((file: SourceFile) => withTree(file, file.text, readBodies));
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
      return classes
        .flatMap(methodsIn)
        .map((method) => withTree(file, standaloneBody(method), (root) => routineOf(root, method)));
    },
    body({ unit: { file } }, method) {
      if (!method.body) return undefined;
      return file.language === "Java"
        ? javaBodies(file).find(({ name, line }) => name === method.name && line === method.line)
        : withTree(file, standaloneBody(method), (root) => readBody(root, method));
    },
  };
}
