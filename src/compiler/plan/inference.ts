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
