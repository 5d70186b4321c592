import type { ApiOperation } from "../../api/api.js";
import { isSafeMethod } from "../../contract/operation.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import {
  CHINESE_WRITE,
  DESTRUCTIVE_VERBS,
  PLAIN_WRITE_VERBS,
  READ_VERBS,
  SUMMARY_DELETES,
  WRITE_VERBS,
} from "./verbs.js";
import { idWords, segments } from "../words/words.js";

export interface Effects {
  readOnly: boolean;
  destructive: boolean;
  idempotent: boolean;
  /** The user is asked first. */
  confirm: boolean;
}

export type EffectSettings = Pick<ToolEntry, keyof Effects>;

/** What calling these operations does. Settings in the manifest override what is inferred. */
export function effectsOf(
  operations: readonly ApiOperation[],
  stated: EffectSettings = {},
): Effects {
  const all = (test: (operation: ApiOperation) => boolean): boolean =>
    operations.length > 0 && operations.every(test);
  const readOnly = stated.readOnly ?? (stated.destructive !== true && all(isReadOnly));
  const destructive = stated.destructive ?? (!readOnly && operations.some(isDestructive));
  const deletes = operations.some(({ method }) => method === "DELETE");
  return {
    readOnly,
    destructive,
    idempotent:
      stated.idempotent ??
      (readOnly || all(({ method }) => method === "PUT" || method === "DELETE")),
    confirm: stated.confirm ?? (destructive || deletes),
  };
}

export function isReadOnly(operation: ApiOperation): boolean {
  if (!isSafeMethod(operation.method) || says(operation, WRITE_VERBS)) return false;
  // Chinese codebases often say what a GET does in its summary alone.
  return !summarySays(operation, CHINESE_WRITE) && !summarySays(operation, SUMMARY_DELETES);
}

/** The summary is ignored when the operationId or the last path segment has a verb of reading. */
function summarySays(operation: ApiOperation, pattern: RegExp): boolean {
  if (!pattern.test(operation.summary ?? "")) return false;
  const named = [...idWords(operation), ...(segments(operation).at(-1) ?? [])];
  return !named.some((word) => READ_VERBS.has(word));
}

/** Whether it surely changes something. POST alone does not show that, since many searches use it. */
export function isClearWrite(operation: ApiOperation): boolean {
  return (
    ["PUT", "PATCH", "DELETE"].includes(operation.method) ||
    (operation.method === "POST" &&
      (says(operation, WRITE_VERBS) || summarySays(operation, CHINESE_WRITE)))
  );
}

function isDestructive(operation: ApiOperation): boolean {
  return (
    operation.method === "DELETE" ||
    says(operation, DESTRUCTIVE_VERBS) ||
    summarySays(operation, SUMMARY_DELETES)
  );
}

/** Whether the operation's name or path leads with one of these verbs. */
function says(operation: ApiOperation, verbs: ReadonlySet<string>): boolean {
  const parts = segments(operation);
  const last = parts.at(-1) ?? [];
  const isPlain = (word: string): boolean => verbs.has(word) && PLAIN_WRITE_VERBS.has(word);
  if (last.length === 1 && last.every(isPlain)) return true;

  // A name can overrule a word that may be a noun: `GET /builds/{id}/run` named getRun is a read.
  const verb = verbOf(idWords(operation)) ?? verbOf(last);
  if (verb !== undefined) return verbs.has(verb);
  return parts.some((segment) => segment.length === 1 && segment.every(isPlain));
}

/** The verb among a name's first three words. After the first, a write verb that may be a noun is ignored. */
function verbOf(words: string[]): string | undefined {
  const isUnmistakable = (word: string): boolean =>
    PLAIN_WRITE_VERBS.has(word) || /^(add|create|save)$/.test(word);
  return words
    .slice(0, 3)
    .find(
      (word, index) =>
        READ_VERBS.has(word) || (index === 0 ? WRITE_VERBS.has(word) : isUnmistakable(word)),
    );
}
