import { join } from "node:path";
import { Language, type Node, Parser } from "web-tree-sitter";
import { PACKAGE_ROOT } from "../../../version.js";
import type { Body, CompilationUnit, JavaFile, Routine } from "../syntax.js";
import { readBodies } from "./bodies.js";
import { readRoutines, readUnit } from "./declarations.js";

const GRAMMAR = join(PACKAGE_ROOT, "dist", "spring", "grammar", "tree-sitter-java.wasm");

export interface JavaParser {
  unit(file: JavaFile): CompilationUnit;
  /** Every method of the file, those of anonymous classes included. */
  routines(file: JavaFile): Routine[];
  bodies(file: JavaFile): Body[];
}

let loading: Promise<JavaParser> | undefined;

export function loadParser(): Promise<JavaParser> {
  return (loading ??= createParser());
}

async function createParser(): Promise<JavaParser> {
  await Parser.init();
  const parser = new Parser();
  parser.setLanguage(await Language.load(GRAMMAR));

  // Trees live in wasm memory, which is never collected: copy what is needed, then free them.
  function withTree<T>(file: JavaFile, read: (root: Node) => T): T {
    const tree = parser.parse(file.text);
    if (!tree) throw new Error(`The Java parser gave no tree for ${file.name}.`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  }

  return {
    unit: (file) => withTree(file, (root) => readUnit(root, file)),
    routines: (file) => withTree(file, readRoutines),
    bodies: (file) => withTree(file, readBodies),
  };
}
