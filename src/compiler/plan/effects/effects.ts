import { explainEvidence } from "../../api/evidence.js";
import type { ApiOperation } from "../../api/api.js";
import { isSafeMethod } from "../../../contract/operation.js";
import type { ToolEntry } from "../../manifest/manifest.js";
import {
  deletes,
  handsOver,
  issues,
  namesAct,
  namesQuery,
  namesView,
  namesWrite,
} from "./naming.js";

export interface Effects {
  readOnly: boolean;
  destructive: boolean;
  idempotent: boolean;
  /** The user is asked first. */
  confirm: boolean;
}

export type EffectSettings = Pick<ToolEntry, keyof Effects>;

/** Whether an operation changes anything, as far as its source or its spec shows. */
export interface Judgement {
  reads: boolean;
  /** `term` is a word of finance or care. `none` is a GET that shows no sign either way. */
  basis: "source" | "name" | "term" | "method" | "none";
  reason: string;
}

/** What calling these operations does. Settings in the manifest override what is inferred. */
export function effectsOf(
  operations: readonly ApiOperation[],
  stated: EffectSettings = {},
): Effects {
  const all = (test: (operation: ApiOperation) => boolean): boolean =>
    operations.length > 0 && operations.every(test);
  const readOnly = stated.readOnly ?? (stated.destructive !== true && all(isReadOnly));
  const destructive = stated.destructive ?? (!readOnly && operations.some(deletes));
  return {
    readOnly,
    destructive,
    idempotent:
      stated.idempotent ??
      (readOnly || all(({ method }) => method === "PUT" || method === "DELETE")),
    confirm:
      stated.confirm ?? (destructive || operations.some(({ method }) => method === "DELETE")),
  };
}

/** Evidence alone can make a GET a write. Only the manifest can make a POST a read. */
export function isReadOnly(operation: ApiOperation): boolean {
  return isSafeMethod(operation.method) && judge(operation).reads;
}

export function judge(operation: ApiOperation): Judgement {
  const { method, evidence } = operation;
  const isSafe = isSafeMethod(method);
  const writes = (basis: Judgement["basis"], reason: string): Judgement => ({
    reads: false,
    basis,
    reason,
  });
  const reads = (basis: Judgement["basis"], reason: string): Judgement => ({
    reads: true,
    basis,
    reason,
  });

  if (!isSafe && method !== "POST") return writes("method", `it is a ${method}`);
  if (namesWrite(operation))
    return writes("name", "its name or summary says that it changes something");
  if (evidence?.effect === "write") return writes("source", explainEvidence(evidence));
  const act = namesAct(operation);
  // A POST that signs someone in or pays may do so with no call that the source shows.
  if (evidence?.effect === "read" && (isSafe || !(act ?? issues(operation))))
    return reads("source", explainEvidence(evidence));
  if (act) return writes("term", `"${act}" names a change`);
  if (isSafe) {
    return namesView(operation)
      ? reads("name", `it is a ${method}, and is named as a read`)
      : reads("none", `it is a ${method}, with no other sign either way`);
  }
  if (evidence?.effect === "unknown")
    return writes("method", `it is a POST, and ${explainEvidence(evidence)}`);
  return !evidence && namesQuery(operation)
    ? reads("name", "it is named as a query")
    : writes("method", "it is a POST");
}

/** Whether it surely changes something. POST alone does not show that, since many searches use it. */
export function isClearWrite(operation: ApiOperation): boolean {
  const { reads, basis } = judge(operation);
  if (reads) return false;
  // `readOnly` is how a GET's misleading name is overruled, so only its source can contradict it.
  if (isSafeMethod(operation.method)) return operation.evidence?.effect === "write";
  return operation.method !== "POST" || basis === "name" || basis === "source";
}

/** What a new entry says, so that an inferred read or a question to the user is there to review. */
export function draftEffects(operation: ApiOperation): EffectSettings {
  if (operation.method === "POST" && judge(operation).reads) return { readOnly: true };
  const { readOnly, confirm } = effectsOf([operation]);
  return !readOnly && !confirm && handsOver(operation) ? { confirm: true } : {};
}

/** Whether an entry may name it as its read. Many reads use POST, so there only a clear sign of a write counts. */
export function mayRead(operation: ApiOperation): boolean {
  return isSafeMethod(operation.method)
    ? effectsOf([operation]).readOnly
    : !isClearWrite(operation);
}
