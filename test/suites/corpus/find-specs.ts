import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { isObject, valueAtPointer } from "../../../src/base/json.js";

const METHODS = /^(get|put|post|delete|options|head|patch|trace|query)$/;

export interface Spec {
  path: string;
  operations: number;
}

/** The specs at or under a path that have operations, largest first. They are counted without the generator. */
export function findSpecs(root: string): Spec[] {
  const files = statSync(root).isFile()
    ? [root]
    : readdirSync(root, { recursive: true, encoding: "utf8" }).map((file) => join(root, file));
  return files
    .filter((path) => /\.(json|ya?ml)$/i.test(path))
    .map((path) => ({ path, operations: countOperations(path) }))
    .filter(({ operations }) => operations > 0)
    .sort((a, b) => b.operations - a.operations);
}

function countOperations(path: string): number {
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  const document: unknown = path.endsWith(".json") ? JSON.parse(text) : load(text, { json: true });
  if (!isObject(document) || !(document.openapi ?? document.swagger) || !isObject(document.paths))
    return 0;
  const items = Object.entries(document.paths).flatMap(([key, item]) =>
    isObject(item) && !key.startsWith("x-") ? [item] : [],
  );
  return items.reduce((total, item) => {
    const target =
      typeof item.$ref === "string" ? valueAtPointer(document, item.$ref.slice(1)) : undefined;
    const whole = { ...(isObject(target) ? target : {}), ...item };
    const further = isObject(whole.additionalOperations)
      ? Object.keys(whole.additionalOperations).length
      : 0;
    return total + further + Object.keys(whole).filter((key) => METHODS.test(key)).length;
  }, 0);
}
