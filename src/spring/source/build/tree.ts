import { type Dirent, existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { isInside } from "../../../base/inside.js";
import type { Report } from "../../../compiler/diagnostics/diagnostic.js";
import { decodeFile } from "../../../compiler/input/decode.js";
import type { ReadOptions } from "../../../compiler/openapi/source.js";
import { markupCharset } from "../../../wire/charset.js";
import { sortedBy } from "../../../base/order.js";
import type { SourceFile } from "../syntax.js";
import { bootVersionInGradle, createModule, type Module } from "./modules.js";

const GRADLE_FILES = ["build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS = [
  "settings.gradle",
  "settings.gradle.kts",
  "gradle.properties",
  "gradle/libs.versions.toml",
];
const BUILD_FILES = ["pom.xml", ...GRADLE_FILES];
const OUTPUT_FOLDERS = new Set(["target", "build", "out", "bin", "buildSrc", "test", "tests"]);
const TEST_SOURCE_SET = /^(?:test.*|it|jmh|e2e|.*Tests?|.*-tests?)$/;
const SETTINGS_FILE = /^(?:application|bootstrap)(?:-.+)?\.(?:ya?ml|properties)$/;
/** In Maven or Gradle. UTF-8 needs no saying. */
const SOURCE_ENCODING = /(?:sourceEncoding>|<encoding>|\.encoding\s*=\s*["'])\s*(?!utf)([\w-]+)/i;
const SPEC_FILE = /(?:openapi|swagger|\bapi\b).*\.(?:ya?ml|json)$/i;

export interface SourceTree {
  modules: Module[];
  sourceFiles: SourceFile[];
  /** Those among the sources, where MyBatis keeps its SQL. */
  xmlFiles: string[];
  /** The text of a file, or nothing, with a warning, if it cannot be read. */
  read(path: string): string;
  /** A path as diagnostics show it. */
  display(path: string): string;
}

/** The top of the build that a folder is part of. Sibling modules hold its DTOs and its settings. */
export function buildRoot(folder: string): string {
  const above = /^(.*)[\\/]src(?:[\\/]main(?:[\\/].*)?)?$/.exec(folder)?.[1];
  let root = above && BUILD_FILES.some((name) => existsSync(join(above, name))) ? above : folder;
  for (let parent = dirname(root); parent !== dirname(parent); parent = dirname(parent)) {
    if (listsModule(parent, relative(parent, root).split(sep))) root = parent;
  }
  return root;
}

function listsModule(parent: string, path: string[]): boolean {
  const text = (name: string): string =>
    existsSync(join(parent, name)) ? readFileSync(join(parent, name), "utf8") : "";
  const included = (text("settings.gradle") + text("settings.gradle.kts")).matchAll(
    /["']:?([^"'\n]+)["']/g,
  );
  return (
    text("pom.xml").includes(`<module>${path.join("/")}</module>`) ||
    [...included].some((match) => match[1] === path.join(":"))
  );
}

/** Reads the sources under `root`, but no tests, build output or linked folders. */
export function scanTree(
  root: string,
  { cwd, otherCharset }: ReadOptions,
  report: Report,
): SourceTree {
  const display = (path: string): string =>
    (isInside(cwd, path) ? relative(cwd, path) || "." : path).replaceAll(sep, "/");

  function attempt<T>(path: string, action: () => T): T | undefined {
    try {
      return action();
    } catch (error) {
      report({
        severity: "warning",
        code: "java-unreadable",
        message: `This could not be read, and was left out: ${(error as Error).message}`,
        fix: "Check that you may read it, and that it is UTF-8 text.",
        location: { file: display(path) },
      });
      return undefined;
    }
  }

  /** The charset that the build states for its sources. */
  let declared: string | undefined;
  const decode = (path: string, bytes: Uint8Array): string =>
    decodeFile(bytes, display(path), (_, name) =>
      // Spring reads a properties file as Latin-1, whatever its comments were written in.
      path.endsWith(".properties")
        ? "latin1"
        : (markupCharset(bytes) ?? declared ?? otherCharset?.(bytes, name)),
    );
  const read = (path: string): string =>
    attempt(path, () => decode(path, readFileSync(path))) ?? "";
  // Leaving a class out would silently lose its routes, so one that cannot be decoded is an error.
  const readClass = (path: string): string =>
    decode(path, attempt(path, () => readFileSync(path)) ?? Buffer.alloc(0));
  const tree: SourceTree = { modules: [], sourceFiles: [], xmlFiles: [], read, display };

  function openModule(folder: string, entries: Dirent[], enclosing?: Module): Module {
    const text = (names: string[]): string | undefined => {
      const entry = entries.find(({ name }) => names.includes(name));
      return entry && read(join(folder, entry.name));
    };
    const build = entries.filter(({ name }) => BUILD_FILES.includes(name));
    for (const { name } of build) {
      const ascii = attempt(folder, () => readFileSync(join(folder, name), "latin1")) ?? "";
      declared = SOURCE_ENCODING.exec(ascii)?.[1] ?? declared;
    }
    const module = createModule(folder, { pom: text(["pom.xml"]), gradle: text(GRADLE_FILES) });
    if (!text(["pom.xml"])) {
      const settings = GRADLE_SETTINGS.map((name) => join(folder, name)).filter(existsSync);
      module.bootVersion ??=
        bootVersionInGradle(settings.map(read).join("\n")) ?? enclosing?.bootVersion;
    }
    tree.modules.push(module);
    return module;
  }

  function walk(folder: string, enclosing: Module | undefined, inSources: boolean): void {
    const listed = attempt(folder, () => readdirSync(folder, { withFileTypes: true })) ?? [];
    const entries = sortedBy(listed, (entry) => entry.name);
    const startsModule =
      !inSources &&
      entries.some(
        ({ name }) =>
          BUILD_FILES.includes(name) || (name === "src" && existsSync(join(folder, name, "main"))),
      );
    const module = enclosing && !startsModule ? enclosing : openModule(folder, entries, enclosing);

    for (const entry of entries) {
      const { name } = entry;
      const path = join(folder, name);
      if (name.startsWith(".") || name === "node_modules") continue;
      if (entry.isDirectory()) {
        // Deeper down, `build` and `test` are ordinary package names.
        if (folder === module.folder && OUTPUT_FOLDERS.has(name)) continue;
        if (!inSources && basename(folder) === "src" && TEST_SOURCE_SET.test(name)) continue;
        walk(path, module, inSources || (name === "main" && basename(folder) === "src"));
      } else if (/\.(?:java|kt)$/.test(name)) {
        const language = name.endsWith(".kt") ? "Kotlin" : "Java";
        const text = readClass(path);
        tree.sourceFiles.push({ name: display(path), path, module: module.folder, language, text });
      } else if (name.endsWith(".xml") && name !== "pom.xml") tree.xmlFiles.push(path);
      else if (SETTINGS_FILE.test(name)) module.settingsFiles.push(path);
      else if (SPEC_FILE.test(name)) module.specFiles.push(path);
    }
  }

  walk(root, undefined, false);
  return tree;
}
