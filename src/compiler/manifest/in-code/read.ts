import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { sortedBy } from "../../../base/order.js";
import type { CodeDefinition } from "./syntax.js";

const OWN_SOURCE = /^src\/(?!(?:generated|runtime)\/).*(?<!\.test|\.d)\.[cm]?[jt]s$/;
const MAY_DEFINE = /\bdefine(?:Tool|Resource|Prompt)\s*[(<]|\btools:\s*\[\s*\{/;

/** Reads the project's own source without running it, so the result needs no install. */
export async function readCodeDefinitions(root: string): Promise<CodeDefinition[]> {
  const folder = join(root, "src");
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .map((path) => `src/${path.replaceAll(sep, "/")}`)
    .filter((file) => OWN_SOURCE.test(file));
  return codeDefinitionsIn(files.map((file) => [file, readFileSync(join(root, file), "utf8")]));
}

export async function codeDefinitionsIn(
  files: [path: string, text: string][],
): Promise<CodeDefinition[]> {
  const modules = files.filter(([file, text]) => OWN_SOURCE.test(file) && MAY_DEFINE.test(text));
  if (modules.length === 0) return [];
  const { definitionsIn } = await import("./syntax.js");
  return sortedBy(modules, ([file]) => file).flatMap(([file, text]) => definitionsIn(file, text));
}
