import { words } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { hasUse, translatePath } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import type { ApiOperation } from "../../api/api.js";
import { BOILERPLATE, namingPath } from "../words/words.js";

/** One segment of a path, as a name takes it. */
export interface PathPart {
  words: string[];
  /** It starts with a verb, as in `/orders/approve`. */
  isAction: boolean;
}

/** OData puts this before an action, a function or a cast, which follow the entity that they act on. */
const NAMESPACE =
  /(?<=[^/]\/)(?<!\/(?:api|v\d+)\/)(?:(?:\w+\.)+(?=[A-Z][a-z]|\w+\()|(?:microsoft\.)?graph\.)/g;

export const isNameVerb = (word?: string): boolean =>
  hasUse(word, "name.genericVerb", "name.action");

export const isBoilerplate = (word: string): boolean => BOILERPLATE.test(word) || word === "odata";

export function namespacesIn(operation: ApiOperation): string[] {
  return namingPath(operation).match(NAMESPACE) ?? [];
}

export function plainPath(operation: ApiOperation): string {
  return translatePath(namingPath(operation).replace(NAMESPACE, ""));
}

/** The segments that say something. One that comes before a parameter names one item, so it is made singular. */
export const partsOf = memoize((operation: ApiOperation): PathPart[] => {
  // OData writes `/Ports('{Code}')` for `/Ports/{Code}`.
  const texts = plainPath(operation)
    .replace(/\([^()]*\{[^()]*\)/g, "/{key}")
    .split("/");
  const [namespace] =
    namingPath(operation)
      .match(/\/[^/]*$/)?.[0]
      .slice(1)
      .match(/^.*\./) ?? [];
  const isBound = operation.method === "POST" && namespacesIn(operation).includes(namespace ?? "");
  return texts.flatMap((text, index) => {
    const all = words(text.replace(/\{[^}]*\}/g, " "));
    // In `api-keys`, the first word is part of the subject.
    const own = all.filter(
      (word, at) => !isBoilerplate(word) || (word === "api" && !isBoilerplate(all[at + 1] ?? word)),
    );
    if (own.length === 0) return [];
    // Alone, `post` is a blog's or a job's far more often than it is the method.
    const isAction =
      (isNameVerb(own[0]) && own.join() !== "post") || (isBound && index === texts.length - 1);
    const namesOne = !isAction && texts[index + 1]?.startsWith("{");
    return { words: namesOne ? withSingularEnd(own) : own, isAction };
  });
});

export function withSingularEnd(nouns: string[]): string[] {
  return nouns.map((word, index) => (index === nouns.length - 1 ? singular(word) : word));
}

/** Whether `text` has each of these words, in either number. */
export function isSaidIn(text: string[], said: string[]): boolean {
  return said.every((word) => text.map(singular).includes(singular(word)));
}
