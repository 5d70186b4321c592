import { join } from "node:path";
import { Language, type Node, Parser } from "web-tree-sitter";
import { cached, lazy } from "../../base/lazy.js";
import { PACKAGE_ROOT } from "../../version.js";
import * as java from "./java/declarations.js";
import * as kotlin from "./kotlin/declarations.js";
import { fileOf, readKotlinBody } from "./kotlin/expressions.js";
import { outlineOf } from "./kotlin/outline.js";
import { methodBodyOf } from "./model/body.js";
import type { Method, MethodBody, SourceFile, SourceParser } from "./syntax.js";

const GRAMMARS = join(PACKAGE_ROOT, "dist", "spring", "grammar");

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

  const bodies = new WeakMap<Method, MethodBody>();
  /** Few bodies are needed, so each is parsed as a file of its own, which starts at its method's line. */
  function bodyIn(file: SourceFile, { line, body, parameters }: Method): MethodBody {
    const isJava = file.language === "Java";
    const text = isJava ? `class C { C() ${body} }` : fileOf(body);
    return withTree(file, "\n".repeat(line - 1) + text, (root) =>
      methodBodyOf(
        isJava ? java.readJavaBody(root) : readKotlinBody(root),
        parameters,
        root.hasError,
      ),
    );
  }
  return {
    unit(file) {
      if (file.language === "Java")
        return withTree(file, file.text, (root) => java.readJavaUnit(root, file));
      const outline = outlineOf(file.text);
      return withTree(file, outline.declarations, (root) =>
        kotlin.readKotlinUnit(root, file, outline),
      );
    },
    body: ({ unit }, method) =>
      method.body ? cached(bodies, method, () => bodyIn(unit.file, method)) : undefined,
  };
}
