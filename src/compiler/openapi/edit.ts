import type { OpenApiDocument, ParameterObject } from "./document.js";
import { operationsAt, parametersOf, type PathOperation } from "./walk.js";

/** Replaces all that `parametersOf` gives. The path's parameters move down to its operations. */
export function setParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  list: ParameterObject[],
): void {
  if (entry.pathItem.parameters !== undefined) {
    for (const sibling of operationsAt(entry.path, entry.pathItem)) {
      sibling.operation.parameters = parametersOf(document, sibling);
    }
    delete entry.pathItem.parameters;
  }
  if (list.length > 0) entry.operation.parameters = list;
  else delete entry.operation.parameters;
}

/** Takes out some of what `parametersOf` gives, and says whether there were any. */
export function removeParameters(
  document: OpenApiDocument,
  entry: PathOperation,
  unwanted: ParameterObject[],
): boolean {
  if (unwanted.length === 0) return false;
  const kept = parametersOf(document, entry).filter((parameter) => !unwanted.includes(parameter));
  setParameters(document, entry, kept);
  return true;
}
