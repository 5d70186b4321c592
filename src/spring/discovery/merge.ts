import { isDeepStrictEqual } from "node:util";
import type { Diagnostic } from "../../compiler/diagnostics/diagnostic.js";
import type { OpenApiDocument } from "../../compiler/openapi/document.js";
import { setParameters } from "../../compiler/openapi/edit.js";
import { entriesOf } from "../../compiler/openapi/objects.js";
import { renameComponents } from "../../compiler/openapi/rename.js";
import type { Source } from "../../compiler/openapi/source.js";
import { operationsOf, parametersOf } from "../../compiler/openapi/walk.js";
import { pascalCase } from "../../base/case.js";
import {
  isObject,
  type JsonObject,
  ownMember,
  pointerKeys,
  pointerTo,
  valueAt,
} from "../../base/json.js";

export interface Part {
  /** The group's name. */
  name: string;
  source: Source;
}

/** Joins groups into one source. A route that several groups have is taken from the first. */
export function mergeGroups(first: Part, others: Part[]): Source {
  const document = structuredClone(first.source.document);
  const diagnostics: Diagnostic[] = [...first.source.diagnostics];
  for (const { name, source } of others) {
    renameClashes(source.document, document, pascalCase(name));
    addOperations(source.document, document);
    addComponents(source.document, document);
    diagnostics.push(...source.diagnostics);
  }

  const sources = [first, ...others].map(({ source }) => source);
  return {
    ...first.source,
    document,
    diagnostics,
    locate(pointer) {
      const owner = pointerTo("", ...pointerKeys(pointer).slice(0, 3));
      const source = sources.find((each) => valueAt(each.document, owner) !== undefined);
      return (source ?? first.source).locate(pointer);
    },
  };
}

/** Renames each component that differs from one of the same name in an earlier group. */
function renameClashes(added: OpenApiDocument, merged: OpenApiDocument, suffix: string): void {
  // A rename changes whatever refers to it, which may then differ too.
  for (let isSettled = false; !isSettled;) {
    isSettled = true;
    for (const [section, own] of entriesOf(added.components)) {
      const theirs = ownMember(merged.components, section);
      if (section === "securitySchemes" || !isObject(own) || !isObject(theirs)) continue;
      const names = new Map<string, string>();
      for (const [name, value] of Object.entries(own)) {
        if (!Object.hasOwn(theirs, name) || isDeepStrictEqual(theirs[name], value)) continue;
        const isTaken = (candidate: string): boolean =>
          Object.hasOwn(theirs, candidate) ||
          Object.hasOwn(own, candidate) ||
          [...names.values()].includes(candidate);
        let fresh = name + suffix;
        for (let count = 2; isTaken(fresh); count++) fresh = `${name}${suffix}${count}`;
        names.set(name, fresh);
      }
      renameComponents(added, section, names);
      if (names.size > 0) isSettled = false;
    }
  }
}

function addOperations(added: OpenApiDocument, merged: OpenApiDocument): void {
  const isSecuredAlike = isDeepStrictEqual(added.security, merged.security);
  for (const entry of operationsOf(added)) {
    if (!isSecuredAlike) entry.operation.security ??= added.security ?? [];
  }
  // A path's own parameters must not reach the methods that another group gives it.
  for (const document of [added, merged]) {
    for (const entry of operationsOf(document)) {
      if (entry.pathItem.parameters) setParameters(document, entry, parametersOf(document, entry));
    }
  }
  for (const [path, item] of Object.entries(added.paths)) {
    merged.paths[path] = { ...item, ...merged.paths[path] };
  }

  const tags = [...(merged.tags ?? []), ...(added.tags ?? [])];
  const distinct = tags.filter((tag) => tags.find(({ name }) => name === tag.name) === tag);
  if (distinct.length > 0) merged.tags = distinct;
}

function addComponents(added: OpenApiDocument, merged: OpenApiDocument): void {
  const sections = new Map(entriesOf(merged.components));
  for (const [section, own] of entriesOf(added.components)) {
    if (isObject(own)) sections.set(section, { ...own, ...(sections.get(section) as JsonObject) });
  }
  merged.components = Object.fromEntries(sections);
}
