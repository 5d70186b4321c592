import type { Hazard, Trigger } from "../../contract/catalog.js";

/** What an inference rests on. The generated README shows it, and no later stage parses it. */
export interface Evidence {
  /** `spec` is its structure, such as a method or a schema. `words` are names and descriptions. */
  from: "source" | "spec" | "words" | "manifest";
  /** A clause for a reviewer, as in `it calls UserMapper.updateById`. */
  reason: string;
}

/** The answer to a question about an operation. Whoever uses `unknown` must take the safe side. */
export interface Inference {
  answer: "yes" | "no" | "unknown";
  evidence: Evidence;
}

/** What calling a tool does. An answer of `unknown` counts as a write that is sent once. */
export interface Effects {
  onlyReads: Inference;
  /** Whether every call waits for the user's consent. */
  asks: Inference;
  /** Whether a request may be sent again after a failure that leaves its outcome unknown. */
  repeats: Inference;
  /** Present even where the manifest says not to ask. */
  hazard?: Hazard;
  /** The arguments for which a call asks, although others do not. */
  triggers: Trigger[];
  /** Its owner should say whether it reads. */
  isDoubtfulRead: boolean;
}

export function inferred(
  answer: Inference["answer"],
  from: Evidence["from"],
  reason: string,
): Inference {
  return { answer, evidence: { from, reason } };
}

/** What the manifest says under `key`, which overrules any inference. Absent if it says nothing. */
export function stated(key: string, value: boolean | undefined): Inference | undefined {
  return value === undefined
    ? undefined
    : inferred(value ? "yes" : "no", "manifest", `it has ${key}: ${value}`);
}
