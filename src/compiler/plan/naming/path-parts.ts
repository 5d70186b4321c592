import { words } from "../../../base/case.js";
import { memoize } from "../../../base/lazy.js";
import { hasUse, translatePath } from "../../../base/lexicon/lexicon.js";
import { singular } from "../../../base/singular.js";
import type { ApiOperation } from "../../api/api.js";
import { BOILERPLATE, idWords, namingPath } from "../words/words.js";

/** One segment of a path, as a name takes it. */
export interface PathPart {
  words: string[];
  /** It starts with a verb, as in `/orders/approve`. */
  isAction: boolean;
}

/** OData puts this before an action, a function or a cast, which follow the entity that they act on. */
const NAMESPACE = new RegExp(
  [
    /(?<=\)\/)(?:\w+\.)+/,
    /(?<=\/)(?:\w+\.){3,}(?=[A-Z][a-z])/,
    /(?<=[^/]\/)(?<!\/(?:api|v\d+)\/)(?:(?:\w+\.)+(?=[A-Z][a-z]|\w+\()|(?:microsoft\.)?graph\.)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);

/** Verbs that are seldom a subject, unlike `list` and `post`. */
export const isCrud = (word = ""): boolean =>
  /^(get|create|add|update|delete|remove|destroy)$/.test(word);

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
export const pathPartsOf = memoize((operation: ApiOperation): PathPart[] => {
  // OData writes `/Ports('{Code}')` for `/Ports/{Code}`.
  const texts = plainPath(operation)
    .replace(/\([^()]*\{[^()]*\)/g, "/{key}")
    .split("/");
  const last = namingPath(operation).split("/").at(-1);
  const isBound =
    operation.method === "POST" && namespacesIn(operation).some((it) => last?.startsWith(it));
  return texts.flatMap((text, index) => {
    const all = words(text.replace(/\{[^}]*\}/g, " "));
    // In `api-keys`, the first word is part of the subject.
    const own = all.filter(
      (word, at) => !isBoilerplate(word) || (word === "api" && !isBoilerplate(all[at + 1] ?? word)),
    );
    if (own.length === 0) return [];
    const hasKey = texts[index + 1]?.startsWith("{") === true;
    const isAction =
      startsWithVerb(operation, own, hasKey) || (isBound && index === texts.length - 1);
    return { words: hasKey && !isAction ? withSingularEnd(own) : own, isAction };
  });
});

/** Many verbs are nouns too, as in `/audit-logs/{id}`. The operation's shape tells which is meant. */
function startsWithVerb(operation: ApiOperation, own: string[], hasKey: boolean): boolean {
  const [lead] = own;
  if (isCrud(lead)) return true;
  // Alone, `post` is a blog's or a job's far more often than it is the method.
  if (!isNameVerb(lead) || own.join() === "post") return false;
  // An id that was made of the route says that it gets something.
  const isRead = operation.method === "GET" && idWords(operation).length > 0;
  if (isRead && hasKey && hasUse(lead, "name.action")) return false;
  const isPlural =
    withSingularEnd(own).join() !== own.join() && !/^(list|find|fetch)$/.test(lead ?? "");
  return !(isPlural && (hasKey || isRead || operation.reply.status === 201));
}

export function withSingularEnd(nouns: string[]): string[] {
  return nouns.map((word, index) => (index === nouns.length - 1 ? singular(word) : word));
}

/** Whether `text` has each of these words, in either number. */
export function isSaidIn(text: string[], said: string[]): boolean {
  return said.every((word) => text.map(singular).includes(singular(word)));
}
