import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { sortedBy } from "../../../base/order.js";
import type { CodeDefinition } from "./syntax.js";

const OWN_SOURCE = /^src\/(?!(?:generated|runtime)\/).*(?<!\.test|\.d)\.[cm]?[jt]s$/;
const MAY_DEFINE = /\bdefine(?:Tool|Resource|Prompt)\s*[(<]|\btools:\s*\[\s*\{/;

const OWN_CODE = /^(?:src|test)\/(?!(?:generated|runtime)\/).*\.[cm]?[jt]sx?$/;
const IMPORT_OF_TYPES = /\/generated\/((?:schemas|tools)\/[^"'/]+?)(?:\.[jt]s)?["']/g;

function readOwnCode(root: string, top: string): [path: string, text: string][] {
  const folder = join(root, top);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => `${top}/${path.replaceAll(sep, "/")}`)
    .filter((file) => OWN_CODE.test(file))
    .filter((file) => statSync(join(root, file), { throwIfNoEntry: false })?.isFile())
    .map((file) => [file, readFileSync(join(root, file), "utf8")]);
}

/** Reads the project's own source without running it, so the result needs no install. */
export function readCodeDefinitions(root: string): Promise<CodeDefinition[]> {
  return codeDefinitionsIn(readOwnCode(root, "src"));
}

/** The modules of schemas and of tags that the project's own code and tests import, by path. */
export function readGeneratedImports(root: string): Set<string> {
  const imports = ["src", "test"]
    .flatMap((top) => readOwnCode(root, top))
    .flatMap(([, text]) => [...text.matchAll(IMPORT_OF_TYPES)]);
  return new Set(imports.map(([, module]) => `src/generated/${module}.ts`));
}

export async function codeDefinitionsIn(
  files: [path: string, text: string][],
): Promise<CodeDefinition[]> {
  const modules = files.filter(([file, text]) => OWN_SOURCE.test(file) && MAY_DEFINE.test(text));
  if (modules.length === 0) return [];
  const { definitionsIn } = await import("./syntax.js");
  return sortedBy(modules, ([file]) => file).flatMap(([file, text]) => definitionsIn(file, text));
}
