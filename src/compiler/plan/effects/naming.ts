// What an operation's name, path and summary say that it does.

import type { ApiOperation } from "../../api/api.js";
import { pathOf } from "../../api/selector.js";
import { singular } from "../../../base/singular.js";
import { words } from "../../../base/case.js";
import { idWords, pathWords, segments } from "../words/words.js";
import * as verbs from "./verbs.js";

export function namesWrite(operation: ApiOperation): boolean {
  // Chinese codebases often say what a GET does in its summary alone.
  return (
    says(operation, verbs.WRITE_VERBS) ||
    summarySays(operation, verbs.CHINESE_WRITE) ||
    summarySays(operation, verbs.SUMMARY_DELETES)
  );
}

export function deletes(operation: ApiOperation): boolean {
  return (
    operation.method === "DELETE" ||
    says(operation, verbs.DESTRUCTIVE_VERBS) ||
    summarySays(operation, verbs.SUMMARY_DELETES)
  );
}

/** The term of finance or care that makes it an act, as 日结 or `surrender` does. */
export function namesAct(operation: ApiOperation): string | undefined {
  const [id, last] = [idWords(operation), lastSegment(operation)];
  const summary = operation.summary ?? "";
  if (hasViewWord(operation)) return undefined;
  const [first = ""] = id;
  const chinese = verbs.CHINESE_ACT.exec(
    `${summary} ${pathOf(operation.route)
      .split("/")
      .findLast((part) => !part.startsWith("{"))}`,
  );
  return (
    chinese?.[0] ??
    [first, id.at(-1), last[0], last.at(-1), firstWord(summary)].find((word = "") =>
      verbs.ACTS.has(word),
    ) ??
    (id.length === 1 && verbs.ACT_NOUNS.has(first) ? first : undefined)
  );
}

/** Whether a GET shows a sign of reading: a verb, a word such as "details", or a plural noun. */
export function namesView(operation: ApiOperation): boolean {
  const noun = lastSegment(operation).at(-1) ?? "";
  return hasViewWord(operation) || singular(noun) !== noun;
}

/** Whether a POST is named as a query and nothing else. "Check" and "export" often start a job. */
export function namesQuery(operation: ApiOperation): boolean {
  const summary = operation.summary ?? "";
  const [id, last] = [idWords(operation), lastSegment(operation)];
  const named = [...id, ...last, ...words(summary)];
  const changes = (word: string): boolean =>
    verbs.WRITE_VERBS.has(word) || verbs.ACTS.has(word) || verbs.ISSUED.has(singular(word));
  if (operation.reply.status !== 200 || named.some(changes)) return false;
  if (verbs.CHINESE_ALSO_CHANGES.test(summary)) return false;
  // `POST /lists` and `POST /saved-search` make a record, so the word must stand as a verb.
  const isVerb = (word = ""): boolean => verbs.QUERY_VERBS.has(word);
  const isSaid = isVerb(firstWord(summary)) || verbs.CHINESE_QUERY.test(summary);
  if (summary !== "" && !isSaid && !isVerb(id[0])) return false;
  return isSaid || isVerb(id[0]) || (id.length === 0 && /^(?:search|query)$/.test(last.join()));
}

/** Whether it resets a password or gives something a new owner. */
export function handsOver(operation: ApiOperation): boolean {
  const texts = [idWords(operation), pathWords(operation), words(operation.summary ?? "")];
  return (
    texts.some((each) => verbs.HANDS_OVER.test(each.join(" "))) ||
    verbs.CHINESE_HANDS_OVER.test(operation.summary ?? "")
  );
}

function firstWord(summary: string): string | undefined {
  return /^[a-z]+(?![a-z])/i.exec(summary)?.[0].toLowerCase();
}

/** Whether it hands out something new each time, which a library may store where no call shows it. */
export function issues(operation: ApiOperation): boolean {
  return [...idWords(operation), ...pathWords(operation)].some((word) =>
    /^(?:captcha|otp)$/.test(word),
  );
}

/** The words of the last path segment that is not a parameter, as they are written. */
function lastSegment({ route }: ApiOperation): string[] {
  const parts = pathOf(route)
    .split("/")
    .map((part) => words(part.replace(/\{[^}]*\}/g, " ")));
  return parts.findLast((part) => part.length > 0) ?? [];
}

function hasViewWord(operation: ApiOperation): boolean {
  const summary = operation.summary ?? "";
  const named = [
    ...idWords(operation),
    ...(segments(operation).at(-1) ?? []),
    ...words(summary).slice(0, 3),
  ];
  const isView = (word: string): boolean =>
    verbs.READ_VERBS.has(word) || verbs.VIEW_WORDS.has(word);
  return (
    named.some((word) => isView(word) || isView(singular(word))) || verbs.CHINESE_VIEW.test(summary)
  );
}

/** The summary is ignored when the operationId or the last path segment has a verb of reading. */
function summarySays(operation: ApiOperation, pattern: RegExp): boolean {
  if (!pattern.test(operation.summary ?? "")) return false;
  const named = [...idWords(operation), ...(segments(operation).at(-1) ?? [])];
  return !named.some((word) => verbs.READ_VERBS.has(word));
}

/** Whether the operation's name or path leads with one of these verbs. */
function says(operation: ApiOperation, wanted: ReadonlySet<string>): boolean {
  const parts = segments(operation);
  const last = parts.at(-1) ?? [];
  const isPlain = (word: string): boolean => wanted.has(word) && verbs.PLAIN_WRITE_VERBS.has(word);
  if (last.length === 1 && last.every(isPlain)) return true;

  // A name can overrule a word that may be a noun: `GET /builds/{id}/run` named getRun is a read.
  const verb = verbOf(idWords(operation)) ?? verbOf(last);
  if (verb !== undefined) return wanted.has(verb);
  return parts.some((segment) => segment.length === 1 && segment.every(isPlain));
}

/** The verb among a name's first three words. After the first, a write verb that may be a noun is ignored. */
function verbOf(name: string[]): string | undefined {
  const isUnmistakable = (word: string): boolean =>
    verbs.PLAIN_WRITE_VERBS.has(word) || /^(add|create|save)$/.test(word);
  return name
    .slice(0, 3)
    .find(
      (word, index) =>
        verbs.READ_VERBS.has(word) ||
        (index === 0 ? verbs.WRITE_VERBS.has(word) : isUnmistakable(word)),
    );
}
