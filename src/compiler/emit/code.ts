import { posix } from "node:path";
import { isLosslessNumber } from "lossless-json";
import { RUNTIME } from "./paths.js";
import type { JsonObject } from "../../base/json.js";
import { compareText, sortedBy } from "../../base/order.js";

const IDENTIFIER = /^[A-Za-z_$][\w$]*$/;

// Line separators end a comment, and direction marks make code read differently than it runs.
const INVISIBLE = /[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g;

// Test runners look for these anywhere in a file's text, even inside a string.
const TEST_DIRECTIVE = /@(?=(?:vitest|jest)-|module-tag)/g;

type ImportKind = "type" | "value";

/** Source text to place in a literal as it is. */
export class Code {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export function quote(text: string): string {
  const escaped = (mark: string): string =>
    `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(INVISIBLE, escaped).replace(TEST_DIRECTIVE, escaped);
}

/** A key in a type. */
export function typeKey(name: string): string {
  return IDENTIFIER.test(name) ? name : quote(name);
}

/** A key in an object literal, where a plain `__proto__` would set the prototype. */
export function objectKey(name: string): string {
  return name === "__proto__" ? `[${quote(name)}]` : typeKey(name);
}

/** A doc comment and its line end, or nothing for no text. */
export function docComment(text: string | undefined): string {
  const safe = text?.replace(INVISIBLE, " ").replaceAll("*/", "*\\/").trim();
  if (!safe) return "";
  // The compiler and bundlers obey some tags, such as @ts-ignore and @jsx.
  const lines = safe
    .replace(/@(?=ts-|jsx|__|license|preserve|vite)/g, "\\@")
    .replace(TEST_DIRECTIVE, "@ ")
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/\p{Cc}/gu, " ").trimEnd());
  if (lines.length === 1) return `/** ${lines[0]} */\n`;
  return `/**\n${lines.map((line) => ` * ${line}`.trimEnd()).join("\n")}\n */\n`;
}

/** One TypeScript module. Text from a spec enters only through its methods and the functions above. */
export class CodeFile {
  readonly path: string;
  readonly #imports = new Map<string, Map<string, ImportKind>>();
  readonly #blocks: string[] = [];

  constructor(path: string) {
    this.path = path;
  }

  /** Imports `name` from a package, or from a project path ending in `.ts` or `.js`, and returns it. */
  use(name: string, from: string): string {
    return this.#import(name, from, "value");
  }

  useType(name: string, from: string): string {
    return this.#import(name, from, "type");
  }

  /** The specifier that leads from this file to a project path. */
  specifier(target: string): string {
    const relative = posix.relative(`/${posix.dirname(this.path)}`, `/${target}`);
    return (relative.startsWith("../") ? relative : `./${relative}`).replace(/\.ts$/, ".js");
  }

  /** Any JSON value as an expression. Undefined properties are left out. */
  literal(value: unknown): string {
    if (typeof value === "string") return quote(value);
    if (typeof value !== "object" || value === null) return String(value);
    if (value instanceof Code) return value.text;
    if (Array.isArray(value)) return `[${value.map((item) => this.literal(item)).join(", ")}]`;
    if (Object.getPrototypeOf(value) !== Object.prototype && isLosslessNumber(value)) {
      return `${this.use("exactNumber", RUNTIME.generated)}(${quote(value.value)})`;
    }
    const members: string[] = [];
    for (const key of Object.keys(value)) {
      const member = (value as JsonObject)[key];
      if (member !== undefined) members.push(`${objectKey(key)}: ${this.literal(member)}`);
    }
    return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
  }

  add(block: string): void {
    this.#blocks.push(block);
  }

  /** The module, unformatted, with its imports first. */
  toString(): string {
    const imports = [...this.#imports].map(([from, names]) => {
      const isLocal = /\.[jt]s$/.test(from);
      const specifier = isLocal ? this.specifier(from) : from;
      return { order: `${Number(isLocal)}${specifier}`, line: importLine(names, specifier) };
    });
    const head = sortedBy(imports, ({ order }) => order).map(({ line }) => line);
    return `${[head.join("\n"), ...this.#blocks].filter(Boolean).join("\n\n")}\n`;
  }

  #import(name: string, from: string, kind: ImportKind): string {
    if (from === this.path) return name;
    let names = this.#imports.get(from);
    if (!names) this.#imports.set(from, (names = new Map<string, ImportKind>()));
    if (names.get(name) !== "value") names.set(name, kind);
    return name;
  }
}

function importLine(names: ReadonlyMap<string, ImportKind>, specifier: string): string {
  const from = `from ${quote(specifier)};`;
  // A namespace import lets the bundler drop the parts of Zod that are not used.
  if (specifier === "zod" && names.size === 1 && names.has("z")) return `import * as z ${from}`;
  const sorted = [...names.keys()].sort(compareText);
  if (sorted.every((name) => names.get(name) === "type")) {
    return `import type { ${sorted.join(", ")} } ${from}`;
  }
  const members = sorted.map((name) => (names.get(name) === "type" ? `type ${name}` : name));
  return `import { ${members.join(", ")} } ${from}`;
}
