import { basename } from "node:path";
import { withoutComments } from "../java/text.js";
import type { SourceFile } from "../syntax.js";

// What a file may declare, from its text alone. This only chooses the files to parse, so too many names do no harm.

const KOTLIN_CLASS = /\b(?:class|interface|object|typealias) +([\w$]+)/g;
const KOTLIN_PROPERTY = /^(?=\S)[^(\n]*?\bva[lr] `?(\w+)/gm;
const KOTLIN_FUNCTION = /^(?=\S)[^(\n]*?\bfun [^(\n]*?(\w+)`?\(/gm;

function captured(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

export function packageIn({ text, language }: SourceFile): string {
  if (language === "Kotlin")
    return /^[ \t]*package +([\w.`]+)/m.exec(text)?.[1]?.replaceAll("`", "") ?? "";
  const header = withoutComments(text.slice(0, Math.max(text.search(/^import /m), 0)) || text);
  return /\bpackage\s+([^\s;]+)\s*;/.exec(header)?.[1] ?? "";
}

/** Its top-level classes, and in Kotlin its top-level functions and properties. */
export function namesDeclaredIn({ text, path, language }: SourceFile): string[] {
  if (language === "Kotlin")
    return [KOTLIN_CLASS, KOTLIN_PROPERTY, KOTLIN_FUNCTION].flatMap((each) => captured(text, each));
  // A class that is not public may stand in a file of another name.
  const others = /^(?=\S)[^\n/*{]*?\b(?:class|interface|enum|record) +([\w$]+)/gm;
  return [basename(path, ".java"), ...captured(text, others)];
}

export function supertypesNamedIn({ text, language }: SourceFile): string[] {
  if (language === "Kotlin") return captured(text, /[:,]\s*(?:\w+\.)*([A-Z]\w*)/g);
  const clauses = text.match(/\b(?:extends|implements)\s[^{;]{1,400}/g) ?? [];
  return clauses.join(" ").match(/[A-Z][\w$]*/g) ?? [];
}

export function methodsDeclaredIn({ text, language }: SourceFile): string[] {
  return captured(
    text,
    language === "Kotlin"
      ? /\bfun [^(\n]*?(\w+)`?\(/g
      : /\b(?:public|protected) [^(=;{\n]*?(\w+)\(/g,
  );
}
